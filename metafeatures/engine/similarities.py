"""The measures of how closely a gene follows a metagene."""

import numpy as np

from metafeatures.engine.iteration import Run, metagenes_of
from metafeatures.genes import Genes, genes_of
from metafeatures.information.mutual import SplineInformation
from metafeatures.information.splines import checked_splines
from metafeatures.simd.blocks import Blocks
from metafeatures.sparse.rows import SparseRows, ranks_from_zero
from omicport_core.compiled import brief_kernel
from omicport_core.labelled import Floats, Sparse, is_sparse


class Information:
    """Signed, normalised MI."""

    def __init__(self, genes: Genes, threads: int = 1, bins: int = 6, order: int = 3) -> None:
        self.information = SplineInformation(genes, checked_splines(bins, order), threads)

    def __call__(self, runs: list[Run], threads: int) -> Floats:
        return self.information(metagenes_of(runs), threads)


class RankInformation(Information):
    """MI between the average ranks of each gene and of the metagene."""

    def __init__(self, expression: Floats | Sparse, threads: int, bins: int = 6, order: int = 3) -> None:
        if is_sparse(expression):
            ranked = genes_of(ranks_from_zero(expression))
        else:
            ranked = Blocks.of(expression, threads, _ranks)
        super().__init__(ranked, threads, bins, order)

    def __call__(self, runs: list[Run], threads: int) -> Floats:
        return self.information(_ranks(metagenes_of(runs)), threads)


class Correlation:
    """Pearson's r, and 0 for a constant gene."""

    def __init__(self, expression: Floats | Sparse, threads: int) -> None:
        self.genes: Genes
        if is_sparse(expression):  # centring would make the matrix dense
            self.genes = SparseRows(expression)
            self.scales = self.genes.inverse_norms()
        else:
            self.genes = Blocks.of(expression, threads, standardised)
            self.scales = np.ones(self.genes.padded_rows)

    def __call__(self, runs: list[Run], threads: int) -> Floats:
        return self.genes.products(standardised(metagenes_of(runs)), threads) * self.scales


def standardised(vectors: Floats) -> Floats:
    """Rows centred and scaled to length 1, so that a dot product is a correlation. A constant row becomes 0."""
    result = np.array(vectors, dtype=np.float64, order="C")
    _standardise(result)
    return result


@brief_kernel
def _standardise(vectors: Floats) -> None:
    for vector in vectors:
        low = high = vector[0]
        for value in vector:
            low, high = min(low, value), max(high, value)
        # Going through [0, 1] makes a constant row exactly 0, and keeps squares from underflowing.
        vector -= low
        vector /= (high - low) or 1.0
        vector -= vector.mean()
        squares = 0.0
        for value in vector:
            squares += value * value
        vector *= 1 / (squares**0.5 or 1.0)


def _ranks(vectors: Floats) -> Floats:
    from scipy.stats import rankdata

    return rankdata(vectors, axis=1).astype(np.float64, copy=False)
