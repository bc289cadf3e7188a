"""The entropy of each vector, and its information with itself."""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from metafeatures.information.splines import Splines, spline_from_powers, truncated_power
from metafeatures.simd.lanes import (
    fill,
    if_less,
    load,
    mantissa_and_exponent,
    maximum,
    minimum,
    store,
    zeros,
)
from omicport_core.compiled import inlined, kernel
from omicport_core.labelled import Floats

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


@register_jitable
def unfilled_marginals(blocks: int) -> Marginals:
    return Marginals(zeros(blocks), zeros(blocks), zeros(blocks), zeros(blocks))


@inlined
def entropy_term(probability: Any) -> Any:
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
                value = spline_from_powers(coefficients, bins, order, spline, powers, 0)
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
                joint_entropy -= entropy_term(probability)
            entropy -= entropy_term(marginal)
        store(out.low, (block,), low)
        store(out.span, (block,), span)
        store(out.entropy, (block,), entropy)
        store(out.self_information, (block,), if_less(low, high, 2.0 * entropy - joint_entropy, np.inf))
