"""The measures of how closely a gene follows a metagene, other than plain mutual information."""

from typing import Protocol

import numpy as np

from metafeatures.blocks import Blocks
from metafeatures.information import SplineInformation
from metafeatures.splines import Splines
from omicport_core.labelled import Floats


class Similarity(Protocol):
    def __call__(self, vectors: Floats, threads: int = 1) -> Floats:
        """One row per vector, and one column per padded gene."""


class RankInformation:
    """MI between the average ranks of each gene and of the vector."""

    def __init__(self, expression: Floats, splines: Splines, threads: int) -> None:
        self.information = SplineInformation(Blocks.of(expression, threads, _ranks), splines, threads)

    def __call__(self, vectors: Floats, threads: int = 1) -> Floats:
        return self.information(_ranks(vectors), threads)


class Correlation:
    """Pearson's r, and 0 for a constant gene."""

    def __init__(self, expression: Floats, threads: int) -> None:
        self.genes = Blocks.of(expression, threads, standardised)

    def __call__(self, vectors: Floats, threads: int = 1) -> Floats:
        return np.array([(vector @ self.genes.values).ravel() for vector in standardised(vectors)])


def standardised(vectors: Floats) -> Floats:
    """Rows centred and scaled to length 1, so that a dot product is a correlation. A constant row becomes 0."""
    # Going through [0, 1] makes a constant row exactly 0, and keeps squares from underflowing.
    scaled = np.subtract(vectors, vectors.min(axis=1, keepdims=True), order="C")
    spans = scaled.max(axis=1, keepdims=True)
    scaled /= np.where(spans > 0, spans, 1)
    scaled -= scaled.mean(axis=1, keepdims=True)
    scaled /= np.where(spans > 0, np.linalg.norm(scaled, axis=1, keepdims=True), 1)
    return scaled


def _ranks(vectors: Floats) -> Floats:
    from scipy.stats import rankdata

    return rankdata(vectors, axis=1).astype(np.float64, copy=False)
