"""The B-splines of Daub et al. (2004), written as sums of truncated powers."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from metafeatures.simd.lanes import fill, if_less, load, maximum, store
from omicport_core.compiled import inlined
from omicport_core.errors import InputError
from omicport_core.labelled import Floats, Integers
from omicport_core.parameters import whole_number

USUAL = (6, 3)  # bins and order. Kernels spell them out where it pays, so that the compiler unrolls their loops
MOST_BINS = 100
HIGHEST_ORDER = 8
# The error of MI is about 1e-14 × intervals ** degree, and must stay well inside the parity tolerance.
_WORST_CONDITION = 2e5


class Splines(NamedTuple):
    """``bins`` clamped splines on [0, 1]. Spline i is Σⱼ ``coefficients[i, j]`` (z − ``knots[j]``)₊^``degrees[j]``.

    Only j from i to i + ``order`` take part. Power 0 is the constant 1, and above order 1, power 1 is z itself.
    """

    bins: int
    order: int
    knots: Floats
    degrees: Integers
    coefficients: Floats
    centres: Floats  # z = Σᵢ centres[i] × spline i, above order 1

    def astype(self, dtype: Any) -> "Splines":
        numbers = {name: getattr(self, name).astype(dtype) for name in ("knots", "coefficients", "centres")}
        return self._replace(**numbers)


def checked_splines(bins: object = 6, order: object = 3) -> Splines:
    bins, order = whole_number(bins, "bins", 2, MOST_BINS), whole_number(order, "order", 1, HIGHEST_ORDER)
    if order >= bins:
        raise InputError(f"order ({order}) must be less than bins ({bins}). The defaults are 6 bins of order 3.")
    if (bins - order + 1) ** (order - 1) > _WORST_CONDITION:
        most = int(_WORST_CONDITION ** (1 / (order - 1))) + order - 1
        raise InputError(f"{bins} bins of order {order} lose too many digits. Use at most {most}, or a lower order.")
    return _splines(bins, order)


@cache
def _splines(bins: int, order: int) -> Splines:
    intervals = bins - order + 1
    knots, degrees = np.arange(intervals) / intervals, np.zeros(intervals, dtype=np.intp)
    # A spline is the difference of two ramps, and a ramp is the running area under a spline of the order below.
    coefficients = -np.diff(np.eye(intervals), axis=0, append=0)
    for _ in range(order - 1):
        areas = coefficients / (degrees + 1)
        ramps = np.pad(areas / (areas @ (1 - knots) ** (degrees + 1))[:, None], (1, 0))
        ramps[0, 0] = 1
        knots, degrees = np.append(0, knots), np.append(0, degrees + 1)
        coefficients = -np.diff(ramps, axis=0, append=0)
    return Splines(bins, order, knots, degrees, coefficients, np.linalg.inv(coefficients)[1])


@inlined
def truncated_power(z: Any, knot: float, degree: int) -> Any:
    if degree == 0:
        return if_less(z, knot, 0.0, 1.0)
    power = excess = maximum(z - knot, 0.0)
    for _ in range(degree - 1):
        power *= excess
    return power


@inlined
def spline_from_powers(coefficients: Floats, bins: int, order: int, spline: int, powers: Floats, first: int) -> Any:
    """One spline from the truncated powers in ``powers[first:]``. Being linear, it serves for their sums too."""
    value = fill(0.0, powers)
    for power in range(spline, min(spline + order + 1, bins)):
        value += coefficients[spline, power] * load(powers, (first + power,))
    return value


@inlined
def evaluate_splines(z: Any, splines: Splines, shape: tuple[int, int], powers: Floats, values: Floats) -> None:
    """Fill ``powers`` with the truncated powers of ``z``, and ``values`` with its splines."""
    bins, order = shape
    for power in range(bins):
        store(powers, (power,), truncated_power(z, splines.knots[power], min(power, order - 1)))
    for spline in range(bins):
        store(values, (spline,), spline_from_powers(splines.coefficients, bins, order, spline, powers, 0))
