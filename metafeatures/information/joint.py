"""The mutual information kernel, on blocks of genes laid out as block × sample × lane.

A joint table is a sum over samples of (gene's spline) × (target's spline). Two things make it cheap. The gene's side
is summed as truncated powers, which are computed once for all the targets and stay in cache. And a target's samples
are grouped by knot interval, where only ``order`` of its splines are non-zero and they add up to 1.
"""

from functools import partial
from typing import Any

import numpy as np

from metafeatures.information.marginals import Marginals, describe, entropy_term, unfilled_marginals
from metafeatures.information.splines import USUAL, Splines, spline_from_powers, truncated_power
from metafeatures.information.targets import TILE, Targets, as_targets
from metafeatures.simd.blocks import Blocks
from metafeatures.simd.lanes import (
    REGISTER,
    accumulate,
    by_precision,
    fill,
    if_less,
    load,
    maximum,
    store,
    width_of,
    zeros,
)
from omicport_core.compiled import inlined, kernel, prefetch, unmanaged
from omicport_core.labelled import Floats
from omicport_core.threads import map_ranges

_FETCHED_AT_ONCE = 8  # samples of a block


class BlockSums:
    """The sums over samples that MI needs, for dense genes."""

    most_targets = 2**31  # in one sweep

    def __init__(self, genes: Blocks, splines: Splines, threads: int) -> None:
        dtype = genes.values.dtype
        self.genes, self.splines = genes, splines.astype(dtype)
        self.marginals = unfilled_marginals(len(genes.values), dtype)
        fill_range = partial(describe, genes.values, self.splines, self.marginals, np.empty((0, 0, 0, 0), dtype))
        map_ranges(fill_range, len(genes.values), 12 * splines.bins * genes.samples, threads)

    def arrange(self, vectors: Floats) -> Targets:
        return as_targets(vectors, self.splines)

    def sweep(self, targets: Targets, mi: Floats, threads: int) -> None:
        """Fill ``mi``, which is target × block × lane."""
        fill_range = partial(information, self.genes.values, self.marginals, targets, self.splines, mi)
        cost = 2 * self.splines.bins * self.genes.samples * (len(mi) + 2)
        map_ranges(fill_range, len(self.genes.values), cost, threads)


@kernel
def information(
    blocks: Floats, genes: Marginals, targets: Targets, splines: Splines, mi: Floats, first: int, last: int
) -> None:
    """Fill ``mi`` (target × block × lane) with signed MI over the larger self-information, for a range of blocks."""
    count, bins = targets.probabilities.shape
    # One block's sums leave 512-bit units waiting for their own results. Two take more cache, which few targets do
    # not repay. Each gene's arithmetic is the same either way.
    abreast = 2 if REGISTER == 8 and count >= 4 else 1
    scaled, strip = zeros(abreast * TILE, blocks.dtype), zeros(abreast * TILE, blocks.dtype)
    # target × block × its spline (and two spare) × gene's power
    sums = zeros(count * abreast * (bins + 2) * bins, blocks.dtype)
    for start in range(first, last, abreast):
        _sum_products(blocks, start, abreast, genes, targets, splines, scaled, strip, sums)
        _store_information(sums, start, abreast, last, genes, targets, splines, mi)


@unmanaged
def _store_information(
    sums: Floats, first: int, abreast: int, last: int, genes: Marginals, targets: Targets, splines: Splines, mi: Floats
) -> None:
    count, bins = targets.probabilities.shape
    for target in range(count):
        for block in range(first, min(first + abreast, last)):
            table = (target * abreast + block - first) * (bins + 2) * bins
            store(mi, (target, block), signed_information(sums, table, genes, block, targets, target, splines))


@inlined
def signed_information(
    sums: Floats, table: int, genes: Marginals, block: int, targets: Any, target: int, splines: Splines
) -> Any:
    """The MI of a block of genes with a target, from ``sums[table:]``, which is the target's spline × the gene's power.

    ``targets`` has the ``probabilities``, ``entropy`` and ``self_information`` of :class:`Targets`.
    """
    shape = (splines.bins, splines.order)
    if shape == USUAL:
        bits, covariance = _from_sums(sums, table, targets.probabilities, target, splines, USUAL)
    else:
        bits, covariance = _from_sums(sums, table, targets.probabilities, target, splines, shape)
    bits += load(genes.entropy, (block,)) + targets.entropy[target]
    ceiling = maximum(load(genes.self_information, (block,)), targets.self_information[target])
    size = maximum(bits, 0.0) / ceiling
    # Tied values often have a covariance of exactly 0, which is not negative, however its sum was rounded.
    rounding = by_precision(covariance, 2e-15, 3e-7)
    return if_less(covariance + rounding, 0.0, 0.0 - size, size)


