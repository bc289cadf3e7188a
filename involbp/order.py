"""The canonical feature order: by decreasing mean, as x86-64 R computes means.

R's ``colMeans`` adds a column from top to bottom in an 80-bit accumulator, divides there, and only then rounds to a
double. Means that tie on paper are therefore ordered by that rounding. Plain sums settle every other pair, and the
near ties are redone in integer arithmetic, which is the same on every platform.
"""

import math

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from involbp.memory_layout import flattened
from omicport_core.compiled import inlined, kernel
from omicport_core.labelled import Floats, Integers

# An 80-bit number is held as significand × 2**exponent. The top bit of the 64-bit significand is set, except in zero
# and the subnormal doubles, which share the lowest exponent.
Extended = tuple[uint64, int]
_ZERO, _ONE, _TOP_BIT = uint64(0), uint64(1), uint64(1 << 63)
_EXPONENT_BIAS = 1023 + 63
_LOWEST_EXPONENT = 1 - _EXPONENT_BIAS
_EXTRA_BITS = 11  # that the significand has beyond a double's 53
_LONG_ROW = 1000
_COLUMNS_AT_ONCE = 32  # that are summed side by side, where each is contiguous


def canonical_order(values: Floats) -> Integers:
    """The columns of ``values``, from the highest mean to the lowest. Ties go to the lower index."""
    samples = len(values)
    with np.errstate(all="ignore"):  # bad values are refused later, by the sweep that makes the histograms
        sums = _column_sums(values)
        order = np.argsort(-sums)
        near_ties = _near_ties(sums[order] / samples, samples)
    if len(near_ties):
        columns = np.sort(order[near_ties])
        means = _means_as_in_r(values, columns, sums[columns])
        order[near_ties] = columns[np.argsort(-means, kind="stable")]
    return order


def _column_sums(values: Floats) -> Floats:
    """``sum`` is the quicker along long contiguous rows, and ``einsum`` in every other case."""
    if values.flags.c_contiguous and values.shape[1] >= _LONG_ROW:
        return values.sum(axis=0)
    return np.einsum("ij->j", values)


def _near_ties(sorted_means: Floats, samples: int) -> Integers:
    """The positions of the means that are so close to a neighbour that rounding may decide their order."""
    higher, lower = sorted_means[:-1], sorted_means[1:]
    # However they are added, n non-negative numbers have a relative error below n × 2**-53.
    rounding_error = higher * (samples + 4) * 2.0**-51 + 2.0**-1072
    is_close = ~(higher - lower > rounding_error)  # also true where a sum has overflowed
    return np.flatnonzero(np.append(is_close, False) | np.append(False, is_close))


def _means_as_in_r(values: Floats, columns: Integers, sums: Floats) -> Floats:
    """The means of ``columns``, or numbers that sort as those do."""
    samples = len(values)
    flat, sample_step, feature_step = flattened(values)
    if sums.max() < 2.0**50 and _all_whole(flat, sample_step, feature_step, samples, columns):
        return sums  # counts add up without rounding
    means = np.empty(len(columns))
    _extended_means(flat.view(uint64), sample_step, feature_step, samples, columns, means)
    return means


@kernel
def _all_whole(flat: Floats, sample_step: int, feature_step: int, samples: int, columns: Integers) -> bool:
    """Whether ``columns`` hold only whole numbers. Where rows are contiguous, those between them must too."""
    if feature_step == 1:
        starts, length = np.arange(samples) * sample_step, columns[-1] + 1
    else:
        starts, length = columns * feature_step, samples
    for start in starts:
        line = flat[start:]
        fractions = 0
        for i in range(length):
            fractions += line[i] != np.floor(line[i])
        if fractions:
            return False
    return True


