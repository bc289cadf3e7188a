"""The mutual information kernel for sparse genes.

A joint table follows from the sums over samples of (gene's power) × (target's spline). All of a gene's unstored
samples have the same powers, so with those subtracted the sums run over its stored values alone. Lanes hold the
targets' splines. Each lane adds its terms in sample order, whatever the other lanes hold and however samples are tiled.
"""

from functools import partial
from typing import Any

import numpy as np

from metafeatures.information.joint import signed_information
from metafeatures.information.splines import USUAL, Splines, truncated_power
from metafeatures.simd.lanes import HALF, WIDTH, load, load_half, store, zeros
from metafeatures.sparse.marginals import Description, describe_rows
from metafeatures.sparse.rows import SparseRows, Stored
from metafeatures.sparse.targets import TargetTable, as_target_table
from omicport_core.compiled import inlined, kernel, prefetch
from omicport_core.labelled import Floats
from omicport_core.threads import map_ranges

_POWERS_AT_ONCE = 5  # all that the usual splines have, but for the constant
_LINES_IN_CACHE = 8192  # of the targets' table; half a megabyte
_BLOCKS_AT_ONCE = 32  # they share each tile of the table while it is in cache
_VALUES_AT_ONCE = 256  # their powers stay in the first-level cache


class SparseSums:
    """The sums over samples that MI needs, for sparse genes."""

    most_targets = 8  # in one sweep; their usual splines fill five strips exactly

    def __init__(self, genes: SparseRows, splines: Splines, threads: int) -> None:
        self.genes, self.splines = genes, splines
        self.description = describe_rows(genes.stored, splines, threads)
        self.marginals = self.description.marginals

    def arrange(self, vectors: Floats) -> TargetTable:
        return as_target_table(vectors, self.splines)

    def sweep(self, targets: TargetTable, mi: Floats, threads: int) -> None:
        """Fill ``mi``, which is target × block × lane."""
        fill_range = partial(_information, self.genes.stored, self.description, targets, self.splines, mi)
        blocks = mi.shape[1]
        cost = self.genes.work * len(targets.strips) * self.splines.bins // (16 * blocks)
        map_ranges(fill_range, blocks, cost, threads)


