"""The entropy of each sparse row, and its information with itself. Lanes hold 16 values of one row."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from metafeatures.information.marginals import Marginals, add_to_band, describe_from_band, unfilled_marginals
from metafeatures.information.splines import USUAL, Splines, evaluate_splines
from metafeatures.simd.lanes import WIDTH, fill, if_less, load, store, total, zeros
from metafeatures.sparse.rows import Stored, value_range
from omicport_core.compiled import inlined, kernel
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


@kernel
def _describe(rows: Stored, splines: Splines, out: Description, first: int, last: int) -> None:
    bins, order = splines.bins, splines.order
    row_band, block_band = zeros(bins * order), zeros(bins * order)
    powers, values, power_sums = zeros(bins), zeros(bins), zeros(bins)
    lows, highs, chunk, lane_numbers = zeros(1), zeros(1), zeros(1), zeros(1)
    lane_numbers[0] = np.arange(WIDTH)
    for block in range(first, last):
        for lane in range(WIDTH):
            row = block * WIDTH + lane
            stored = rows.values[rows.starts[row] : rows.starts[row + 1]]
            low, high = value_range(stored, rows.samples)
            span = high - low if low < high else 1.0
            lows[0, lane], highs[0, lane] = low, high

            row_band[:] = 0
            power_sums[:] = 0
            for start in range(0, len(stored), WIDTH):
                for place in range(WIDTH):
                    chunk[0, place] = stored[min(start + place, len(stored) - 1)]
                z = (load(chunk, (0,)) - low) / span
                counts = if_less(load(lane_numbers, (0,)), len(stored) - start, 1.0, 0.0)
                if (bins, order) == USUAL:
                    _add_samples(z, counts, splines, USUAL, powers, values, row_band, power_sums)
                else:
                    _add_samples(z, counts, splines, (bins, order), powers, values, row_band, power_sums)

            unstored = rows.samples - len(stored)
            z = fill(-low / span if unstored else 0.0)
            _add_samples(z, fill(unstored / WIDTH), splines, (bins, order), powers, values, row_band, power_sums)
            for power in range(bins):
                out.zero_powers[row, power] = powers[power, 0]
                out.mean_powers[row, power] = total(load(power_sums, (power,))) / rows.samples
            for cell in range(bins * order):
                block_band[cell, lane] = total(load(row_band, (cell,)))
        describe_from_band(
            block_band, rows.samples, load(lows, (0,)), load(highs, (0,)), (bins, order), out.marginals, block
        )


@inlined
def _add_samples(
    z: Any,
    counts: Any,
    splines: Splines,
    shape: tuple[int, int],
    powers: Floats,
    values: Floats,
    band: Floats,
    power_sums: Floats,
) -> None:
    evaluate_splines(z, splines, shape, powers, values)
    add_to_band(values, counts, shape, band)
    for power in range(shape[0]):
        store(power_sums, (power,), load(power_sums, (power,)) + load(powers, (power,)) * counts)
