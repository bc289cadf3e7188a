"""A matrix in the kernels' layout, and weighted sums of its rows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from metafeatures.simd.lanes import load, total, zeros
from omicport_core.compiled import kernel
from omicport_core.labelled import Floats
from omicport_core.memory import require_memory
from omicport_core.threads import map_ranges

_BLOCKS_AT_ONCE = 16
_SAMPLES_AT_ONCE = 48


@dataclass(frozen=True)
class Blocks:
    """``rows`` vectors as block × sample × lane. Vectors of zeros fill the last block."""

    values: Floats
    rows: int

    @classmethod
    def of(
        cls,
        matrix: Floats,
        threads: int = 1,
        transform: Callable[[Floats], Floats] = np.asarray,
        dtype: Any = np.float64,
    ) -> "Blocks":
        """Copy the rows of ``matrix``, passing a few at a time through ``transform``."""
        rows, samples = matrix.shape
        width = zeros(0, dtype).shape[1]
        whole, rest = divmod(rows, width)
        require_memory(matrix.nbytes, f"A working copy of {rows:,} × {samples:,} values", "Use fewer genes.")
        values = zeros((whole + bool(rest)) * samples, dtype).reshape(-1, samples, width)
        by_row = values.transpose(0, 2, 1)

        def copy(first: int, last: int) -> None:
            for start in range(first, last, _BLOCKS_AT_ONCE):
                stop = min(start + _BLOCKS_AT_ONCE, last)
                by_row[start:stop] = transform(matrix[start * width : stop * width]).reshape(-1, width, samples)

        map_ranges(copy, whole, 2 * width * samples, threads)
        by_row[whole:, :rest] = transform(matrix[whole * width :])
        return cls(values, rows)

    @property
    def padded_rows(self) -> int:
        blocks, _, width = self.values.shape
        return blocks * width

    @property
    def samples(self) -> int:
        return self.values.shape[1]

    @property
    def work(self) -> int:
        return self.values.nbytes // 8

    def row(self, row: int) -> Floats:
        block, lane = divmod(row, self.values.shape[2])
        return self.values[block, :, lane].copy()

    def products(self, vectors: Floats, threads: int = 1) -> Floats:
        """``vectors @ matrix.T``, for vectors that sum to 0, with a column per padded row."""
        return np.array([(vector @ self.values).ravel() for vector in vectors])

    def weighted_sums(self, weights: Floats, threads: int = 1) -> Floats:
        """``weights @ matrix``, for weights on the padded rows.

        BLAS rounds differently as the number of runs or threads changes. This always adds in the same order.
        """
        blocks, samples, width = self.values.shape
        sums = np.zeros((len(weights), samples))  # in double precision, as each has many terms
        add = partial(_add_weighted, self.values, weights.reshape(-1, blocks, width), sums)
        map_ranges(add, samples, blocks * (8 + 2 * len(weights)), threads)
        return sums.astype(self.values.dtype, copy=False)


@kernel
def _add_weighted(blocks: Floats, weights: Floats, sums: Floats, first: int, last: int) -> None:
    # Four blocks at a time share each sum across lanes, and a few samples at a time keep them in cache.
    end = len(blocks) - 1
    for a in range(0, len(blocks), 4):
        b, c, d = min(a + 1, end), min(a + 2, end), min(a + 3, end)
        for start in range(first, last, _SAMPLES_AT_ONCE):
            for run in range(len(weights)):
                # Past the end the last block repeats, with no weight.
                weight_a, weight_b = load(weights, (run, a)), load(weights, (run, b)) * (b - a)
                weight_c, weight_d = load(weights, (run, c)) * (c - b), load(weights, (run, d)) * (d - c)
                row = sums[run, start : min(start + _SAMPLES_AT_ONCE, last)]
                for place in range(len(row)):
                    sample = start + place
                    terms = weight_a * load(blocks, (a, sample)) + weight_b * load(blocks, (b, sample))
                    terms = terms + weight_c * load(blocks, (c, sample)) + weight_d * load(blocks, (d, sample))
                    row[place] += total(terms)
