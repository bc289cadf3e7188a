"""Filling gaps from the nearest columns, by the sliding window of MATLAB's ``knnimpute``."""

from typing import NamedTuple

import numpy as np

from metafeatures.matlab.distances import Distances
from omicport_core.compiled import inlined, kernel
from omicport_core.labelled import Flags, Floats, Integers

_DISTANCES_AT_ONCE = 2**20  # so that memory does not grow with the square of the columns
_FEWEST_COLUMNS_AT_ONCE = 64  # fewer would slow the matrix product
_SPARE_NEIGHBOURS = 3  # beyond k, which is as far as most windows slide
_DEEPENING = 4


class Averaging(NamedTuple):
    """How a window of neighbours becomes one value."""

    k: int
    weights: Floats  # by position in the window; empty for inverse distances
    median: bool


class _Neighbours(NamedTuple):
    """The nearest columns of several targets, one list after another. Each list holds the ties with its last."""

    starts: Integers  # where each target's list starts, and where the last one ends
    columns: Integers
    distances: Floats


def fill_gaps(values: Floats, missing: Flags, rows: Integers, distances: Distances, averaging: Averaging) -> None:
    """Fill, in place, those gaps in ``rows`` for which some window of neighbours gives a value."""
    column_count = values.shape[1]
    gappy = np.flatnonzero(missing[rows].any(axis=0))
    step = max(_DISTANCES_AT_ONCE // column_count, _FEWEST_COLUMNS_AT_ONCE)
    for first in range(0, len(gappy), step):
        targets = gappy[first : first + step]
        estimates = distances.estimate(targets)
        estimates[np.arange(len(targets)), targets] = np.inf  # a column is not its own neighbour

        # Only the nearest few are sorted. A column that still has gaps after those looks further.
        depth = averaging.k + _SPARE_NEIGHBOURS
        while len(targets):
            neighbours = _nearest(distances, targets, estimates, min(depth, column_count - 1))
            unfinished = np.zeros(len(targets), dtype=bool)
            _fill(values, missing, rows, targets, neighbours, depth, averaging, unfinished)
            if depth >= column_count - 1:
                break
            targets, estimates = targets[unfinished], estimates[unfinished]
            depth *= _DEEPENING


def _nearest(distances: Distances, targets: Integers, estimates: Floats, depth: int) -> _Neighbours:
    """At least the ``depth`` nearest columns of each target, in order. Equally near ones keep their own order."""
    last = np.partition(estimates, depth - 1, axis=1)[:, depth - 1]
    # fmin, because a column at an undefined or infinite distance is no neighbour.
    limits = np.fmin(last + 2 * distances.error, np.finfo(np.float64).max)
    owners, columns = np.divmod(np.flatnonzero(estimates <= limits[:, None]), estimates.shape[1])
    exact = distances.exact(targets[owners], columns, estimates[owners, columns])
    order = np.lexsort((exact, owners))
    return _Neighbours(np.searchsorted(owners, np.arange(len(targets) + 1)), columns[order], exact[order])


@kernel
def _fill(
    values: Floats,
    missing: Flags,
    rows: Integers,
    targets: Integers,
    neighbours: _Neighbours,
    depth: int,
    averaging: Averaging,
    unfinished: Flags,
) -> None:
    starts, columns, distances = neighbours
    most_neighbours, weights, median = averaging
    window = np.empty(values.shape[1])
    for row in rows:
        for target, column in enumerate(targets):
            if not np.isnan(values[row, column]):
                continue
            first, stop = starts[target], starts[target + 1]
            k = min(most_neighbours, stop - first)
            estimate = np.nan
            start = first
            while np.isnan(estimate) and k > 0 and start + k <= min(first + depth, stop):
                size = k
                while start + size < stop and distances[start + size] == distances[start + size - 1]:
                    size += 1
                for position in range(size):
                    neighbour = columns[start + position]
                    window[position] = np.nan if missing[row, neighbour] else values[row, neighbour]
                if median:
                    estimate = np.nanmedian(window[:size])
                else:
                    estimate = _weighted_mean(window, size, weights, distances, first)
                start += 1
            values[row, column] = estimate
            unfinished[target] |= np.isnan(estimate)


@inlined
def _weighted_mean(window: Floats, size: int, weights: Floats, distances: Floats, first: int) -> float:
    """Of the first ``size`` values in ``window``. NaN if none is there that has any weight.

    Weights go by position: wherever the window has slid to, they come from the very nearest ``distances[first:]``.
    """
    last = len(weights) - 1
    total = total_weight = 0.0
    for position in range(size):
        if len(weights) == 0:
            # Relative to the nearest. So a lone neighbour is copied exactly, and a distance of 0 takes all the weight.
            distance = distances[first + position]
            weight = 1.0 if distance == distances[first] else distances[first] / distance
        elif position < last:
            weight = weights[position]
        else:
            weight = weights[last] / (size - last)  # shared among the columns that tie with the k-th
        if not np.isnan(window[position]):
            total += weight * window[position]
            total_weight += weight
    return total / total_weight  # 0 / 0 is NaN in a kernel
