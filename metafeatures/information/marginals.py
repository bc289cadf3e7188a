"""The entropy of each vector, and its information with itself."""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from metafeatures.information.splines import Splines, evaluate_splines
from metafeatures.simd.lanes import (
    by_precision,
    fill,
    if_less,
    load,
    maximum,
    minimum,
    store,
    zeros,
)
from metafeatures.simd.logarithm import log2
from omicport_core.compiled import inlined, kernel
from omicport_core.labelled import Floats


class Marginals(NamedTuple):
    """What is known of each vector alone. Every field is block × lane."""

    low: Floats
    span: Floats  # 1 for a constant vector
    entropy: Floats
    self_information: Floats  # infinite for a constant vector, so that its normalised MI is exactly 0


@register_jitable
def unfilled_marginals(blocks: int, dtype: Any = np.float64) -> Marginals:
    return Marginals(zeros(blocks, dtype), zeros(blocks, dtype), zeros(blocks, dtype), zeros(blocks, dtype))


@inlined
def entropy_term(probability: Any) -> Any:
    # Rounding can leave an empty cell slightly negative.
    probability = maximum(probability, by_precision(probability, 1e-300, 1e-30))
    return probability * log2(probability)


@kernel
def describe(blocks: Floats, splines: Splines, out: Marginals, weights: Floats, first: int, last: int) -> None:
    """Fill ``out`` for a range of blocks. ``weights`` receives each sample's splines, if it has room for them."""
    bins, order = splines.bins, splines.order
    samples = blocks.shape[1]
    powers, values, band = zeros(bins, blocks.dtype), zeros(bins, blocks.dtype), zeros(bins * order, blocks.dtype)
    for block in range(first, last):
        low = high = load(blocks, (block, 0))
        for sample in range(samples):
            low, high = minimum(low, load(blocks, (block, sample))), maximum(high, load(blocks, (block, sample)))
        span = if_less(low, high, high - low, 1.0)

        band[:] = 0
        for sample in range(samples):
            evaluate_splines((load(blocks, (block, sample)) - low) / span, splines, (bins, order), powers, values)
            add_to_band(values, 1.0, (bins, order), band)
            if len(weights):
                for spline in range(bins):
                    store(weights, (block, sample, spline), load(values, (spline,)))
        describe_from_band(band, samples, low, high, (bins, order), out, block)


@inlined
def add_to_band(values: Floats, count: Any, shape: tuple[int, int], band: Floats) -> None:
    """Add ``count`` samples with these splines to the band of a vector's joint table with itself.

    The band holds the cells on and below the diagonal, as spline × lag.
    """
    bins, order = shape
    for spline in range(bins):
        value = load(values, (spline,)) * count
        for lag in range(min(order, spline + 1)):
            cell = spline * order + lag
            store(band, (cell,), load(band, (cell,)) + value * load(values, (spline - lag,)))


@inlined
def describe_from_band(
    band: Floats, samples: int, low: Any, high: Any, shape: tuple[int, int], out: Marginals, block: int
) -> None:
    """Fill one block of ``out``, from the band summed over all the samples."""
    bins, order = shape
    entropy = joint_entropy = fill(0.0, band)
    for spline in range(bins):
        marginal = fill(0.0, band)
        for other in range(max(spline - order + 1, 0), min(spline + order, bins)):
            probability = load(band, (max(spline, other) * order + abs(spline - other),)) / samples
            marginal += probability
            joint_entropy -= entropy_term(probability)
        entropy -= entropy_term(marginal)
    store(out.low, (block,), low)
    store(out.span, (block,), if_less(low, high, high - low, 1.0))
    store(out.entropy, (block,), entropy)
    store(out.self_information, (block,), if_less(low, high, 2.0 * entropy - joint_entropy, np.inf))
