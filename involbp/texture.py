"""Ordinal local binary patterns and their histograms, in one sweep that also checks the values.

Comparing two average ranks is the same as comparing the two values, so nothing is sorted. The comparisons vectorise
along whichever axis is contiguous: over one sample's features, or over one feature's samples.
"""

import numpy as np
from numba.np.unsafe.ndarray import to_fixed_tuple
from numpy import uint8, uint32, uint64
from numpy.typing import NDArray

from involbp.inputs import Abundances
from involbp.layout import flattened
from omicport_core.compiled import CACHE_LINE, inlined, kernel, prefetch
from omicport_core.labelled import Floats, Integers

Codes = NDArray[uint8]
Counts = NDArray[uint32]
Offsets = tuple[int, ...]  # a tuple, so that the kernels are compiled for its length

_REACH = 4  # of the farthest neighbour that any setting has
_WINDOW = 2 * _REACH + 1
_ADJACENT = tuple(range(_WINDOW))
_FEWEST_SAMPLES = 16  # to vectorise over
_MOST_SAMPLES = 1024  # to stay in cache
_TALLIED = 240  # codes between emptyings of the one-byte tallies
_LARGEST = np.finfo(float).max
_NO_CODES = np.empty((0, 0), uint8)


def neighbor_offsets(neighbors: int) -> Offsets:
    """Where each bit of a code looks, from the lowest bit up."""
    return tuple(offset for offset in range(-neighbors // 2, neighbors // 2 + 1) if offset)


def code_histograms(
    abundances: Abundances, order: Integers, neighbors: int, codes: Codes = _NO_CODES, *, others_checked: bool = False
) -> Floats:
    """Each sample's share of every code on the circle of columns ``order``. Fills ``codes`` too, if given."""
    samples, features = abundances.values.shape
    if len(order) < features and not others_checked:  # R refuses bad values in the columns that it ignores, too
        check_values(abundances)
    flat, sample_step, feature_step = flattened(abundances.values)
    # Each position's address within a sample, with the neighbours that wrap around added at both ends.
    circle = order.take(np.arange(-_REACH, len(order) + _REACH), mode="wrap") * feature_step
    counts, offsets = np.zeros((samples, max(2**neighbors + 1, 16)), uint32), neighbor_offsets(neighbors)
    if sample_step == 1 and samples >= _FEWEST_SAMPLES:
        _sweep_features(flat, circle, offsets, counts, codes)
    else:
        _sweep_samples(flat, sample_step, circle, offsets, counts, codes)
    counts = counts[:, : 2**neighbors]
    if counts.sum() < samples * len(order):
        abundances.refuse_values()
    return counts / len(order)


def check_values(abundances: Abundances) -> None:
    """For the columns that no sweep reads."""
    if not (abundances.values.min() >= 0 and abundances.values.max() < np.inf):
        abundances.refuse_values()


@kernel
def _sweep_samples(flat: Floats, step: int, circle: Integers, offsets: Offsets, counts: Counts, codes: Codes) -> None:
    """A sample at a time: copy a run of its values in the frozen order, code them and count."""
    positions, addresses = len(circle) - 2 * _REACH, circle.astype(uint64)
    run, run_codes = np.empty(_TALLIED + 2 * _REACH), np.empty(_TALLIED, np.int64)
    for sample in range(len(counts)):
        values = flat[sample * step :]
        for first in range(0, positions, _TALLIED):
            length = min(_TALLIED, positions - first)
            for i in range(length + 2 * _REACH):
                run[i] = values[addresses[uint64(first + i)]]
            for i in range(0, length, CACHE_LINE):
                prefetch(values, step + first + i)  # the next sample, whose values are read out of order
            if len(offsets) <= 4 and not codes.size:
                low, high = 0, 0
                for i in range(length):
                    code = _code(run, _ADJACENT, i, offsets)
                    low, high = low + _tally(code, 0), high + _tally(code, 1)
                _add_tallies(low, high, counts, sample)
                continue
            for i in range(length):
                run_codes[i] = _code(run, _ADJACENT, i, offsets)
            for i in range(length):
                counts[sample, uint64(run_codes[i])] += 1
            for i in range(length if codes.size else 0):
                codes[sample, first + i] = run_codes[i]


@kernel
def _sweep_features(flat: Floats, circle: Integers, offsets: Offsets, counts: Counts, codes: Codes) -> None:
    """A position at a time, for a run of samples, straight from the matrix."""
    positions, run_codes = len(circle) - 2 * _REACH, np.empty(_MOST_SAMPLES, np.int64)
    for first in range(0, len(counts), _MOST_SAMPLES):
        values, length = flat[first:], min(_MOST_SAMPLES, len(counts) - first)
        low, high = np.zeros(length, np.int64), np.zeros(length, np.int64)
        for position in range(positions):
            upcoming = circle[min(position + _WINDOW, len(circle) - 1)]
            for i in range(0, min(length, 16 * CACHE_LINE), CACHE_LINE):  # the processor follows on by itself
                prefetch(values, upcoming + i)
            # A tuple stays in registers. Read from the array, the loops would not vectorise.
            window: Offsets = to_fixed_tuple(circle[position:], _WINDOW)  # type: ignore[call-arg]
            if len(offsets) <= 4 and not codes.size:
                for i in range(length):
                    code = _code(values, window, i, offsets)
                    low[i] += _tally(code, 0)
                    high[i] += _tally(code, 1)
                if (positions - 1 - position) % _TALLIED == 0:
                    for i in range(length):
                        _add_tallies(low[i], high[i], counts, first + i)
                        low[i], high[i] = 0, 0
                continue
            for i in range(length):
                run_codes[i] = _code(values, window, i, offsets)
            for i in range(length):
                counts[uint64(first + i), uint64(run_codes[i])] += 1
            for i in range(length if codes.size else 0):
                codes[first + i, position] = run_codes[i]


@inlined
def _code(values: Floats, window: Offsets, i: int, offsets: Offsets) -> int:
    """The code of the i-th value of a run. One that is not an abundance gets a code beyond the last.

    The middle of ``window`` is the address of the run, and those of its neighbours are on either side.
    """
    value, code, half = values[uint64(window[_REACH] + i)], 0, len(offsets) // 2
    for bit in range(len(offsets)):
        offset = bit - half + (bit >= half)  # offsets[bit], as a constant
        code += 1 << bit if value >= values[uint64(window[_REACH + offset] + i)] else 0
    return code if (value >= 0) & (value <= _LARGEST) else 1 << len(offsets)


@inlined
def _tally(code: int, word: int) -> int:
    """Up to 16 codes are counted in the bytes of two words. Unlike indexing a table of counts, that vectorises."""
    return int(code >> 3 == word) << (8 * code & 63)


@inlined
def _add_tallies(low: int, high: int, counts: Counts, sample: int) -> None:
    for code in range(8):
        counts[sample, code] += low >> 8 * code & 255
        counts[sample, code + 8] += high >> 8 * code & 255
