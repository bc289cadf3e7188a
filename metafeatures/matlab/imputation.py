"""MATLAB's ``knnimpute``, as it is documented."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from metafeatures.expression import checked_expression
from metafeatures.matlab.distances import column_distances
from omicport_core.compiled import kernel
from omicport_core.errors import InputError, OmicportWarning, counted
from omicport_core.labelled import Flags, Floats, Integers, as_floats, as_matrix
from omicport_core.memory import require_memory
from omicport_core.parameters import flag, in_any_case, whole_number

_DEFAULTS = {"Distance": "euclidean", "DistArgs": None, "Weights": None, "Median": False}
_DISTANCES_AT_ONCE = 2**16  # they stay in cache, and memory does not grow with the square of the columns
_FEWEST_COLUMNS_AT_ONCE = 16


def knnimpute(data: Any, k: int = 1, **options: Any) -> Any:
    """Fill each NaN from the ``k`` nearest columns that have the value, as MATLAB documents it.

    Distances between columns are taken over the rows without NaN. Columns tied with the ``k``-th are included. The
    weights are inverse distances, and columns at distance 0 share all the weight. Option names ignore case.
    scikit-learn's ``KNNImputer`` is a different method.

    Parameters
    ----------
    data : array or DataFrame, genes × samples
        At least one row must be free of NaN.
    k : int
    Distance : str or callable, default "euclidean"
        "squaredeuclidean", "seuclidean", "mahalanobis", "cityblock", "minkowski", "chebychev", "cosine",
        "correlation", "spearman", "hamming" or "jaccard". A function is called as ``Distance(one, all, *DistArgs)``,
        with a column of ``data`` in each row of ``all``, and returns the distance from ``one`` to each.
    DistArgs : optional
        Minkowski's exponent; the scales for "seuclidean" or the covariance for "mahalanobis", over the rows without
        NaN; or a tuple of arguments for a function.
    Weights : sequence of k numbers, optional
        Replace the inverse distances, nearest column first. Columns tied with the last take its weight.
    Median : bool, default False
        Take the neighbours' median instead of their weighted mean.

    Returns
    -------
    array, or DataFrame with the same labels
        A value that no neighbour has stays NaN, with a warning.

    Examples
    --------
    >>> knnimpute([[1, 2, 5], [4, 5, 7], [np.nan, -1, 8], [7, 6, 0]])[2].tolist()
    [-1.0, -1.0, 8.0]
    """
    settings = _DEFAULTS | in_any_case(options, _DEFAULTS, "knnimpute")
    k, median = whole_number(k, "k", least=1), flag(settings["Median"], "Median")
    weights = _checked_weights(settings["Weights"], k, median)
    matrix = as_matrix(data, "data")
    require_memory(1.2 * matrix.values.nbytes, "The imputed copy of data", "Use fewer genes.")
    filled = np.array(matrix.values, order="C")
    missing = np.isnan(filled)
    np.copyto(filled, 0, where=missing)
    checked_expression(replace(matrix, values=filled), "data")
    np.copyto(filled, np.nan, where=missing)

    samples, gaps = filled.shape[1], np.count_nonzero(missing, axis=1)
    if gaps.all():
        raise InputError(
            "Every row of data has a NaN, and distances between columns are taken over the rows that have none. "
            f"Drop the emptiest columns first: {_emptiest(missing, matrix.columns)}."
        )
    distances_from = column_distances(filled, np.flatnonzero(gaps == 0), settings["Distance"], settings["DistArgs"])
    rows = np.flatnonzero((gaps > 0) & (gaps < samples))
    columns = np.flatnonzero(missing[rows].any(axis=0))
    step = max(_DISTANCES_AT_ONCE // samples, _FEWEST_COLUMNS_AT_ONCE)
    for first in range(0, len(columns), step):
        batch = columns[first : first + step]
        distances = distances_from(batch)
        nearest_first = np.argsort(distances, axis=1, kind="stable")
        _fill(filled, missing, rows, batch, distances, nearest_first, min(k, samples), weights, median)

    if count := np.count_nonzero(np.isnan(filled, out=missing)):
        place = matrix.place(*divmod(int(missing.argmax()), samples))
        message = f"{counted(count, 'value stays', 'values stay')} NaN, because no neighbour has it (first: {place})."
        warnings.warn(f"{message} Drop those rows.", OmicportWarning, stacklevel=2)
    return filled if matrix.rows is None else pd.DataFrame(filled, matrix.rows, matrix.columns, copy=False)


def _checked_weights(given: Any, k: int, median: bool) -> Floats:
    if given is None:
        return np.empty(0)
    if median:
        raise InputError("Weights do not apply to a median. Drop Weights or Median.")
    weights = as_floats(given, "Weights").ravel()
    if len(weights) != k or not (np.isfinite(weights) & (weights >= 0)).all() or not weights.any():
        raise InputError(f"Weights must be {counted(k, 'finite number')}, as k is {k}: none negative, and not all 0.")
    return weights / weights.max()


def _emptiest(missing: Flags, labels: pd.Index | None) -> str:
    gaps = np.count_nonzero(missing, axis=0)
    column = gaps.argmax()
    return f"column {column if labels is None else labels[column]} lacks {gaps[column]:,} of {len(missing):,} values"


@kernel
def _fill(
    values: Floats,
    missing: Flags,
    rows: Integers,
    columns: Integers,
    distances: Floats,
    nearest_first: Integers,
    k: int,
    weights: Floats,
    median: bool,
) -> None:
    """Fill the gaps where ``rows`` cross ``columns``. Without ``weights``, they are inverse distances."""
    taken = np.empty(values.shape[1])
    for row in rows:
        for target, column in enumerate(columns):
            if not missing[row, column]:
                continue
            count, nearest, last, total, total_weight = 0, 0.0, 0.0, 0.0, 0.0
            for neighbour in nearest_first[target]:
                if missing[row, neighbour]:
                    continue
                distance = distances[target, neighbour]
                if not np.isfinite(distance) or (count >= k and distance > last):
                    break
                if count == 0:
                    nearest = distance
                # Relative to the nearest, so that a single neighbour's value is copied exactly and 0 is no pole.
                weight = 1.0 if distance == nearest else nearest / distance
                if len(weights):
                    weight = weights[min(count, len(weights) - 1)]
                taken[count] = values[row, neighbour]
                total, total_weight = total + weight * taken[count], total_weight + weight
                count, last = count + 1, distance
            if count:
                values[row, column] = np.median(taken[:count]) if median else total / total_weight
