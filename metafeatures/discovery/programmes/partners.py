"""Which genes are worth trying as seeds, judged by their correlations with all the others."""

from typing import Any

import numpy as np

from metafeatures.engine.similarities import standardised
from metafeatures.genes import Genes
from metafeatures.simd.blocks import Blocks
from metafeatures.sparse.rows import SparseRows, canonical_rows
from omicport_core.compiled import kernel
from omicport_core.labelled import Flags, Floats, Integers
from omicport_core.threads import map_ranges

_PARTNERS = 3  # a pair of genes is not yet a programme
_STANDARD_ERRORS = 4
_LEAST_CORRELATION = 0.05  # beyond those standard errors
_GENES_AT_ONCE = 16


class Partners:
    """How closely each gene follows its third closest partner.

    Two rare genes correlate well if they meet in one cell by chance. So each correlation is first lowered by the most
    that one sample can add to it, the product of the two genes' highest standardised values.
    """

    def __init__(self, genes: Genes, threads: int) -> None:
        self.genes, self.threads = genes, threads
        self.by_sample: Genes
        if isinstance(genes, SparseRows):  # centring would fill it, so the means are taken off each product instead
            self.scales = genes.inverse_norms()[: genes.rows]
            self.centres = genes.values.sum(axis=1, dtype=np.float64) / genes.samples
            self.peaks = (genes.values.max(axis=1).toarray().ravel() - self.centres) * self.scales
            self.by_sample = SparseRows(canonical_rows(genes.values.T))
        else:
            values = standardised(np.array([genes.row(row) for row in range(genes.rows)]))
            self.scales, self.centres, self.peaks = np.ones(genes.rows), np.zeros(genes.rows), values.max(axis=1)
            self.genes, self.by_sample = Blocks.of(values, threads), Blocks.of(values.T, threads)
        self.closeness = np.zeros(genes.rows)
        map_ranges(self._measure, genes.rows, 1 + genes.work // 20, threads)

    def _measure(self, first: int, last: int) -> None:
        samples = self.genes.samples
        for start in range(first, last, _GENES_AT_ONCE):
            rows = range(start, min(start + _GENES_AT_ONCE, last))
            weights = np.zeros((len(rows), self.by_sample.padded_rows))
            weights[:, :samples] = [self.genes.row(row) for row in rows]
            products = self.by_sample.weighted_sums(weights)
            _third_closest(products, start, samples, self.centres, self.scales, self.peaks, self.closeness)

    def promising(self) -> Integers:
        """The genes whose partners are closer than chance would make them, closest first."""
        least = _LEAST_CORRELATION + _STANDARD_ERRORS / self.genes.samples**0.5
        rows = np.flatnonzero(self.closeness >= min(least, 0.5))
        return rows[np.argsort(-self.closeness[rows], kind="stable")]

    def explained_by(self, metagene: Floats) -> Flags:
        """The genes that follow ``metagene`` more closely than they follow their own partners."""
        products = self.genes.products(standardised(metagene[None]), self.threads)
        return products[0, : self.genes.rows] * self.scales >= self.closeness


@kernel
def _third_closest(
    products: Floats, first: int, samples: int, centres: Floats, scales: Floats, peaks: Floats, out: Any
) -> None:
    for row in range(first, first + len(products)):
        closest = np.zeros(_PARTNERS)  # ascending
        for other in range(len(scales)):
            covariance = products[row - first, other] - samples * centres[row] * centres[other]
            correlation = covariance * scales[row] * scales[other] - peaks[row] * peaks[other]
            if correlation > closest[0] and other != row:
                closest[0] = correlation
                closest.sort()
        out[row] = closest[0]
