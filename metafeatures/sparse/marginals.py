"""The entropy of each sparse row, and its information with itself. Lanes hold 16 values of one row."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from metafeatures.information.marginals import Marginals, add_to_band, describe_from_band, unfilled_marginals
from metafeatures.information.splines import USUAL, Splines, evaluate_splines
from metafeatures.simd.lanes import WIDTH, fill, load, store, total, zeros
from metafeatures.sparse.stored import Stored, value_range
from omicport_core.compiled import inlined, kernel, unmanaged
from omicport_core.labelled import Floats
from omicport_core.threads import map_ranges


class Description(NamedTuple):
    """What is known of each row alone."""

    marginals: Marginals
    mean_powers: Floats  # row × truncated power, over all the samples
    zero_powers: Floats  # row × truncated power, at an unstored sample


def describe_rows(rows: Stored, splines: Splines, threads: int = 1) -> Description:
    """Describe rows that are padded to whole blocks."""
    count = len(rows.starts) - 1
    blocks = count // WIDTH
    out = Description(unfilled_marginals(blocks), np.zeros((count, splines.bins)), np.zeros((count, splines.bins)))
    cost = splines.bins * (len(rows.values) // blocks + 500)
    map_ranges(partial(_describe, rows, splines, out), blocks, cost, threads)
    return out


class _Scratch(NamedTuple):
    """Every field is something × lane."""

    chunk: Floats  # some of a row's values, and how many samples each stands for
    powers: Floats
    splines: Floats
    band: Floats
    power_sums: Floats


@kernel
def _describe(rows: Stored, splines: Splines, out: Description, first: int, last: int) -> None:
    bins, order = splines.bins, splines.order
    scratch = _Scratch(zeros(2), zeros(bins), zeros(bins), zeros(bins * order), zeros(bins))
    ranges, band = zeros(2), zeros(bins * order)
    for block in range(first, last):
        for lane in range(WIDTH):
            row = block * WIDTH + lane
            values = rows.values[rows.starts[row] : rows.starts[row + 1]]
            low, high = value_range(values, rows.samples)
            ranges[0, lane], ranges[1, lane] = low, high
            _sum_row(values, rows.samples, low, high - low if low < high else 1.0, splines, scratch)
            for power in range(bins):
                out.zero_powers[row, power] = scratch.powers[power, 0]
                out.mean_powers[row, power] = total(load(scratch.power_sums, (power,))) / rows.samples
            for cell in range(bins * order):
                band[cell, lane] = total(load(scratch.band, (cell,)))
        lows, highs = load(ranges, (0,)), load(ranges, (1,))
        describe_from_band(band, rows.samples, lows, highs, (bins, order), out.marginals, block)


@unmanaged
def _sum_row(values: Any, samples: int, low: float, span: float, splines: Splines, scratch: _Scratch) -> None:
    """Sum a row's band and powers. The unstored samples come last, so their powers are left in ``scratch``."""
    shape, chunk = (splines.bins, splines.order), scratch.chunk
    scratch.band.fill(0)
    scratch.power_sums.fill(0)
    for start in range(0, len(values), WIDTH):
        for lane in range(WIDTH):
            chunk[0, lane] = values[np.uintp(min(start + lane, len(values) - 1))]
            chunk[1, lane] = start + lane < len(values)
        z, counts = (load(chunk, (0,)) - low) / span, load(chunk, (1,))
        if shape == USUAL:
            _add_samples(z, counts, splines, USUAL, scratch)
        else:
            _add_samples(z, counts, splines, shape, scratch)
    unstored = samples - len(values)
    _add_samples(fill(-low / span if unstored else 0.0), fill(unstored / WIDTH), splines, shape, scratch)


@inlined
def _add_samples(z: Any, counts: Any, splines: Splines, shape: tuple[int, int], scratch: _Scratch) -> None:
    evaluate_splines(z, splines, shape, scratch.powers, scratch.splines)
    add_to_band(scratch.splines, counts, shape, scratch.band)
    for power in range(shape[0]):
        added = load(scratch.powers, (power,)) * counts
        store(scratch.power_sums, (power,), load(scratch.power_sums, (power,)) + added)
