"""Ordinal local binary patterns and their histograms, in one sweep that also checks the values.

Comparing two average ranks is the same as comparing the two values, so nothing is sorted. The sweep copies a tile of
the matrix into cache in the frozen order, a position to a row. A neighbour is then a fixed distance away, and the
comparisons vectorise. A tile is one sample wide where samples are contiguous, and many where features are.
"""

import numpy as np
from numpy import uint8, uint64
from numpy.typing import NDArray

from involbp.inputs import Abundances
from involbp.layout import flattened
from omicport_core.compiled import inlined, kernel
from omicport_core.labelled import Floats, Integers

Codes = NDArray[uint8]
Counts = NDArray[np.int32]

_TILE_VALUES = 32_768
_WIDEST_TILE = 1024
_NARROWEST_TILE = 4
_NO_CODES = np.empty((0, 0), uint8)


def neighbor_offsets(neighbors: int) -> tuple[int, ...]:
    """Where each bit of a code looks, from the lowest bit up."""
    return tuple(offset for offset in range(-neighbors // 2, neighbors // 2 + 1) if offset)


def code_histograms(abundances: Abundances, order: Integers, neighbors: int, codes: Codes = _NO_CODES) -> Floats:
    """Each sample's share of every code on the circle of columns ``order``. Fills ``codes`` too, if given."""
    samples, features = abundances.values.shape
    if len(order) < features:  # R refuses bad values in the columns that it ignores, too
        check_values(abundances)
    flat, sample_step, feature_step = flattened(abundances.values)
    width = 1 if sample_step != 1 or samples < _NARROWEST_TILE else -(-samples // -(-samples // _WIDEST_TILE))
    circle = np.concatenate([order[-neighbors // 2 :], order, order[: neighbors // 2]]) * feature_step
    histograms = np.empty((samples, 1 << neighbors))
    offsets = np.array(neighbor_offsets(neighbors))
    warm = features if feature_step == 1 and len(order) == features else 0
    if not _sweep(flat, sample_step, circle, offsets, width, warm, histograms, codes):
        abundances.refuse_values()
    return histograms


def check_values(abundances: Abundances) -> None:
    """For the columns that no sweep reads."""
    if not (abundances.values.min() >= 0 and abundances.values.max() < np.inf):
        abundances.refuse_values()


@kernel
def _sweep(
    flat: Floats,
    sample_step: int,
    circle: Integers,
    offsets: Integers,
    widest: int,
    warm: int,
    histograms: Floats,
    codes: Codes,
) -> bool:
    """``circle`` has the address of each position in a sample, with the wrapped neighbours added at both ends."""
    samples, neighbors = len(histograms), len(offsets)
    positions = len(circle) - neighbors
    tallest = min(positions, _TILE_VALUES // widest)
    tile, tile_codes = np.empty((tallest + neighbors) * widest), np.empty(tallest * widest, uint8)
    counts = np.empty((max(widest, 4), 1 << neighbors), np.int32)
    valid = True
    for first in range(0, samples, widest):
        width, block = min(widest, samples - first), flat[first * sample_step :]
        valid &= _are_abundances(block[:warm])
        counts[:] = 0
        for start in range(0, positions, tallest):
            height = min(tallest, positions - start)
            _gather(block, circle[start : start + height + neighbors], width, tile)
            if not warm:
                valid &= _are_abundances(tile[: (height + neighbors) * width])
            _compare(tile, offsets, width, tile_codes[: height * width])
            _count(tile_codes[: height * width], width, counts)
            if codes.size:
                for i in range(height * width):
                    codes[first + i % width, start + i // width] = tile_codes[i]
        for sample in range(width):
            for code in range(1 << neighbors):
                count = counts[sample, code]
                if width == 1:
                    count += counts[1, code] + counts[2, code] + counts[3, code]
                histograms[first + sample, code] = count / positions
    return valid


@inlined
def _are_abundances(values: Floats) -> bool:
    valid = True
    for i in range(len(values)):
        valid &= (values[i] >= 0) & (values[i] < np.inf)
    return valid


@inlined
def _gather(block: Floats, addresses: Integers, width: int, tile: Floats) -> None:
    if width == 1:
        for row in range(len(addresses)):
            tile[row] = block[uint64(addresses[row])]
    else:
        for row in range(len(addresses)):
            source, target = block[addresses[row] :], tile[row * width :]
            for sample in range(width):
                target[sample] = source[sample]


@inlined
def _compare(tile: Floats, offsets: Integers, width: int, codes: Codes) -> None:
    reach = len(offsets) // 2
    centres = tile[reach * width :]
    codes[:] = 0
    for bit in range(0, len(offsets), 2):
        low, high = tile[(reach + offsets[bit]) * width :], tile[(reach + offsets[bit + 1]) * width :]
        low_bit, high_bit = uint8(1 << bit), uint8(2 << bit)
        for i in range(len(codes)):
            codes[i] |= (low_bit if centres[i] >= low[i] else uint8(0)) | (
                high_bit if centres[i] >= high[i] else uint8(0)
            )


@inlined
def _count(codes: Codes, width: int, counts: Counts) -> None:
    if width == 1:  # four tallies, so that a run of one code does not wait on its own counter
        for i in range(len(codes)):
            counts[i & 3, codes[i]] += 1
    else:
        for start in range(0, len(codes), width):
            row = codes[start:]
            for sample in range(width):
                counts[sample, row[sample]] += 1