@kernel
def _information(
    genes: Stored, description: Description, targets: TargetTable, splines: Splines, mi: Floats, first: int, last: int
) -> None:
    """Fill ``mi`` with signed MI over the larger self-information, for a range of blocks."""
    strips, bins = len(targets.strips), splines.bins
    padded_powers = -(-(bins - 1) // _POWERS_AT_ONCE) * _POWERS_AT_ONCE
    most_rows = min(last - first, _BLOCKS_AT_ONCE) * WIDTH
    sums = zeros(most_rows * strips * padded_powers * HALF // WIDTH).reshape(most_rows, strips, padded_powers, HALF)
    table = zeros(bins * bins)
    for start in range(first, last, _BLOCKS_AT_ONCE):
        stop = min(start + _BLOCKS_AT_ONCE, last)
        _sum_products(genes, description, start * WIDTH, stop * WIDTH, targets.strips, splines, sums)
        for block in range(start, stop):
            for target in range(len(mi)):
                _fill_table(sums[(block - start) * WIDTH :], description, block, targets, target, genes.samples, table)
                signed = signed_information(table, 0, description.marginals, block, targets, target, splines)
                store(mi, (target, block), signed)


@kernel
def _sum_products(
    genes: Stored, description: Description, first: int, last: int, strips: Floats, splines: Splines, sums: Floats
) -> None:
    """Fill ``sums`` (row × strip × power × lane) for a range of rows, a tile of samples at a time."""
    shape = (splines.bins, splines.order)
    lows, spans = description.marginals.low.ravel(), description.marginals.span.ravel()
    zero_powers, knots = description.zero_powers, splines.knots
    values, columns, starts = genes.values, genes.columns, genes.starts
    chunks = _VALUES_AT_ONCE // WIDTH
    buffer, powers = zeros(chunks), zeros(sums.shape[2] * chunks).reshape(-1, chunks, WIDTH)
    flat_buffer, flat_powers = buffer.ravel(), powers.reshape(-1, _VALUES_AT_ONCE)
    reached = starts[first:last].copy()
    tile = max(_LINES_IN_CACHE // len(strips), 1024)
    sums[:] = 0
    for tile_start in range(0, genes.samples, tile):
        for row in range(first, last):
            if row + 1 < last:
                _fetch(values, columns, reached[row + 1 - first])
            start = reached[row - first]
            nearby = min(start + tile, starts[row + 1])
            stop = reached[row - first] = _end_of_tile(columns, start, nearby, tile_start + tile)
            for offset in range(start, stop, _VALUES_AT_ONCE):
                size = min(_VALUES_AT_ONCE, stop - offset)
                for place in range(size):
                    flat_buffer[place] = values[np.uintp(offset + place)]
                if shape == USUAL:
                    _raise(buffer, size, lows[row], spans[row], zero_powers, row, knots, USUAL, powers)
                else:
                    _raise(buffer, size, lows[row], spans[row], zero_powers, row, knots, shape, powers)
                for strip in range(len(strips)):
                    for power in range(0, sums.shape[2], _POWERS_AT_ONCE):
                        _add_products(flat_powers, columns, offset, size, strips, sums, row - first, strip, power)


@inlined
def _end_of_tile(columns: Any, start: int, stop: int, column: int) -> int:
    while start + WIDTH < stop and columns[np.uintp(start + WIDTH)] < column:
        start += WIDTH
    end = start
    for place in range(start, min(start + WIDTH, stop)):
        end += columns[np.uintp(place)] < column
    return end


@inlined
def _fetch(values: Any, columns: Any, start: int) -> None:
    for offset in range(0, 256, 16):
        prefetch(values, start + offset)
        prefetch(columns, start + offset)


@inlined
def _raise(
    values: Floats,
    size: int,
    low: float,
    span: float,
    zero_powers: Floats,
    row: int,
    knots: Floats,
    shape: tuple[int, int],
    powers: Floats,
) -> None:
    """Fill ``powers`` with the truncated powers of ``size`` values but the constant, less those of a zero."""
    bins, order = shape
    for chunk in range(-(-size // WIDTH)):
        z = (load(values, (chunk,)) - low) / span
        for power in range(1, bins):
            raised = truncated_power(z, knots[power], min(power, order - 1))
            store(powers, (power - 1, chunk), raised - zero_powers[row, power])


@inlined
def _add_products(
    powers: Floats, columns: Any, offset: int, size: int, strips: Floats, sums: Floats, row: int, strip: int, power: int
) -> None:
    """Add the products of five powers with one strip. The sums are spelled out so that they stay in registers."""
    a = load_half(sums, (row, strip, power))
    b = load_half(sums, (row, strip, power + 1))
    c = load_half(sums, (row, strip, power + 2))
    d = load_half(sums, (row, strip, power + 3))
    e = load_half(sums, (row, strip, power + 4))
    for place in range(size):
        target_splines = load_half(strips, (strip, columns[np.uintp(offset + place)]))
        a += target_splines * powers[power, place]
        b += target_splines * powers[power + 1, place]
        c += target_splines * powers[power + 2, place]
        d += target_splines * powers[power + 3, place]
        e += target_splines * powers[power + 4, place]
    store(sums, (row, strip, power), a)
    store(sums, (row, strip, power + 1), b)
    store(sums, (row, strip, power + 2), c)
    store(sums, (row, strip, power + 3), d)
    store(sums, (row, strip, power + 4), e)


@inlined
def _fill_table(
    sums: Floats, description: Description, block: int, targets: TargetTable, target: int, samples: int, table: Floats
) -> None:
    """Turn a block's ``sums`` into means over all the samples, as (target's spline × gene's power) × gene."""
    bins, share = targets.probabilities.shape[1], 1 / samples
    for gene in range(WIDTH):
        row = block * WIDTH + gene
        for power in range(1, bins):
            remainder = description.mean_powers[row, power]
            for spline in range(1, bins):
                strip, lane = divmod(np.uintp(target * (bins - 1) + spline - 1), np.uintp(HALF))
                mean = sums[gene, strip, power - 1, lane] * share
                mean += description.zero_powers[row, power] * targets.probabilities[target, spline]
                table[spline * bins + power, gene] = mean
                remainder -= mean
            table[power, gene] = remainder  # the first spline is 1 less the others