@kernel
def _extended_means(
    bits: NDArray[uint64], sample_step: int, feature_step: int, samples: int, columns: Integers, means: Floats
) -> None:
    at_once = len(columns) if feature_step == 1 else _COLUMNS_AT_ONCE
    for first in range(0, len(columns), at_once):
        addresses = (columns[first : first + at_once] * feature_step).astype(uint64)
        terms = np.empty(len(addresses), uint64)
        significands = np.zeros(len(addresses), uint64)
        exponents = np.full(len(addresses), _LOWEST_EXPONENT)
        for sample in range(samples):
            row = bits[sample * sample_step :]
            # Fetching apart from adding lets the fetches overlap, and the additions vectorise.
            for k in range(len(terms)):
                terms[k] = row[addresses[k]]
            for k in range(len(terms)):
                significand, exponent = _widened(terms[k])
                significands[k], exponents[k] = _sum(significands[k], exponents[k], significand, exponent)
        for k in range(len(terms)):
            means[first + k] = _mean(significands[k], exponents[k], samples)


@inlined
def _widened(bits: uint64) -> Extended:
    """The magnitude of a double as an 80-bit number."""
    biased_exponent = int(np.int64(bits >> uint64(52))) & 0x7FF
    fraction = (bits << uint64(_EXTRA_BITS)) & ~_TOP_BIT
    leading_bit = _TOP_BIT if biased_exponent else _ZERO
    return leading_bit | fraction, max(biased_exponent, 1) - _EXPONENT_BIAS


@inlined
def _sum(first: uint64, first_exponent: int, second: uint64, second_exponent: int) -> Extended:
    larger = first if first_exponent >= second_exponent else second
    smaller = second if first_exponent >= second_exponent else first
    exponent = max(first_exponent, second_exponent)
    kept, rest = _shifted(smaller, abs(first_exponent - second_exponent))
    total = larger + kept
    if total < larger:  # it carried out of the top bit, so everything moves down by one
        lowest_bit = rest & _ONE  # kept, since it decides whether the rest is exactly a half
        rest = (total << uint64(63)) | (rest >> _ONE) | lowest_bit
        total = _TOP_BIT | (total >> _ONE)
        exponent += 1
    return _rounded(total, rest, exponent)


@inlined
def _mean(significand: uint64, exponent: int, samples: int) -> float:
    """Divide a sum in 80 bits, and only then round it to a double."""
    if not significand:
        return 0.0
    divisor = uint64(samples)
    quotient, remainder = significand // divisor, significand % divisor
    while quotient < _TOP_BIT:  # long division, a bit at a time
        remainder <<= _ONE
        quotient = (quotient << _ONE) | (remainder // divisor)
        remainder %= divisor
        exponent -= 1
    next_32_bits = (remainder << uint64(32)) // divisor
    quotient, exponent = _rounded(quotient, next_32_bits << uint64(32), exponent)
    return _narrowed(quotient, exponent)


@inlined
def _narrowed(significand: uint64, exponent: int) -> float:
    """The nearest double, which has 53 bits unless it is subnormal."""
    dropped = max(_EXTRA_BITS, -1074 - exponent)
    kept, rest = _shifted(significand, dropped)
    return math.ldexp(float(kept + _round_up(kept, rest)), exponent + dropped)


@inlined
def _shifted(significand: uint64, places: int) -> tuple[uint64, uint64]:
    """What stays after a shift to the right, and what falls off as a 64-bit binary fraction."""
    kept = significand >> uint64(places) if places < 64 else _ZERO
    # Beyond 64 places it is under a half, and so cannot change the rounding.
    rest = significand << uint64(64 - places) if (places > 0) & (places <= 64) else _ZERO
    return kept, rest


@inlined
def _rounded(significand: uint64, rest: uint64, exponent: int) -> Extended:
    rounded = significand + _round_up(significand, rest)
    if rounded < significand:  # it carried out of the top bit
        rounded = _TOP_BIT
        exponent += 1
    return rounded, exponent


@inlined
def _round_up(kept: uint64, rest: uint64) -> uint64:
    """1 if rounding goes up: to the nearest, and from exactly a half to the even side."""
    return uint64(rest > _TOP_BIT - (kept & _ONE))
