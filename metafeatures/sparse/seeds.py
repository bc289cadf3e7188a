"""MI with a target that is itself sparse, as a seed gene is, in single precision. It serves the scouts of a scan.

Where a target is at its minimum, all its splines but the first are 0. So the sums run over its other samples alone,
and in each of those over the genes stored there. At 5%, that is a twentieth of the stored values.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from metafeatures.information.joint import signed_information
from metafeatures.information.splines import USUAL, Splines
from metafeatures.simd.lanes import HALF, WIDTH, load_half, maximum, store, zeros
from metafeatures.sparse.marginals import Description
from metafeatures.sparse.stored import Stored
from metafeatures.sparse.sums import SparseSums, fill_table
from metafeatures.sparse.targets import TargetTable
from omicport_core.compiled import CACHE_LINE, kernel, prefetch, unmanaged
from omicport_core.labelled import Floats, Integers
from omicport_core.memory import require_memory
from omicport_core.threads import map_ranges

_TILE = 1024  # genes whose sums stay in cache
_BINS, _ORDER = USUAL
_SAMPLES_AHEAD = 4  # whose values are fetched meanwhile
_LARGEST_SHARE = 0.4  # of the samples; above it the usual sweep is as fast


class BySample(NamedTuple):
    """The stored values, scaled to [0, 1], by tile of genes and then by sample."""

    scaled: NDArray[np.float32]
    genes: NDArray[np.uint16]  # counted from the start of the tile
    starts: Integers  # tile × sample, and one more for the end


class SeedSums:
    """For genes with no negative value, and the usual splines."""

    def __init__(self, sums: SparseSums, threads: int) -> None:
        self.sums = sums
        genes = sums.genes
        tiles, count = -(-genes.padded_rows // _TILE), genes.values.nnz
        require_memory(6 * count + 8 * tiles * genes.samples, "Ordering the values by cell", "Use fewer cells.")
        starts = np.zeros((tiles, genes.samples + 1), np.intp)
        self.by_sample = BySample(np.empty(count, np.float32), np.empty(count, np.uint16), starts)
        fill_range = partial(_order_by_sample, genes.stored, sums.description, self.by_sample)
        map_ranges(fill_range, tiles, 1 + 10 * count // tiles, threads)

    @staticmethod
    def suits(vector: Floats) -> bool:
        return bool(np.count_nonzero(vector > vector.min()) <= _LARGEST_SHARE * len(vector))

    def information(self, vector: Floats, threads: int) -> Floats:
        """Signed, normalised MI with each padded gene."""
        sums, tiles = self.sums, len(self.by_sample.starts)
        target, samples = sums.arrange(vector[None]), np.flatnonzero(vector > vector.min())
        mi = np.empty((sums.genes.padded_rows // WIDTH, WIDTH))
        fill_range = partial(_information, self.by_sample, sums.description, target, samples, sums.splines, mi)
        map_ranges(fill_range, tiles, 1 + sums.genes.work * len(samples) // (len(vector) * tiles), threads)
        return mi.ravel()


@kernel
def _order_by_sample(rows: Stored, description: Description, out: BySample, first: int, last: int) -> None:
    lows, spans = description.marginals.low.ravel(), description.marginals.span.ravel()
    for tile in range(first, last):
        first_row, last_row = tile * _TILE, min((tile + 1) * _TILE, len(lows))
        starts = out.starts[tile]
        starts[0] = rows.starts[first_row]
        for sample in rows.columns[rows.starts[first_row] : rows.starts[last_row]]:
            starts[np.intp(sample) + 1] += 1
        for sample in range(rows.samples):
            starts[sample + 1] += starts[sample]
        free = starts.copy()
        for row in range(first_row, last_row):
            for place in range(rows.starts[row], rows.starts[row + 1]):
                sample = rows.columns[place]
                out.scaled[free[sample]] = (rows.values[place] - lows[row]) / spans[row]
                out.genes[free[sample]] = row - first_row
                free[sample] += 1


@kernel
def _information(
    by_sample: BySample,
    description: Description,
    target: TargetTable,
    samples: Integers,
    splines: Splines,
    mi: Floats,
    first: int,
    last: int,
) -> None:
    """Fill ``mi`` (block × lane) for a range of tiles."""
    sums = zeros(_TILE * (_BINS - 1) * HALF // WIDTH).reshape(_TILE, _BINS - 1, HALF)  # gene × spline × power
    as_strip = sums.reshape(_TILE, 1, _BINS - 1, HALF).transpose(0, 1, 3, 2)
    table = zeros(_BINS * _BINS)
    # Lanes hold the powers: e × (e × squared + linear), where e is the excess over the knot.
    knots_and_kinds = np.zeros((3, HALF))
    for power in range(1, _BINS):
        knots_and_kinds[0, power - 1] = splines.knots[power]
        knots_and_kinds[1 if splines.degrees[power] == 2 else 2, power - 1] = 1
    for tile in range(first, last):
        sums.fill(0)
        _add_samples(by_sample, tile, samples, target.strips[0], knots_and_kinds, sums)
        first_block = tile * _TILE // WIDTH
        for block in range(first_block, min(first_block + _TILE // WIDTH, len(mi))):
            block_sums = as_strip[(block - first_block) * WIDTH :]
            fill_table(block_sums, description, block, target, 0, target.strips.shape[1], table)
            store(mi, (block,), signed_information(table, 0, description.marginals, block, target, 0, splines))


@unmanaged
def _add_samples(
    by_sample: BySample, tile: int, samples: Integers, target_splines: Floats, knots_and_kinds: Floats, sums: Floats
) -> None:
    scaled, genes, starts = by_sample.scaled, by_sample.genes, by_sample.starts[tile]
    knots = load_half(knots_and_kinds, (0,))
    squared, linear = load_half(knots_and_kinds, (1,)), load_half(knots_and_kinds, (2,))
    for position in range(len(samples)):
        sample = samples[position]
        prefetch(starts, samples[min(position + 2 * _SAMPLES_AHEAD, len(samples) - 1)])
        upcoming = samples[min(position + _SAMPLES_AHEAD, len(samples) - 1)]
        for place in range(starts[upcoming], starts[upcoming + 1] + 2 * CACHE_LINE, 2 * CACHE_LINE):
            prefetch(scaled, place)
            prefetch(genes, place)

        # Only three neighbouring splines are not 0.
        lowest = 2 if target_splines[sample, _ORDER + 1] != 0 else int(target_splines[sample, _ORDER] != 0)
        weights = target_splines[sample, lowest], target_splines[sample, lowest + 1], target_splines[sample, lowest + 2]
        for place in range(starts[sample], starts[sample + 1]):
            gene = genes[np.uintp(place)]
            excess = maximum(scaled[np.uintp(place)] - knots, 0.0)
            powers = excess * (excess * squared + linear)
            for step in range(_ORDER):
                cell = (np.intp(gene), lowest + step)
                store(sums, cell, load_half(sums, cell) + powers * weights[step])
