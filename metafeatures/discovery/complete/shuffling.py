"""An order of genes and samples that follows from their values alone.

A scan works on the matrix in this order, so it does the same arithmetic however the caller's table was sorted. The
order is also as good as random, so the first seeds are a fair sample of the rest.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from pandas.util import hash_array

from omicport_core.labelled import Flags, Floats, Integers, Sparse, is_sparse
from omicport_core.memory import require_memory

_VALUES_AT_ONCE = 2**17


@dataclass(frozen=True)
class Shuffle:
    """The caller's row, and column, at each position."""

    rows: Integers
    columns: Integers

    @classmethod
    def of(cls, values: Floats | Sparse, varying: Flags) -> "Shuffle":
        """Sort by hashes, which are summed as integers and so exactly. Constant rows have no say, and go last."""
        ones = np.ones(values.shape[1], np.uint64)
        column_keys = ones.copy()
        for rows, hashes in _hashed_rows(values):
            column_keys += (hash_array(hashes @ ones) * varying[rows]) @ hashes
        # Rows that hold the same values, as ranks do, are told apart by the columns that hold them.
        column_hashes = hash_array(column_keys)
        row_keys = np.concatenate([hashes @ column_hashes for _, hashes in _hashed_rows(values)])
        return cls(np.lexsort((row_keys, ~varying)), np.argsort(column_keys, kind="stable"))

    @property
    def row_positions(self) -> Integers:
        """Where each of the caller's rows went."""
        return np.argsort(self.rows)

    @property
    def column_positions(self) -> Integers:
        return np.argsort(self.columns)

    def apply(self, values: Any) -> Any:
        """A shuffled copy."""
        size = 12 * values.nnz if is_sparse(values) else 3 * values.nbytes
        require_memory(size, f"A scan of {len(self.rows):,} × {len(self.columns):,} values", "Use fewer genes.")
        if not is_sparse(values):
            return values[np.ix_(self.rows, self.columns)]
        shuffled = values[self.rows]
        new_columns = self.column_positions.astype(shuffled.indices.dtype)
        for start in range(0, shuffled.nnz, _VALUES_AT_ONCE):
            columns = shuffled.indices[start : start + _VALUES_AT_ONCE]
            columns[:] = new_columns[columns]
        shuffled.has_sorted_indices = False
        shuffled.sort_indices()
        return shuffled


def _hashed_rows(values: Any) -> Iterator[tuple[slice, Any]]:
    """The matrix, a few rows at a time, with each value replaced by its hash."""
    rows = values.shape[0]
    rows_at_once = 1 + _VALUES_AT_ONCE * rows // max(values.size, 1)
    for first in range(0, rows, rows_at_once):
        span = slice(first, first + rows_at_once)
        part = values[span]
        if is_sparse(part):
            yield span, type(part)((_hashed(part.data), part.indices, part.indptr), shape=part.shape)
        else:
            yield span, _hashed(part.ravel()).reshape(part.shape)


def _hashed(values: Floats) -> Any:
    # Adding 0 turns −0 into 0. The hash of 0 is 0, so a sparse matrix gets the same order as a dense one.
    return hash_array(values.astype(np.float64) + 0.0)
