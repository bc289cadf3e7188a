"""Ordinal local binary patterns and their histograms, in one sweep that also checks the values.

Comparing two average ranks is the same as comparing the two values, so nothing is sorted. The comparisons vectorise
along whichever axis is contiguous: over one sample's features, or over one feature's samples.
"""

import numpy as np
from numba.np.unsafe.ndarray import to_fixed_tuple
from numpy import uint8, uint32, uint64
from numpy.typing import NDArray

from involbp.inputs import Abundances
from involbp.memory_layout import flattened
from omicport_core.compiled import CACHE_LINE, inlined, kernel, prefetch
from omicport_core.labelled import Floats, Integers

Addresses = NDArray[np.unsignedinteger]
Codes = NDArray[uint8]
Counts = NDArray[uint32]
Offsets = tuple[int, ...]  # a tuple, so that the kernels are compiled for its length

_REACH = 4  # how far the farthest neighbour is, in any setting
_WINDOW = 2 * _REACH + 1
_ADJACENT = tuple(range(_WINDOW))  # the window of values that lie side by side
_FEWEST_SAMPLES = 16  # that are worth vectorising over
_MOST_SAMPLES = 1024  # whose window and tallies stay in cache
# Values are coded in short runs, and each run first asks for a run of later values. Memory then delivers those while
# the processor works. Asking for a whole row at once stalls it, and takes twice as long.
_RUN = 192
_MOST_TALLIED_NEIGHBORS = 4  # whose 16 codes fit the bytes of two words
_LARGEST_TALLY = 255
_LOW_HALVES = 0x0F0F0F0F0F0F0F0F  # of each byte
_LARGEST_VALUE = np.finfo(float).max
_NO_CODES = np.empty((0, 0), uint8)


def neighbor_offsets(neighbors: int) -> Offsets:
    """Where each bit of a code looks, from the lowest bit up."""
    reach = neighbors // 2
    return (*range(-reach, 0), *range(1, reach + 1))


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
    offsets = neighbor_offsets(neighbors)
    n_codes = 2**neighbors
    # Bad values get one code more, and the tallies always fill 16 columns.
    counts = np.zeros((samples, max(n_codes + 1, 16)), uint32)
    if sample_step == 1 and samples >= _FEWEST_SAMPLES:
        _sweep_features(flat, circle, offsets, counts, codes)
    else:
        # Short addresses leave more of the cache to the values. Unsigned ones spare numba's check for a negative index.
        addresses = circle.astype(uint32) if flat.size < 2**32 else circle.astype(uint64)
        _sweep_samples(flat, sample_step, addresses, offsets, counts, codes)
    counts = counts[:, :n_codes]
    if counts.sum() < samples * len(order):
        abundances.refuse_values()
    return counts / len(order)


def check_values(abundances: Abundances) -> None:
    """Refuse negative, infinite and missing values, where no sweep will read them."""
    if not (abundances.values.min() >= 0 and abundances.values.max() < np.inf):
        abundances.refuse_values()


@kernel
def _sweep_samples(flat: Floats, step: int, circle: Addresses, offsets: Offsets, counts: Counts, codes: Codes) -> None:
    """A sample at a time: copy a run of its values in the frozen order, code them and count."""
    positions = len(circle) - 2 * _REACH
    run = np.empty(_RUN + 2 * _REACH)
    run_codes = np.empty(_RUN, np.int64)
    for sample in range(len(counts)):
        values = flat[sample * step :]
        for first in range(0, positions, _RUN):
            length = min(_RUN, positions - first)
            for i in range(length + 2 * _REACH):
                run[i] = values[circle[uint64(first + i)]]
            _prefetch_run(values, step + first, length)  # of the next sample
            if _can_tally(offsets, codes):
                even, odd = 0, 0
                for i in range(length):
                    to_even, to_odd = _tally(_code(run, _ADJACENT, i, offsets))
                    even += to_even
                    odd += to_odd
                _add_tallies(even, odd, counts, sample)
                continue
            for i in range(length):
                run_codes[i] = _code(run, _ADJACENT, i, offsets)
            for i in range(length):
                counts[sample, uint64(run_codes[i])] += 1
            if codes.size:
                for i in range(length):
                    codes[sample, first + i] = run_codes[i]


