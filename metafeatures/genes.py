"""The genes, as the engine sees them. Dense and sparse genes differ only in how they sum over samples."""

import numpy as np

from metafeatures.simd.blocks import Blocks
from metafeatures.sparse.rows import SparseRows, compressed, work_of_sparse_pass
from omicport_core.labelled import Floats, Sparse, is_sparse

#: Both kinds have ``rows``, ``padded_rows`` and ``samples``; ``work``, the cost of a pass in dense values; and the
#: methods ``row``, ``products`` and ``weighted_sums``.
Genes = Blocks | SparseRows

_ROWS_INSPECTED = 64


def genes_of(values: Floats | Sparse, threads: int = 1) -> Genes:
    """Prepare the values of a checked matrix for passes. A dense matrix that is mostly zeros is made sparse."""
    if is_sparse(values):
        return SparseRows(values)
    if _is_mostly_zeros(values):
        return SparseRows(compressed(values))
    return Blocks.of(values, threads)


def _is_mostly_zeros(values: Floats) -> bool:
    """Whether sparse passes would take under half the time, judging by evenly spaced rows."""
    inspected = values[:: -(-len(values) // _ROWS_INSPECTED)]
    return 2 * work_of_sparse_pass(len(inspected), int(np.count_nonzero(inspected))) < inspected.size
