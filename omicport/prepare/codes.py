"""Numeric columns that number patients or batches, whatever they are called.

As features they would give the label away wherever the cases were numbered first.
"""

from collections import Counter

import numpy as np
import pandas as pd

from omicport_core.labelled import Flags, Floats

_MOST_CODES = 10  # more such columns than this are how the table's features are
_SAMPLES_TO_INSPECT = 64
_NEARLY_ALL = 0.8
_STEM_LENGTH = 2


def code_columns(values: pd.DataFrame) -> Flags:
    """Flag the columns of repeating whole numbers that are unlike the rest of the table."""
    numbers = values.to_numpy()
    some = numbers[:_SAMPLES_TO_INSPECT]
    whole = (some == some.round()).all(axis=0)
    stems = [name[:_STEM_LENGTH].casefold() for name in values.columns.tolist()]
    [(usual_stem, stem_count)] = Counter(stems).most_common(1)

    codes = np.zeros(len(stems), bool)
    if np.mean(~whole) >= _NEARLY_ALL:
        for column in np.flatnonzero(whole & some.any(axis=0)):
            codes[column] = _repeats(numbers[:, column])
    elif stem_count >= _NEARLY_ALL * len(stems):
        for column in np.flatnonzero(whole & (np.array(stems) != usual_stem)):
            codes[column] = _repeats(numbers[:, column])
    else:
        # Among counts of genes, a code shows only by its values, and spreadsheets keep it at one end.
        ends = np.unique(np.r_[:_MOST_CODES, -_MOST_CODES:0] % len(stems))
        for column in ends[whole[ends]]:
            codes[column] = _repeats(numbers[:, column]) and _counts_off_evenly(numbers[:, column])
    return codes & (codes.sum() <= _MOST_CODES)


def _repeats(column: Floats) -> bool:
    """Whether most samples share their whole number with another, as more than a run of zeros."""
    levels, counts = np.unique(column, return_counts=True)
    most_repeat = counts[counts > 1].sum() > 0.7 * len(column)
    return len(levels) > 1 and most_repeat and np.mean(column == 0) <= 0.6 and (levels == levels.round()).all()


def _counts_off_evenly(column: Floats) -> bool:
    """Whether the values are consecutive, and about equally common."""
    levels, counts = np.unique(column, return_counts=True)
    if len(levels) <= 3:
        return False
    are_consecutive = np.ptp(levels) + 1 == len(levels)
    return are_consecutive and counts.max() <= 2 * counts.min()
