"""From a file to the labelled samples × features matrix that inv-olbp learns from."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from omicport.prepare.codes import code_columns
from omicport.prepare.features import chosen_features, described, label_copies, named_as_labels
from omicport.prepare.groups import NO_GROUP
from omicport.prepare.labels import Classes, annotation, classes
from omicport.prepare.name_lists import names_in
from omicport.readers import Study, read_matrix, read_names, read_sample_sheet
from omicport.readers.matrix import features_among
from omicport.readers.sheets import read_cells, sheet_with
from omicport.readers.tables.cells import text_of
from omicport.readers.tables.table import NO_SELECT
from omicport_core.errors import InputError, about, counted, in_terms, listed

Reading = dict[str, Any]  # arguments of read_matrix

_EXTERNAL_TERMS = {
    "--scale": "--external-scale",
    "--select": "--external-select",
    "--exclude": "--external-exclude",
}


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
    def worksheet(self) -> str | None:
        """Which part of the sample sheet has the labels, if it is a workbook of several."""
        return None if self.sheet is None else sheet_with(self.sheet, self.column)

    @property
    def columns(self) -> list[str]:
        return [self.column] if self.group in (None, NO_GROUP) else [self.column, self.group]


@dataclass(frozen=True)
class Cohort:
    abundances: pd.DataFrame
    classes: Classes
    facts: pd.DataFrame  # what else is known of each sample, as text
    notes: list[str]  # what was read and chosen, for the user


def read_abundances(path: Path, reading: Reading) -> Study:
    return read_matrix(path, **reading, allow_missing=False, allow_negative=False)


def read_training(
    path: Path, reading: Reading, labelling: Labelling, features: str | None, shared_with: Path | None
) -> Cohort:
    """``features`` is a file of names, or names and patterns."""
    listing = features_file(features)
    wanted = None if listing is None else read_names(listing)
    ids = [] if labelling.sheet is None else _cells_of(labelling.sheet, labelling.worksheet)
    study = read_abundances(
        path, reading | {"annotations": labelling.in_table, "features": wanted, "some_samples": ids}
    )
    values = study.by_sample
    notes = [study.description]
    with about(path):
        if wanted is None:
            used = chosen_features(study, names_in([features or ""]), notes)
        elif len(lacking := pd.Index(wanted).difference([*values.columns, *reading["exclude"]], sort=False)):
            raise InputError(
                f"it lacks {counted(len(lacking), 'feature')} of {listing}: {listed(lacking)}. Drop those."
            )
        else:
            used = values.columns.notna()
    if shared_with is not None:
        with in_terms(NO_SELECT):
            used &= values.columns.isin(features_among(shared_with, values.columns))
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


def read_external(path: Path, reading: Reading, labelling: Labelling, features: pd.Index) -> Cohort:
    """A second cohort, with those of the training ``features`` that it has."""
    with in_terms(_EXTERNAL_TERMS):
        study = read_abundances(path, reading | {"features": features, "annotations": labelling.in_table})
        return _labelled(path, study, labelling, [study.description])


def _labelled(path: Path, study: Study, labelling: Labelling, notes: list[str]) -> Cohort:
    """Keep the cases and the controls."""
    values, sheet = study.by_sample, labelling.sheet
    stated = study.annotations
    if sheet is not None:
        stated = read_sample_sheet(sheet, values.index, select=labelling.worksheet)
    with about(sheet or path):
        found = classes(annotation(stated, labelling.column), labelling.case, labelling.control)
    notes.append(found.description)
    kept = found.labels.index
    facts = pd.concat(
        [
            stated,
            study.annotations,
            values.loc[:, values.columns.isin(study.covariates) | code_columns(values)].map(text_of),
        ],
        axis=1,
    )
    facts = facts.loc[kept, ~facts.columns.duplicated()]
    return Cohort(values if len(kept) == len(values) else values.loc[kept], found, facts, notes)


def features_file(features: str | None) -> Path | None:
    return Path(features) if features and os.path.isfile(features) else None  # noqa: PTH113 (names may be too long)


def _cells_of(sheet: Path, worksheet: str | None) -> list[str]:
    """Every cell of a sample sheet. The samples' ids are among them, which tells which way round the table is."""
    return pd.unique(read_cells(sheet, worksheet).to_numpy().ravel()).tolist()
