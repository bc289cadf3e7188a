"""Which samples are known to belong together, and which annotations may show that others do."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from omicport.prepare.labels import annotation
from omicport_core.errors import InputError, listed
from omicport_core.names import match_names

NO_GROUP = "none"
_PERSON_IDS = re.compile(
    r"(patient|subject|donor|participant)([\s_.-]?(ids?|names?|no|nr|number|code|barcode|#))?|mrn", re.IGNORECASE
)


@dataclass(frozen=True)
class Relations:
    """The arguments ``groups`` and ``annotations`` of ``validate``, and what to tell the user of them."""

    groups: pd.Series | None
    annotations: pd.DataFrame | None
    notes: list[str]


def relations_of(facts: pd.DataFrame, label: str, group: str | None, not_batches: Sequence[str]) -> Relations:
    """The groups are the column that was named, or else one that is named for patients."""
    if group == NO_GROUP:
        return Relations(None, None, [])
    groups = None if group is None else _complete_column(facts, group)
    unwanted = [annotation(facts, name).name for name in (label, *not_batches)]
    annotations = facts.drop(columns=unwanted)
    if groups is None:
        groups = _patients(annotations)
    notes = []
    if group is None and groups is not None:
        notes.append(f"Samples with the same {groups.name!r} are kept together. --group {NO_GROUP} changes that.")
    if annotations.columns.empty:
        return Relations(groups, None, notes)
    return Relations(groups, _as_words(annotations), notes)


def external_annotations(facts: pd.DataFrame, training_columns: Sequence[str]) -> pd.DataFrame:
    """The external cohort's annotations, under the names that the training set has for them."""
    matches = match_names(pd.Index(training_columns, dtype=object), facts.columns)
    names = {facts.columns[match]: name for name, match in zip(training_columns, matches, strict=True) if match >= 0}
    return _as_words(facts[list(names)]).rename(columns=names)


def _as_words(facts: pd.DataFrame) -> pd.DataFrame:
    """As labels are read, so that "7" and "7.0" are one patient."""
    return pd.DataFrame({name: annotation(facts, name) for name in facts.columns}, facts.index)


def _complete_column(facts: pd.DataFrame, name: str) -> pd.Series:
    groups = annotation(facts, name)
    lacking = groups.index[groups == ""]
    if len(lacking):
        raise InputError(f"no {name!r} is given for {listed(lacking)}. Fill it in, or --exclude them.")
    return groups


def _patients(facts: pd.DataFrame) -> pd.Series | None:
    """A patient's samples are not independent, even where too few repeat for their likeness to show."""
    for name in filter(_PERSON_IDS.fullmatch, facts.columns):
        people = annotation(facts, name).replace(r"^\W*$", "", regex=True)  # a dash stands for an empty cell
        # A column called "patient" may also just say yes or no.
        if people[people != ""].duplicated().any() and people.nunique() > 2:
            return people.where(people != "", "only " + people.index)
    return None
