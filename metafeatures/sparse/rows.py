"""A sparse matrix of genes, and the ways to make one."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from metafeatures.simd.lanes import WIDTH
from metafeatures.sparse.stored import Stored, read_only, value_range
from metafeatures.sparse.weighted import add_weighted
from omicport_core.compiled import kernel
from omicport_core.labelled import Floats, Integers, Sparse
from omicport_core.memory import require_memory
from omicport_core.threads import map_ranges

_WORK_PER_VALUE, _WORK_PER_ROW = 2, 100  # in dense values, as measured


@dataclass(frozen=True)
class SparseRows:
    """The result of :func:`canonical_rows`, which is read in place."""

    values: Sparse

    @property
    def rows(self) -> int:
        return self.values.shape[0]

    @property
    def padded_rows(self) -> int:
        return -(-self.rows // WIDTH) * WIDTH

    @property
    def samples(self) -> int:
        return self.values.shape[1]

    @property
    def work(self) -> int:
        return work_of_sparse_pass(self.rows, self.values.nnz)

    @property
    def stored(self) -> Stored:
        """The matrix, with empty rows to fill the last block."""
        matrix = self.values
        starts = np.full(self.padded_rows + 1, matrix.nnz, dtype=np.intp)
        starts[: self.rows + 1] = matrix.indptr
        columns = matrix.indices.view(f"u{matrix.indices.itemsize}")
        return Stored(read_only(matrix.data), read_only(columns), starts, self.samples)

    def row(self, row: int) -> Floats:
        places = slice(*self.values.indptr[row : row + 2])
        values = np.zeros(self.samples)
        values[self.values.indices[places]] = self.values.data[places]
        return values

    def products(self, vectors: Floats, threads: int = 1) -> Floats:
        """``vectors @ matrix.T``, for vectors that sum to 0, with a column per padded row."""
        products = np.zeros((len(vectors), self.padded_rows))
        fill_range = partial(_multiply, self.stored, vectors, products)
        map_ranges(fill_range, self.rows, len(vectors) * self.work // self.rows, threads)
        return products

    def inverse_norms(self) -> Floats:
        """1 over the length of each padded row once it is centred, and 0 for a constant row."""
        inverses = np.zeros(self.padded_rows)
        map_ranges(partial(_invert_norms, self.stored, inverses), self.rows, 2 * self.work // self.rows, 1)
        return inverses

    def weighted_sums(self, weights: Floats, threads: int = 1) -> Floats:
        """``weights @ matrix``, for weights on the padded rows. Each sample's terms are added in row order."""
        sums = np.zeros((len(weights), self.samples))
        cost = 1 + len(weights) * self.values.nnz // (2 * self.samples)
        map_ranges(partial(add_weighted, self.stored, weights, sums), self.samples, cost, threads)
        return sums


def work_of_sparse_pass(rows: int, stored: int) -> int:
    """How many dense values would take as long."""
    return _WORK_PER_ROW * rows + _WORK_PER_VALUE * stored


def canonical_rows(matrix: Sparse) -> Sparse:
    """``matrix`` as a CSR array of float32 or float64, sorted and without duplicates. It is copied only if need be."""
    from scipy.sparse import csr_array

    if matrix.format != "csr":
        require_memory(matrix.nnz * (matrix.dtype.itemsize + 4), "Ordering the values by gene", "Use fewer cells.")
    if matrix.dtype not in (np.float32, np.float64):
        matrix = matrix.astype(np.float64)
    rows = csr_array(matrix)
    if not rows.has_canonical_format:
        rows = rows.copy()  # the caller's arrays stay as they are
        rows.sum_duplicates()
    return rows


def compressed(dense: Floats) -> Sparse:
    """A dense matrix as :func:`canonical_rows` would give it. SciPy's own conversion takes longer than many passes."""
    from scipy.sparse import csc_array, csr_array

    by_column = dense.flags.f_contiguous
    lines = dense.T if by_column else dense  # read in the order of memory
    starts = np.append(0, np.cumsum([np.count_nonzero(line) for line in lines]))
    require_memory(24 * starts[-1], "A sparse copy of the values", "Use fewer genes.")
    index_type = np.int32 if starts[-1] < 2**31 else np.int64
    values, positions = np.empty(starts[-1] + 1), np.empty(starts[-1] + 1, index_type)
    map_ranges(partial(_gather, lines, starts, values, positions), len(lines), lines.shape[1], 1)
    parts = (values[:-1], positions[:-1], starts.astype(index_type))
    return csc_array(parts, shape=dense.shape).tocsr() if by_column else csr_array(parts, shape=dense.shape)


def ranks_from_zero(matrix: Sparse) -> Sparse:
    """Each row's average ranks, less the rank of 0, so that zeros stay zeros. MI ignores such a shift."""
    from scipy.stats import rankdata

    samples = matrix.shape[1]
    ranks = matrix.astype(np.float32 if samples < 2**22 else np.float64)  # both hold such halves exactly
    for start, stop in zip(matrix.indptr[:-1], matrix.indptr[1:], strict=True):
        values = matrix.data[start:stop]
        unstored = samples - len(values)
        among_stored = rankdata(np.append(values, 0.0))
        # The zero that was appended stands for all the unstored ones.
        ranks.data[start:stop] = among_stored[:-1] - among_stored[-1] + np.sign(values) * (unstored - 1) / 2
    return ranks


@kernel
def _gather(lines: Floats, starts: Integers, values: Floats, positions: Any, first: int, last: int) -> None:
    place = starts[first]
    for line in range(first, last):
        for position in range(lines.shape[1]):
            # A zero is written too, and then overwritten, which is faster than a branch.
            values[place], positions[place] = lines[line, position], position
            place += lines[line, position] != 0


@kernel
def _multiply(genes: Stored, vectors: Floats, products: Floats, first: int, last: int) -> None:
    for row in range(first, last):
        start, stop = genes.starts[row], genes.starts[row + 1]
        values, columns = genes.values[start:stop], genes.columns[start:stop]
        # A shift changes nothing, as the vectors sum to 0. It saves digits in a row that is far from 0 throughout.
        shift = np.float64(values[0]) if len(values) == genes.samples else 0.0
        for run in range(len(vectors)):
            product = 0.0
            for place in range(len(values)):
                product += (values[place] - shift) * vectors[run, columns[place]]
            products[run, row] = product


@kernel
def _invert_norms(genes: Stored, inverses: Floats, first: int, last: int) -> None:
    for row in range(first, last):
        values = genes.values[genes.starts[row] : genes.starts[row + 1]]
        low, high = value_range(values, genes.samples)
        if low == high:
            continue
        # Going through [0, 1] keeps squares from underflowing.
        scaled, scaled_zero = (values.astype(np.float64) - low) / (high - low), -low / (high - low)
        unstored = genes.samples - len(values)
        mean = (scaled.sum() + unstored * scaled_zero) / genes.samples
        squares = ((scaled - mean) ** 2).sum() + unstored * (scaled_zero - mean) ** 2
        inverses[row] = 1 / (squares**0.5 * (high - low))
