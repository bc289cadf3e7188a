"""The mutual information kernel, on blocks of genes laid out as block × sample × lane.

A joint table is a sum over samples of (gene's spline) × (target's spline). Two things make it cheap. The gene's side
is summed as truncated powers, which are computed once for all the targets and stay in cache. And a target's samples
are grouped by knot interval, where only ``order`` of its splines are non-zero and they add up to 1.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from metafeatures.information.lanes import (
    REGISTER,
    WIDTH,
    accumulate,
    fill,
    if_less,
    load,
    mantissa_and_exponent,
    maximum,
    minimum,
    store,
    zeros,
)
from metafeatures.information.splines import Splines, spline_from_powers, truncated_power
from omicport_core.compiled import CACHE_LINE, inlined, kernel, prefetch
from omicport_core.labelled import Floats

_FETCHED_AT_ONCE = 8 * WIDTH
TILE = 160  # samples at a time, so that one power of one block fits in the first-level cache

# log2(m) = s × P(s²) with s = (m − 1) / (m + 1). This P is within 4e-16 for √½ ≤ m < √2.
_LOG2 = tuple(
    np.polynomial.Chebyshev.interpolate(lambda u: 2 * np.arctanh(u**0.5) / u**0.5 / np.log(2), 6, (0, 0.0295))
    .convert(kind=np.polynomial.Polynomial)
    .coef[::-1]
)


class Marginals(NamedTuple):
    """What is known of each vector alone. Every field is block × lane."""

    low: Floats
    span: Floats  # 1 for a constant vector
    entropy: Floats
    self_information: Floats  # infinite for a constant vector, so that its normalised MI is exactly 0


class Targets(NamedTuple):
    """Vectors that genes are compared with, one per row, their samples grouped by tile and then by knot interval."""

    bounds: NDArray[np.uint32]  # where each group starts
    members: NDArray[np.uint8]  # each sample's position in its tile
    weights: Floats  # target × pair × sample × 2: the interval's splines but the first, two at a time
    probabilities: Floats  # target × bin
    entropy: Floats
    self_information: Floats


@inlined
def _entropy_term(probability: Any) -> Any:
    # Rounding can leave an empty cell slightly negative.
    probability = maximum(probability, 1e-300)
    mantissa, exponent = mantissa_and_exponent(probability)
    s = (mantissa - 1.0) / (mantissa + 1.0)
    series = fill(_LOG2[0])
    for coefficient in _LOG2[1:]:
        series = series * (s * s) + coefficient
    return probability * (s * series + exponent)


@kernel
def describe(blocks: Floats, splines: Splines, out: Marginals, weights: Floats, first: int, last: int) -> None:
    """Fill ``out`` for a range of blocks. ``weights`` receives each sample's splines, if it has room for them."""
    bins, order, knots, degrees, coefficients, _ = splines
    samples = blocks.shape[1]
    powers, values, table = zeros(bins), zeros(bins), zeros(bins * order)
    for block in range(first, last):
        low = high = load(blocks, (block, 0))
        for sample in range(samples):
            low, high = minimum(low, load(blocks, (block, sample))), maximum(high, load(blocks, (block, sample)))
        span = if_less(low, high, high - low, 1.0)

        table[:] = 0  # the band of the vector's joint table with itself, on and below the diagonal
        for sample in range(samples):
            z = (load(blocks, (block, sample)) - low) / span
            for power in range(bins):
                store(powers, (power,), truncated_power(z, knots[power], degrees[power]))
            for spline in range(bins):
                value = spline_from_powers(coefficients, order, spline, powers, 0)
                store(values, (spline,), value)
                if len(weights):
                    store(weights, (block, sample, spline), value)
                for lag in range(min(order, spline + 1)):
                    cell = spline * order + lag
                    store(table, (cell,), load(table, (cell,)) + value * load(values, (spline - lag,)))

        entropy = joint_entropy = fill(0.0)
        for spline in range(bins):
            marginal = fill(0.0)
            for other in range(max(spline - order + 1, 0), min(spline + order, bins)):
                probability = load(table, (max(spline, other) * order + abs(spline - other),)) / samples
                marginal += probability
                joint_entropy -= _entropy_term(probability)
            entropy -= _entropy_term(marginal)
        store(out.low, (block,), low)
        store(out.span, (block,), span)
        store(out.entropy, (block,), entropy)
        store(out.self_information, (block,), if_less(low, high, 2.0 * entropy - joint_entropy, np.inf))