@unmanaged
def _sum_products(
    blocks: Floats,
    first: int,
    abreast: int,
    genes: Marginals,
    targets: Targets,
    splines: Splines,
    scaled: Floats,
    strip: Floats,
    sums: Floats,
) -> None:
    """Fill ``sums``: for each target, the mean of (its spline) × (the gene's power), spline by spline."""
    bins, samples, intervals = splines.bins, blocks.shape[1], splines.bins - splines.order + 1
    bounds, members, weights = targets.bounds, targets.members, targets.weights
    for cell in range(len(sums)):
        store(sums, (cell,), fill(0.0, sums))
    for tile, start in enumerate(range(0, samples, TILE)):
        size = min(TILE, samples - start)
        for side in range(abreast):
            block = min(first + side, len(blocks) - 1)
            low, span = load(genes.low, (block,)), load(genes.span, (block,))
            for sample in range(size):
                store(scaled, (side * size + sample,), (load(blocks, (block, start + sample)) - low) / span)
        upcoming, fetched = first * samples + start + size, 0
        for power in range(1, bins):
            knot, degree = splines.knots[power], splines.degrees[power]
            for row in range(abreast * size):
                store(strip, (row,), truncated_power(load(scaled, (row,)), knot, degree))
            for target in range(len(members)):
                for pair in range(weights.shape[1]):
                    for interval in range(intervals):
                        if abreast == 1 and fetched < TILE:  # the next tile arrives meanwhile, bit by bit
                            _fetch(blocks, upcoming + fetched)
                            fetched += _FETCHED_AT_ONCE
                        group = tile * intervals + interval
                        left = right = (fill(0.0, sums), fill(0.0, sums), fill(0.0, sums))
                        for place in range(bounds[target, group], bounds[target, group + 1]):
                            a, b = weights[target, pair, place, 0], weights[target, pair, place, 1]
                            left = accumulate(left, load(strip, (members[target, place],)), a, b)
                            if abreast == 2:
                                right = accumulate(right, load(strip, (size + members[target, place],)), a, b)
                        cell = (target * abreast * (bins + 2) + interval) * bins + power
                        _add_group(sums, cell, bins, pair, left, 1 / samples)
                        if abreast == 2:
                            _add_group(sums, cell + (bins + 2) * bins, bins, pair, right, 1 / samples)


@inlined
def _fetch(blocks: Floats, first_sample: int) -> None:
    width = width_of(blocks)
    for line in range(2 * _FETCHED_AT_ONCE):  # a sample's lanes take two cache lines
        prefetch(blocks, first_sample * width + line * width // 2)


@inlined
def _add_group(sums: Floats, cell: int, bins: int, pair: int, group: tuple[Any, Any, Any], share: float) -> None:
    plain, second, third = group
    _add(sums, cell, plain * (share if pair == 0 else 0.0) - second - third)  # the first spline is 1 less the others
    _add(sums, cell + (2 * pair + 1) * bins, second)
    _add(sums, cell + (2 * pair + 2) * bins, third)


@inlined
def _add(sums: Floats, cell: int, value: Any) -> None:
    store(sums, (cell,), load(sums, (cell,)) + value)


@inlined
def _from_sums(
    sums: Floats, table: int, probabilities: Floats, target: int, splines: Splines, shape: tuple[int, int]
) -> tuple[Any, Any]:
    """Minus the joint entropy, and the covariance. The target's sums become its joint table."""
    (bins, order), coefficients, centres = shape, splines.coefficients, splines.centres
    mean = 0.0
    for column in range(bins):
        mean += centres[column] * probabilities[target, column]
    covariance = bits = fill(0.0, sums)
    for column in range(bins):
        first = table + column * bins
        store(sums, (first,), fill(probabilities[target, column], sums))
        covariance += load(sums, (first + 1,)) * (centres[column] - mean)
        for spline in range(bins):
            store(sums, (first + spline,), spline_from_powers(coefficients, bins, order, spline, sums, first))
    for cell in range(table, table + bins * bins):
        bits += entropy_term(load(sums, (cell,)))
    return bits, covariance
