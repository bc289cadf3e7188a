"""Weighted sums of sparse rows. Each sample's terms are added in row order, for one run as for eight at a time."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from metafeatures.simd.lanes import HALF, WIDTH, load_half, store, zeros
from metafeatures.sparse.stored import Stored, fetch, first_at_or_after
from omicport_core.compiled import kernel, unmanaged
from omicport_core.labelled import Floats, Integers

_COST_OF_LANES = 2.5  # as many single runs take as long; a single run also skips the rows that have no weight
_TILE = 8192  # samples whose sums stay in cache


def add_weighted(genes: Stored, weights: Floats, sums: Floats, first: int, last: int) -> None:
    """Fill ``sums`` (run × sample) with ``weights @ genes``, for a range of samples."""
    for start in range(0, len(weights), HALF):
        runs = slice(start, start + HALF)
        weights_per_row = np.count_nonzero(weights[runs]) / weights.shape[1]
        add = _add_in_lanes if weights_per_row > _COST_OF_LANES else _add_each
        add(genes, weights[runs], sums[runs], first, last)


def _define_multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a × b + c, rounded as lanes round it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        product = builder.fmul(arguments[0], arguments[1], flags=("contract",))
        return builder.fadd(product, arguments[2], flags=("contract",))

    return types.float64(types.float64, types.float64, types.float64), generate


_multiply_add: Any = intrinsic(_define_multiply_add)


@kernel
def _add_each(genes: Stored, weights: Floats, sums: Floats, first: int, last: int) -> None:
    for run in range(len(weights)):
        _add_one(genes, weights[run], sums[run], first, last)


@unmanaged
def _add_one(genes: Stored, weights: Floats, sums: Floats, first: int, last: int) -> None:
    for row in range(len(weights)):
        weight = weights[row]
        if weight == 0:
            continue
        start, stop = genes.starts[row], genes.starts[row + 1]
        if first > 0:
            start = first_at_or_after(genes.columns, start, stop, first)
        if last < genes.samples:
            stop = first_at_or_after(genes.columns, start, stop, last)
        values, columns = genes.values[start:stop], genes.columns[start:stop]
        for place in range(len(values)):
            sums[columns[place]] = _multiply_add(weight, values[place], sums[columns[place]])


@kernel
def _add_in_lanes(genes: Stored, weights: Floats, sums: Floats, first: int, last: int) -> None:
    runs, rows = weights.shape
    by_row, reached = np.zeros((rows, HALF)), np.empty(rows, np.intp)
    for row in range(rows):
        reached[row] = first_at_or_after(genes.columns, genes.starts[row], genes.starts[row + 1], first)
        for run in range(runs):
            by_row[row, run] = weights[run, row]
    tile = zeros(min(_TILE, last - first) * HALF // WIDTH + 1).reshape(-1, HALF)
    for start in range(first, last, _TILE):
        stop = min(start + _TILE, last)
        tile.fill(0)
        _add_tile(genes, by_row, reached, tile, start, stop)
        for sample in range(start, stop):
            for run in range(runs):
                sums[run, sample] = tile[sample - start, run]


@unmanaged
def _add_tile(genes: Stored, weights: Floats, reached: Integers, tile: Floats, first: int, last: int) -> None:
    values, columns, starts, _ = genes
    for row in range(len(weights)):
        fetch(values, columns, reached[min(row + 1, len(weights) - 1)])
        row_weights = load_half(weights, (row,))
        place = reached[row]
        while place < starts[row + 1] and columns[np.uintp(place)] < last:
            sample = np.intp(columns[np.uintp(place)]) - first
            store(tile, (sample,), load_half(tile, (sample,)) + row_weights * values[np.uintp(place)])
            place += 1
        reached[row] = place
