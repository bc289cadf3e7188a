"""Which genes are worth trying as seeds, judged by their correlations with all the others."""

import numpy as np

from metafeatures.engine.similarities import standardised
from metafeatures.genes import Genes
from metafeatures.simd.blocks import Blocks
from metafeatures.sparse.rows import SparseRows, canonical_rows
from omicport_core.compiled import kernel
from omicport_core.labelled import Floats, Integers
from omicport_core.threads import map_ranges

_PARTNERS = 3  # a pair of genes is not yet a programme
_STANDARD_ERRORS = 4
_LEAST_CORRELATION = 0.05  # beyond those standard errors
_GENES_AT_ONCE = 16


class Partners:
    """Each gene's three closest partners. Its promise as a seed starts as its correlation with the third.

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
        self.partners = np.zeros((genes.rows, _PARTNERS), np.intp)
        self.correlations = np.zeros((genes.rows, _PARTNERS))  # with those partners, in ascending order
        map_ranges(self._find_partners, genes.rows, 1 + genes.work // 20, threads)
        self.promise = self.correlations[:, 0].copy()

    def _find_partners(self, first: int, last: int) -> None:
        samples = self.genes.samples
        for start in range(first, last, _GENES_AT_ONCE):
            rows = range(start, min(start + _GENES_AT_ONCE, last))
            weights = np.zeros((len(rows), self.by_sample.padded_rows))
            weights[:, :samples] = [self.genes.row(row) for row in rows]
            products = self.by_sample.weighted_sums(weights)
            moments = (self.centres, self.scales, self.peaks)
            _keep_closest(products, start, samples, moments, self.partners, self.correlations)

    @property
    def remaining(self) -> int:
        """How many untried genes have partners that are closer than chance would make them."""
        least = _LEAST_CORRELATION + _STANDARD_ERRORS / self.genes.samples**0.5
        return int(np.count_nonzero(self.promise >= min(least, 0.5)))

    def take_best(self) -> int:
        row = int(self.promise.argmax())
        self.take(row)
        return row

    def take(self, row: int) -> bool:
        """Mark a gene as tried. Returns whether it was untried."""
        was_untried = bool(np.isfinite(self.promise[row]))
        self.promise[row] = -np.inf
        return was_untried

    def discount(self, metagene: Floats) -> None:
        """Lower each gene's promise to the correlation with its partners that ``metagene`` does not explain."""
        products = self.genes.products(standardised(metagene[None]), self.threads)
        following = np.maximum(products[0, : self.genes.rows] * self.scales, 0)
        unexplained = self.correlations - following[:, None] * following[self.partners]
        self.promise = np.minimum(self.promise, np.median(unexplained, axis=1))


@kernel
def _keep_closest(
    products: Floats,
    first: int,
    samples: int,
    moments: tuple[Floats, Floats, Floats],
    partners: Integers,
    correlations: Floats,
) -> None:
    centres, scales, peaks = moments
    for row in range(first, first + len(products)):
        for other in range(len(scales)):
            covariance = products[row - first, other] - samples * centres[row] * centres[other]
            correlation = covariance * scales[row] * scales[other] - peaks[row] * peaks[other]
            if correlation <= correlations[row, 0] or other == row:
                continue
            place = 0
            while place + 1 < _PARTNERS and correlations[row, place + 1] < correlation:
                correlations[row, place], partners[row, place] = correlations[row, place + 1], partners[row, place + 1]
                place += 1
            correlations[row, place], partners[row, place] = correlation, other