@kernel
def group_samples(vectors: Floats, marginals: Marginals, weights: Floats, splines: Splines) -> Targets:
    """Arrange described vectors for :func:`information`."""
    count, samples = vectors.shape
    bins, order = splines.bins, splines.order
    intervals = bins - order + 1
    groups = -(-samples // TILE) * intervals
    out = Targets(
        np.zeros((count, groups + 1), np.uint32),
        np.empty((count, samples), np.uint8),
        np.zeros((count, max(order // 2, 1), samples, 2)),
        np.zeros((count, bins)),
        marginals.entropy.ravel(),
        marginals.self_information.ravel(),
    )
    interval_of = np.empty(samples, np.intp)
    for target in range(count):
        block, lane = divmod(target, WIDTH)
        bounds = out.bounds[target]
        for sample in range(samples):
            z = (vectors[target, sample] - marginals.low[block, lane]) / marginals.span[block, lane]
            interval = 0
            for knot in range(order, bins):
                interval += z >= splines.knots[knot]
            interval_of[sample] = interval
            bounds[sample // TILE * intervals + interval] += 1
        for group in range(groups):
            bounds[group + 1] += bounds[group]
        for sample in range(samples - 1, -1, -1):
            interval = interval_of[sample]
            bounds[sample // TILE * intervals + interval] -= 1
            place = bounds[sample // TILE * intervals + interval]
            out.members[target, place] = sample % TILE
            for step in range(order):
                weight = weights[block, sample, interval + step, lane] / samples
                out.probabilities[target, interval + step] += weight
                if step:
                    out.weights[target, (step - 1) // 2, place, (step - 1) % 2] = weight
    return out


@kernel
def information(
    blocks: Floats, genes: Marginals, targets: Targets, splines: Splines, mi: Floats, first: int, last: int
) -> None:
    """Fill ``mi`` (target × block × lane) with signed MI over the larger self-information, for a range of blocks."""
    count, bins = targets.probabilities.shape
    # One block's sums leave 512-bit units waiting for their own results. Two take more cache, which few targets do
    # not repay. Each gene's arithmetic is the same either way.
    abreast = 2 if REGISTER == 8 and count >= 4 else 1
    scaled, strip = zeros(abreast * TILE), zeros(abreast * TILE)
    sums = zeros(count * abreast * (bins + 2) * bins)  # target × block × its spline (and two spare) × gene's power
    for start in range(first, last, abreast):
        _sum_products(blocks, start, abreast, genes, targets, splines, scaled, strip, sums)
        for target in range(count):
            for block in range(start, min(start + abreast, last)):
                table = (target * abreast + block - start) * (bins + 2) * bins
                bits, covariance = _from_sums(sums, table, targets.probabilities, target, splines)
                bits += load(genes.entropy, (block,)) + targets.entropy[target]
                ceiling = maximum(load(genes.self_information, (block,)), targets.self_information[target])
                size = maximum(bits, 0.0) / ceiling
                store(mi, (target, block), if_less(covariance, 0.0, 0.0 - size, size))


@inlined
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
        store(sums, (cell,), fill(0.0))
    for tile, start in enumerate(range(0, samples, TILE)):
        size = min(TILE, samples - start)
        for side in range(abreast):
            block = min(first + side, len(blocks) - 1)
            low, span = load(genes.low, (block,)), load(genes.span, (block,))
            for sample in range(size):
                store(scaled, (side * size + sample,), (load(blocks, (block, start + sample)) - low) / span)
        upcoming, fetched = (first * samples + start + size) * WIDTH, 0
        for power in range(1, bins):
            knot, degree = splines.knots[power], splines.degrees[power]
            for row in range(abreast * size):
                store(strip, (row,), truncated_power(load(scaled, (row,)), knot, degree))
            for target in range(len(members)):
                for pair in range(weights.shape[1]):
                    for interval in range(intervals):
                        if abreast == 1 and fetched < TILE * WIDTH:  # the next tile arrives meanwhile, bit by bit
                            for offset in range(0, _FETCHED_AT_ONCE, CACHE_LINE):
                                prefetch(blocks, upcoming + fetched + offset)
                            fetched += _FETCHED_AT_ONCE
                        group = tile * intervals + interval
                        left = right = (fill(0.0), fill(0.0), fill(0.0))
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
def _add_group(sums: Floats, cell: int, bins: int, pair: int, group: tuple[Any, Any, Any], share: float) -> None:
    plain, second, third = group
    _add(sums, cell, plain * (share if pair == 0 else 0.0) - second - third)  # the first spline is 1 less the others
    _add(sums, cell + (2 * pair + 1) * bins, second)
    _add(sums, cell + (2 * pair + 2) * bins, third)


@inlined
def _add(sums: Floats, cell: int, value: Any) -> None:
    store(sums, (cell,), load(sums, (cell,)) + value)


@inlined
def _from_sums(sums: Floats, table: int, probabilities: Floats, target: int, splines: Splines) -> tuple[Any, Any]:
    """Minus the joint entropy, and the covariance. The target's sums become its joint table."""
    bins, order, _, _, coefficients, centres = splines
    mean = 0.0
    for column in range(bins):
        mean += centres[column] * probabilities[target, column]
    covariance = bits = fill(0.0)
    for column in range(bins):
        first = table + column * bins
        store(sums, (first,), fill(probabilities[target, column]))
        covariance += load(sums, (first + 1,)) * (centres[column] - mean)
        for spline in range(bins):
            store(sums, (first + spline,), spline_from_powers(coefficients, order, spline, sums, first))
    for cell in range(table, table + bins * bins):
        bits += _entropy_term(load(sums, (cell,)))
    return bits, covariance
