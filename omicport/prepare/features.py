"""Choosing which numeric columns are features, so that a patient's age does not become one unseen."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from omicport.readers import Study
from omicport.readers.request import matching
from omicport.readers.roles import hint
from omicport_core.errors import InputError, counted, listed
from omicport_core.labelled import Flags
from omicport_core.names import match_names

_FEW = 0.2
_STEM_LENGTH = 2
_SAMPLES_TO_INSPECT = 64
_FEWEST_TO_TELL = 10


def require_features(study: Study, wanted: Sequence[str], source: object) -> None:
    """Refuse a name or a pattern that found no feature."""
    names = study.by_sample.columns
    lacking = [name for name in wanted if name not in names and not matching([name], names).any()]
    if lacking:
        advice = " Drop those." + hint(lacking[0], study.unused.tolist())
        raise InputError(f"it lacks {counted(len(lacking), 'feature')} of {source}: {listed(lacking)}.{advice}")


def odd_feature_warnings(values: pd.DataFrame) -> list[str]:
    odd = values.columns[_unlike_the_rest(values.iloc[:_SAMPLES_TO_INSPECT])]
    warning = f"Warning: unlike the other features, yet used: {listed(odd, 20)}. Drop what is not one with --exclude."
    return [warning] if len(odd) else []


def named_as_labels(values: pd.DataFrame, names: Sequence[str]) -> Flags:
    """Flag the columns with these names, however spelled. But the gene KRAS, with its many values, is not "kras"."""
    flags = values.columns.isin(names)
    for column in match_names(pd.Index(names), values.columns):
        if column >= 0 and 2 * values.iloc[:, column].nunique() <= len(values):
            flags[column] = True
    return flags


def label_copies(values: pd.DataFrame, labels: pd.Series, among: Flags, notes: list[str]) -> Flags:
    """Flag the columns that are one number in every case and another in every control, and so give the label away."""
    numbers, sides = values.to_numpy(), [np.flatnonzero(labels == label) for label in (0, 1)]
    if min(map(len, sides)) < _FEWEST_TO_TELL:  # a gene with few counts may then do that by chance
        return np.zeros_like(among)
    copies = among & (numbers[sides[0][0]] != numbers[sides[1][0]])
    for side in sides:
        for rows in (side[:_FEWEST_TO_TELL], side):  # a few rows rule out nearly all, and spare a copy of the table
            copies[copies] = np.ptp(numbers[np.ix_(rows, copies)], axis=0) == 0
    if copies.any():
        notes.append(
            f"Left out as copies of the label: {listed(values.columns[copies])}. To keep them, add --features '*'."
        )
    return copies


def described(features: pd.Index) -> str:
    """Both ends are shown, because that is where a spreadsheet has its other columns."""
    shown = listed(features, 6) if len(features) <= 6 else f"{listed(features[:3])} … {listed(features[-3:])}"
    return f"{counted(len(features), 'feature')}: {shown}"


def _unlike_the_rest(values: pd.DataFrame) -> Flags:
    """Columns that lack the prefix that nearly all share, or that hold whole numbers where nearly none do."""
    stems = [name[:_STEM_LENGTH].casefold() for name in values.columns.tolist()]
    [(usual, _)] = Counter(stems).most_common(1)
    numbers = values.to_numpy()
    whole = (numbers == numbers.round()).all(axis=0)
    return _if_few(np.array(stems) != usual) | (_if_few(whole) & numbers.any(axis=0))


def _if_few(flags: Flags) -> Flags:
    """A trait that many columns have is how this table is, and sets none of them apart."""
    return flags & (flags.mean() <= _FEW)
