"""From a file to the labelled samples × features matrix that inv-olbp learns from."""

import os
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

import involbp
from omicport.cli.features import chosen_features, described
from omicport.cli.labels import Classes, annotation, classes
from omicport.cli.messages import about, say
from omicport.cli.options import Reading, names_in
from omicport.readers import Study, read_matrix, read_names, read_sample_sheet
from omicport.readers.opening import naming
from omicport.readers.sheets import read_cells
from omicport_core.errors import InputError, OmicportWarning, counted, in_terms, listed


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
        return [] if self.sheet else [name for name in (self.column, self.group) if name]


@dataclass(frozen=True)
class Cohort:
    abundances: pd.DataFrame
    classes: Classes
    groups: pd.Series | None


def read_abundances(path: Path, reading: Reading) -> Study:
    study = read_matrix(path, **reading, allow_missing=False, allow_negative=False)
    say(study.description)
    return study


def read_training(
    path: Path, reading: Reading, labelling: Labelling, features: str | None, shared_with: Path | None
) -> Cohort:
    """``features`` is a file of names, or names and patterns."""
    listing = features_file(features)
    wanted = None if listing is None else read_names(listing)
    ids = [] if labelling.sheet is None else _cells_of(labelling.sheet)
    study = read_abundances(
        path, reading | {"annotations": labelling.in_table, "features": wanted, "some_samples": ids}
    )
    values = study.by_sample
    with about(path):
        if wanted is None:
            used = chosen_features(study, names_in([features or ""]))
        elif len(lacking := pd.Index(wanted).difference([*values.columns, *reading["exclude"]], sort=False)):
            raise InputError(
                f"it lacks {counted(len(lacking), 'feature')} of {listing}: {listed(lacking)}. Drop those."
            )
        else:
            used = values.columns.notna()
    if shared_with is not None:
        # Only the names matter here. Read as Ct, any value is accepted, "Undetermined" too.
        used &= values.columns.isin(read_matrix(shared_with, features=values.columns, scale="ct").by_sample.columns)
    if labelling.sheet is not None:  # the table may hold the labels as well, and must not learn from them
        used &= ~values.columns.isin([labelling.column, labelling.group])
    if not used.any():
        raise InputError(f"{path}: no feature is left. Choose some with --features.")
    say(f"Using {described(values.columns[used])}.")
    return _labelled(path, values if used.all() else values.loc[:, used], study.annotations, labelling)


def read_external(
    path: Path, scale: str | None, labelling: Labelling, model: involbp.InvOLBPModel, partial_panel: bool
) -> Cohort:
    """A second cohort, refused for the reasons that ``score`` would refuse it."""
    with in_terms({"--scale": "--external-scale", "2 ** -Ct": "--external-scale ct"}):
        study = read_abundances(path, {"scale": scale, "features": model.order_perm, "annotations": labelling.in_table})
        cohort = _labelled(path, study.by_sample, study.annotations, labelling)
        with about(path), warnings.catch_warnings(action="ignore", category=OmicportWarning):  # validate gives them
            involbp.score_panel(model, cohort.abundances, partial_panel=partial_panel)
    return cohort


def _labelled(path: Path, values: pd.DataFrame, annotations: pd.DataFrame, labelling: Labelling) -> Cohort:
    """Keep the cases and the controls."""
    if labelling.sheet is not None:
        annotations = read_sample_sheet(labelling.sheet, values.index)
    with about(labelling.sheet or path):
        found = classes(annotation(annotations, labelling.column), labelling.case, labelling.control)
        kept = found.labels.index
        groups = None if labelling.group is None else annotation(annotations, labelling.group)[kept]
        if groups is not None and len(lacking := kept[groups == ""]):
            raise InputError(f"no {labelling.group!r} is given for {listed(lacking)}. Fill it in, or --exclude them.")
    say(found.description)
    return Cohort(values if len(kept) == len(values) else values.loc[kept], found, groups)


def features_file(features: str | None) -> Path | None:
    return Path(features) if features and os.path.isfile(features) else None  # noqa: PTH113 (names may be too long)


def _cells_of(sheet: Path) -> list[str]:
    """Every cell of a sample sheet. The samples' ids are among them, which tells which way round the table is."""
    with naming(sheet):
        return pd.unique(read_cells(sheet).to_numpy().ravel()).tolist()
