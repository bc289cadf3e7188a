"""The mutual information kernel for sparse genes.

A joint table follows from the sums over samples of (gene's power) × (target's spline). All of a gene's unstored
samples have the same powers, so with those subtracted the sums run over its stored values alone. Lanes hold the
targets' splines. Each lane adds its terms in sample order, whatever the other lanes hold and however samples are tiled.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from metafeatures.information.joint import signed_information
from metafeatures.information.splines import USUAL, Splines, truncated_power
from metafeatures.simd.lanes import HALF, REGISTER, WIDTH, load, load_half, store, zeros
from metafeatures.sparse.marginals import Description, describe_rows
from metafeatures.sparse.rows import SparseRows
from metafeatures.sparse.stored import Stored, fetch
from metafeatures.sparse.targets import TargetTable, as_target_table
from omicport_core.compiled import inlined, kernel, unmanaged
from omicport_core.labelled import Floats, Integers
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


class _Scratch(NamedTuple):
    sums: Floats  # row × strip × power × lane
    reached: Integers  # each row's first stored value that is not yet in its sums
    values: Floats  # some of one row's values, as chunk × lane
    powers: Floats  # their powers, as power × chunk × lane
    table: Floats


@kernel
def _information(
    genes: Stored, description: Description, targets: TargetTable, splines: Splines, mi: Floats, first: int, last: int
) -> None:
    """Fill ``mi`` with signed MI over the larger self-information, for a range of blocks."""
    strips, bins, chunks = len(targets.strips), splines.bins, _VALUES_AT_ONCE // WIDTH
    powers = -(-(bins - 1) // _POWERS_AT_ONCE) * _POWERS_AT_ONCE
    rows = min(last - first, _BLOCKS_AT_ONCE) * WIDTH
    scratch = _Scratch(
        zeros(rows * strips * powers * HALF // WIDTH).reshape(rows, strips, powers, HALF),
        np.empty(rows, np.intp),
        zeros(chunks),
        zeros(powers * chunks).reshape(powers, chunks, WIDTH),
        zeros(bins * bins),
    )
    for start in range(first, last, _BLOCKS_AT_ONCE):
        stop = min(start + _BLOCKS_AT_ONCE, last)
        scratch.sums.fill(0)
        _sum_products(genes, description, start * WIDTH, stop * WIDTH, targets.strips, splines, scratch)
        for block in range(start, stop):
            sums = scratch.sums[(block - start) * WIDTH :]
            for target in range(len(mi)):
                fill_table(sums, description, block, targets, target, genes.samples, scratch.table)
                signed = signed_information(scratch.table, 0, description.marginals, block, targets, target, splines)
                store(mi, (target, block), signed)


@unmanaged
def _sum_products(
    genes: Stored, description: Description, first: int, last: int, strips: Floats, splines: Splines, scratch: _Scratch
) -> None:
    """Add a range of rows to the sums, a tile of samples at a time."""
    shape = (splines.bins, splines.order)
    values, columns, starts, samples = genes
    reached, flat_values = scratch.reached, scratch.values.reshape(-1)
    powers = scratch.powers.reshape(-1, _VALUES_AT_ONCE)
    for row in range(first, last):
        reached[row - first] = starts[row]
    tile = max(_LINES_IN_CACHE // len(strips), 1024)
    for tile_end in range(tile, samples + tile, tile):
        for row in range(first, last):
            if row + 1 < last and samples > tile:
                fetch(values, columns, reached[row + 1 - first])
            start, stop = reached[row - first], starts[row + 1]
            if tile_end < samples:
                stop = _end_of_tile(columns, start, stop, tile_end)
            reached[row - first] = stop
            for offset in range(start, stop, _VALUES_AT_ONCE):
                size = min(_VALUES_AT_ONCE, stop - offset)
                for place in range(size):
                    flat_values[place] = values[np.uintp(offset + place)]
                if shape == USUAL:
                    _raise(scratch.values, size, description, row, splines.knots, USUAL, scratch.powers)
                else:
                    _raise(scratch.values, size, description, row, splines.knots, shape, scratch.powers)
                _add_products(powers, columns[offset : offset + size], strips, scratch.sums[row - first])


@inlined
def _end_of_tile(columns: Any, start: int, stop: int, column: int) -> int:
    """The first place whose column is at least ``column``. It is near, so steps are faster than halving."""
    while start + WIDTH < stop and columns[np.uintp(start + WIDTH)] < column:
        start += WIDTH
    end = start
    for place in range(start, min(start + WIDTH, stop)):
        end += columns[np.uintp(place)] < column
    return end


@inlined
def _raise(
    values: Floats, size: int, description: Description, row: int, knots: Floats, shape: tuple[int, int], powers: Floats
) -> None:
    """Fill ``powers`` with the truncated powers of ``size`` values but the constant, less those of a zero."""
    bins, order = shape
    block, lane = divmod(row, WIDTH)
    low, span = description.marginals.low[block, lane], description.marginals.span[block, lane]
    for chunk in range(-(-size // WIDTH)):
        z = (load(values, (chunk,)) - low) / span
        for power in range(1, bins):
            raised = truncated_power(z, knots[power], min(power, order - 1))
            store(powers, (power - 1, chunk), raised - description.zero_powers[row, power])


@inlined
def _add_products(powers: Floats, columns: Any, strips: Floats, sums: Floats) -> None:
    """Add each power × each strip to one row's ``sums``, five powers at a time so that they stay in registers."""
    # One strip's sums leave 512-bit units waiting for their own results. Narrower registers have no room for two.
    paired = len(strips) // 2 * 2 if REGISTER == 8 else 0
    for power in range(0, len(powers), _POWERS_AT_ONCE):
        for strip in range(0, paired, 2):
            left, right = _load_five(sums, strip, power), _load_five(sums, strip + 1, power)
            for place in range(len(columns)):
                left = _add_five(left, load_half(strips, (strip, columns[place])), powers, power, place)
                right = _add_five(right, load_half(strips, (strip + 1, columns[place])), powers, power, place)
            _store_five(sums, strip, power, left)
            _store_five(sums, strip + 1, power, right)
        for strip in range(paired, len(strips)):
            five = _load_five(sums, strip, power)
            for place in range(len(columns)):
                five = _add_five(five, load_half(strips, (strip, columns[place])), powers, power, place)
            _store_five(sums, strip, power, five)


@inlined
def _load_five(sums: Floats, strip: int, power: int) -> Any:
    return (
        load_half(sums, (strip, power)),
        load_half(sums, (strip, power + 1)),
        load_half(sums, (strip, power + 2)),
        load_half(sums, (strip, power + 3)),
        load_half(sums, (strip, power + 4)),
    )


@inlined
def _add_five(five: Any, target_splines: Any, powers: Floats, power: int, place: int) -> Any:
    return (
        five[0] + target_splines * powers[power, place],
        five[1] + target_splines * powers[power + 1, place],
        five[2] + target_splines * powers[power + 2, place],
        five[3] + target_splines * powers[power + 3, place],
        five[4] + target_splines * powers[power + 4, place],
    )


@inlined
def _store_five(sums: Floats, strip: int, power: int, five: Any) -> None:
    for step in range(_POWERS_AT_ONCE):
        store(sums, (strip, power + step), five[step])


@inlined
def fill_table(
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
