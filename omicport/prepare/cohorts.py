"""From a file to the labelled samples × features matrix that inv-olbp learns from."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from omicport.prepare.codes import code_columns
from omicport.prepare.features import (
    described,
    label_copies,
    named_as_labels,
    odd_feature_warnings,
    require_features,
)
from omicport.prepare.groups import NO_GROUP
from omicport.prepare.labels import Classes, annotation, classes
from omicport.prepare.name_lists import flags_for, names_in
from omicport.readers import Study, read_matrix, read_names
from omicport.readers.cells import names_of, text_of
from omicport.readers.lookups import read_cells
from omicport.readers.opening import opened
from omicport.readers.parts import read_table
from omicport.readers.sample_sheet import rows_for
from omicport_core.errors import InputError, about, in_terms, listed
from omicport_core.names import match_names

ReadOptions = dict[str, Any]  # arguments of read_matrix

_EXTERNAL_TERMS = flags_for("--external-")


@dataclass(frozen=True)
class Labelling:
    """Where the labels are, and which of them mean case and control."""

    column: str
    sheet: Path | None
    case: Sequence[str]
    control: Sequence[str]
    group: str | None = None

    @property
    def in_table(self) -> list[str]:
        """The columns to ask the table itself for."""
        return [] if self.sheet else self.columns

    @cached_property
    def cells(self) -> pd.DataFrame:
        """The sample sheet, as text. In a workbook it is the worksheet that has the labels."""
        return pd.DataFrame() if self.sheet is None else read_cells(self.sheet, having=self.column)

    @property
    def columns(self) -> list[str]:
        return [self.column] if self.group in (None, NO_GROUP) else [self.column, self.group]


@dataclass(frozen=True)
class Cohort:
    abundances: pd.DataFrame
    classes: Classes
    facts: pd.DataFrame  # what else is known of each sample, as text
    notes: list[str]  # what was read and chosen, for the user


def read_abundances(path: Path, read_options: ReadOptions) -> Study:
    return read_matrix(path, **read_options, allow_missing=False, allow_negative=False)


def read_training(
    path: Path, read_options: ReadOptions, labelling: Labelling, features: str | None, shared_with: Path | None
) -> Cohort:
    """``features`` is a file of names, or names and patterns."""
    listing = features_file(features)
    wanted = names_in([features or ""]) if listing is None else read_names(listing)
    ids = pd.unique(labelling.cells.to_numpy().ravel())  # the samples' ids are among them, and tell the direction
    choice = {"annotations": labelling.in_table, "features": wanted or None, "some_samples": ids}
    with in_terms({"refit on this panel": "correct --features, which takes names or the name of a file"}):
        study = read_abundances(path, read_options | choice)
    values = study.by_sample
    notes = [study.description]
    with about(path):
        require_features(
            study, [name for name in wanted if name not in read_options["exclude"]], listing or "--features"
        )
    used = values.columns.notna()
    if not wanted:
        notes += odd_feature_warnings(values)
    if shared_with is not None:
        used &= match_names(values.columns, _names_in_table(shared_with)) >= 0
    if labelling.sheet is not None:  # the table may hold the labels as well, and must not learn from them
        used &= ~named_as_labels(values, labelling.columns)
    cohort = _labelled(path, study, labelling, notes)
    if features is None:
        used &= ~label_copies(cohort.abundances, cohort.classes.labels, used, notes)
        codes = used & code_columns(values)
        if codes.any():
            notes.append(f"Left out as codes: {listed(values.columns[codes])}. To keep them, add --features '*'.")
        used &= ~codes
    if not used.any():
        raise InputError(f"{path}: no feature is left. Choose some with --features.")
    notes.append(f"Using {described(values.columns[used])}.")
    return cohort if used.all() else replace(cohort, abundances=cohort.abundances.loc[:, used])


def read_external(path: Path, read_options: ReadOptions, labelling: Labelling, features: pd.Index) -> Cohort:
    """A second cohort, with those of the training ``features`` that it has."""
    with in_terms(_EXTERNAL_TERMS):
        study = read_abundances(path, read_options | {"features": features, "annotations": labelling.in_table})
        return _labelled(path, study, labelling, [study.description])


def _labelled(path: Path, study: Study, labelling: Labelling, notes: list[str]) -> Cohort:
    """Keep the cases and the controls."""
    values, sheet = study.by_sample, labelling.sheet
    stated = study.annotations
    if sheet is not None:
        with about(sheet):
            stated = rows_for(labelling.cells, values.index)
    with about(sheet or path):
        found = classes(annotation(stated, labelling.column), labelling.case, labelling.control)
    notes.append(found.description)
    kept = found.labels.index
    facts = pd.concat([stated, study.annotations, values.loc[:, code_columns(values)].map(text_of)], axis=1)
    facts = facts.loc[kept, ~facts.columns.duplicated()]
    return Cohort(values if len(kept) == len(values) else values.loc[kept], found, facts, notes)


def features_file(features: str | None) -> Path | None:
    return Path(features) if features and os.path.isfile(features) else None  # noqa: PTH113 (names may be too long)


def _names_in_table(path: Path) -> pd.Index:
    """Every name in a table, whichever way round it lies. Its values are not checked, and may be on any scale."""
    with opened(path) as source, in_terms({"select=": ""}):
        _, table = read_table(source, None)
    return names_of([*table.rows.names, *table.columns.names, *table.texts["text"]]).unique()