@kernel
def _sweep_features(flat: Floats, circle: Integers, offsets: Offsets, counts: Counts, codes: Codes) -> None:
    """A position at a time, for runs of samples, straight from the matrix."""
    positions = len(circle) - 2 * _REACH
    even, odd = np.zeros(len(counts), np.int64), np.zeros(len(counts), np.int64)
    run_codes = np.empty(_RUN, np.int64)
    for block_start in range(0, len(counts), _MOST_SAMPLES):
        block_end = min(block_start + _MOST_SAMPLES, len(counts))
        for position in range(positions):
            # A tuple stays in registers. Read from the array, the loops would not vectorise.
            window: Offsets = to_fixed_tuple(circle[position:], _WINDOW)  # type: ignore[call-arg]
            upcoming = circle[min(position + _WINDOW, len(circle) - 1)]
            for first in range(block_start, block_end, _RUN):
                length = min(_RUN, block_end - first)
                _prefetch_run(flat, upcoming + first, length)
                if _can_tally(offsets, codes):
                    for sample in range(first, first + length):
                        to_even, to_odd = _tally(_code(flat, window, sample, offsets))
                        even[uint64(sample)] += to_even
                        odd[uint64(sample)] += to_odd
                    continue
                for i in range(length):
                    run_codes[i] = _code(flat, window, first + i, offsets)
                for i in range(length):
                    counts[uint64(first + i), uint64(run_codes[i])] += 1
                if codes.size:
                    for i in range(length):
                        codes[first + i, position] = run_codes[i]
            positions_left = positions - 1 - position
            if positions_left % _LARGEST_TALLY == 0:
                for sample in range(block_start, block_end):
                    _add_tallies(even[sample], odd[sample], counts, sample)
                    even[sample], odd[sample] = 0, 0


@inlined
def _prefetch_run(values: Floats, start: int, length: int) -> None:
    for i in range(0, length, CACHE_LINE):
        prefetch(values, start + i)


@inlined
def _code(values: Floats, window: Offsets, i: int, offsets: Offsets) -> int:
    """The code of the i-th value of a run. One that is not an abundance gets a code beyond the last.

    The middle of ``window`` is the address of the run, and those of its neighbours are on either side.
    """
    value = values[uint64(window[_REACH] + i)]
    reach = len(offsets) // 2
    code = 0
    for bit in range(len(offsets)):
        offset = bit - reach + (bit >= reach)  # offsets[bit], but known when compiling
        neighbor = values[uint64(window[_REACH + offset] + i)]
        code += 1 << bit if value >= neighbor else 0
    is_abundance = (value >= 0) & (value <= _LARGEST_VALUE)
    return code if is_abundance else 1 << len(offsets)


@inlined
def _can_tally(offsets: Offsets, codes: Codes) -> bool:
    return len(offsets) <= _MOST_TALLIED_NEIGHBORS and not codes.size


@inlined
def _tally(code: int) -> tuple[int, int]:
    """What a code adds to two words, whose bytes count the even and the odd codes below 16.

    Unlike indexing a table of counts, adding to a word vectorises.
    """
    half_byte = 1 << (4 * code) if code < 16 else 0
    return half_byte & _LOW_HALVES, (half_byte >> 4) & _LOW_HALVES


@inlined
def _add_tallies(even: int, odd: int, counts: Counts, sample: int) -> None:
    for byte in range(8):
        counts[sample, 2 * byte] += (even >> (8 * byte)) & 255
        counts[sample, 2 * byte + 1] += (odd >> (8 * byte)) & 255
