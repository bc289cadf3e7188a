"""The canonical feature order: by decreasing mean, as x86-64 R computes means.

R's ``colMeans`` adds a column from top to bottom in an 80-bit accumulator, divides there, and only then rounds to a
double. Means that tie on paper are therefore ordered by that rounding. Plain sums settle every other pair, and the
near ties are redone in integer arithmetic, which is the same on every platform.
"""

import math

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from involbp.layout import flattened
from omicport_core.compiled import inlined, kernel
from omicport_core.labelled import Floats, Integers

# An 80-bit number is held as significand × 2**exponent, with the top bit of the 64-bit significand set.
_ZERO, _ONE, _TOP = uint64(0), uint64(1), uint64(1 << 63)
_EXPONENT_OF_ZERO = -(1 << 20)
_COLUMNS_AT_ONCE = 16  # independent sums keep the processor busy


def canonical_order(values: Floats) -> Integers:
    """The columns of ``values``, from the highest mean to the lowest. Ties go to the lower index."""
    samples = len(values)
    with np.errstate(all="ignore"):
        sums = np.einsum("ij->j", values)
        order = np.argsort(-sums)
        ranked = sums[order] / samples
        # However they are added, n non-negative numbers have a relative error below n × 2**-53.
        apart = ranked[:-1] - ranked[1:] > ranked[:-1] * (samples + 4) * 2.0**-51 + 2.0**-1072
    near = np.flatnonzero(np.append(~apart, False) | np.append(False, ~apart))
    if len(near):
        columns = np.sort(order[near])
        flat, sample_step, feature_step = flattened(values)
        # Counts add up without rounding.
        if ranked[0] < 2.0**50 / samples and _all_whole(flat, sample_step, feature_step, samples, columns):
            keys = sums[columns]
        else:
            keys = np.empty(len(columns))
            _extended_means(flat.view(uint64), sample_step, feature_step, samples, columns, keys)
        order[near] = columns[np.argsort(-keys, kind="stable")]
    return order


@kernel
def _all_whole(flat: Floats, sample_step: int, feature_step: int, samples: int, columns: Integers) -> bool:
    if feature_step == 1:
        starts, length = np.arange(samples) * sample_step, columns[-1] + 1
    else:
        starts, length = columns * feature_step, samples
    for start in starts:
        line, fractions = flat[start:], 0
        for i in range(length):
            fractions += line[i] != np.floor(line[i])
        if fractions:
            return False
    return True


@kernel
def _extended_means(
    bits: NDArray[uint64], sample_step: int, feature_step: int, samples: int, columns: Integers, means: Floats
) -> None:
    significands, exponents = np.zeros(len(columns), uint64), np.full(len(columns), _EXPONENT_OF_ZERO)
    at_once = len(columns) if feature_step == 1 else _COLUMNS_AT_ONCE
    for first in range(0, len(columns), at_once):
        for sample in range(samples):
            for k in range(uint64(first), uint64(min(first + at_once, len(columns)))):
                magnitude = bits[uint64(sample * sample_step + columns[k] * feature_step)] & ~_TOP
                if magnitude:
                    significand, exponent = _widened(magnitude)
                    significands[k], exponents[k] = _sum(significands[k], exponents[k], significand, exponent)
    means[:] = 0
    for k in range(len(columns)):
        if significands[k]:
            significand, exponent = _quotient(significands[k], exponents[k], uint64(samples))
            means[k] = _narrowed(significand, exponent)


@inlined
def _widened(bits: uint64) -> tuple[uint64, int]:
    """A positive double as an 80-bit number."""
    biased, significand = int(np.int64(bits >> uint64(52))), bits << uint64(11)
    if biased:
        return significand | _TOP, biased - 1086
    exponent = -1085
    while significand < _TOP:  # a subnormal
        significand, exponent = significand << _ONE, exponent - 1
    return significand, exponent


@inlined
def _narrowed(significand: uint64, exponent: int) -> float:
    """The nearest double, which has 53 bits unless it is subnormal."""
    dropped = max(11, -1074 - exponent)
    kept, rest = _shifted(significand, dropped)
    return math.ldexp(float(kept + _round_up(kept, rest)), exponent + dropped)


@inlined
def _sum(larger: uint64, exponent: int, smaller: uint64, smaller_exponent: int) -> tuple[uint64, int]:
    if smaller_exponent > exponent:
        larger, exponent, smaller, smaller_exponent = smaller, smaller_exponent, larger, exponent
    kept, rest = _shifted(smaller, exponent - smaller_exponent)
    total = larger + kept
    if total < larger:  # carried out of the top bit
        rest = total << uint64(63) | rest >> _ONE | rest & _ONE
        total, exponent = _TOP | total >> _ONE, exponent + 1
    return _rounded(total, rest, exponent)


@inlined
def _quotient(significand: uint64, exponent: int, divisor: uint64) -> tuple[uint64, int]:
    quotient, remainder = significand // divisor, significand % divisor
    while quotient < _TOP:  # long division
        remainder <<= _ONE
        quotient, remainder, exponent = quotient << _ONE | remainder // divisor, remainder % divisor, exponent - 1
    return _rounded(quotient, (remainder << uint64(32)) // divisor << uint64(32), exponent)


@inlined
def _shifted(significand: uint64, places: int) -> tuple[uint64, uint64]:
    """What stays after a shift to the right, and what falls off as a 64-bit binary fraction."""
    if places == 0:
        return significand, _ZERO
    if places < 64:
        return significand >> uint64(places), significand << uint64(64 - places)
    return _ZERO, significand if places == 64 else _ZERO  # under a half, and so it cannot change the rounding


@inlined
def _rounded(significand: uint64, rest: uint64, exponent: int) -> tuple[uint64, int]:
    significand += _round_up(significand, rest)
    return (significand, exponent) if significand else (_TOP, exponent + 1)


@inlined
def _round_up(kept: uint64, rest: uint64) -> uint64:
    """To the nearest, and a half to the even side."""
    return uint64(rest > _TOP - (kept & _ONE))
