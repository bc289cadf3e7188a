"""Finding a model's features in a table whose names may be respelled."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from involbp.inputs import Abundances, as_abundances, checked_names
from omicport_core.errors import InputError, OmicportWarning, counted, listed, term
from omicport_core.labelled import Integers
from omicport_core.names import match_names


def matched_panel(
    X: Any, name: str, order_perm: pd.Index, floor: int, partial_panel: bool
) -> tuple[Abundances, Integers]:
    """The panel's abundances, and the column of each feature of ``order_perm``, or −1 if it is missing.

    A table's other columns are dropped first, so they may hold anything.
    """
    if not isinstance(X, pd.DataFrame):
        abundances = as_abundances(X, name)
        X = pd.DataFrame(abundances.values, abundances.samples, abundances.features, copy=False)
    columns = match_names(order_perm, checked_names(X.columns, name))
    found = columns >= 0
    if not found.all():
        _check_missing(order_perm[~found], len(order_perm), floor, name, partial_panel)
    if found.sum() < X.shape[1]:
        kept = np.sort(columns[found])
        X = X.iloc[:, kept]
        columns = np.where(found, np.searchsorted(kept, columns), -1)
    return as_abundances(X, name), columns


def _check_missing(missing: pd.Index, total: int, floor: int, name: str, partial_panel: bool) -> None:
    remaining = total - len(missing)
    fault = f"{name} lacks {len(missing):,} of the model's {total:,} features: {listed(missing, 10)}."
    if remaining < floor:
        raise InputError(
            f"{fault} That leaves {counted(remaining, 'feature')}, and no score can be made from fewer than {floor}. "
            "Check that it is the model's panel, with a sample in each row."
        )
    if not partial_panel:
        raise InputError(
            f"{fault} Dropping features changes scores and calls, so refit on the shared ones, with "
            f"{term('fit_inv_olbp(X[shared], y)')}. To score it anyway, as R does, use {term('partial_panel=True')}."
        )
    warnings.warn(f"{fault} Its scores are not comparable with the full panel's.", OmicportWarning, stacklevel=4)
