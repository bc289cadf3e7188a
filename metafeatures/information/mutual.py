"""Mutual information between genes and vectors, by B-splines (Daub et al. 2004)."""

from typing import Any

import numpy as np
import pandas as pd

from metafeatures.expression import checked_expression, checked_vector
from metafeatures.genes import Genes, genes_of
from metafeatures.information.joint import BlockSums
from metafeatures.information.splines import Splines, checked_splines
from metafeatures.simd.blocks import Blocks
from metafeatures.simd.lanes import width_of
from metafeatures.sparse.sums import SparseSums
from omicport_core.labelled import Floats
from omicport_core.parameters import flag


def mutual_information(
    X: Any, vector: Any, *, bins: int = 6, order: int = 3, normalize: bool = True, layer: str | None = None
) -> Any:
    """Signed mutual information of each row of ``X`` with ``vector``, as cafr computes it.

    Parameters
    ----------
    X : array, DataFrame or sparse matrix of shape (genes, samples), or AnnData
        Finite expression values, on a log scale.
    vector : array or Series of shape (samples,)
        One value per sample. A Series is matched to the columns of a DataFrame by id.
    bins, order : int, default 6 and 3
        The number of splines and their order (3 is quadratic), which must be smaller.
    normalize : bool, default True
        Divide by the larger of I(x, x) and I(y, y), so that a vector has 1 with itself.
    layer : str, optional
        The layer of an AnnData to use in place of its ``X``.

    Returns
    -------
    array of shape (genes,), or Series for a DataFrame or an AnnData
        One value per row. It is exactly 0 where either vector is constant.

    Raises
    ------
    InputError
        If a value is missing or infinite, or ``vector`` does not match the samples.

    See Also
    --------
    find_attractor : Iterate these values to a set of co-expressed genes.

    Notes
    -----
    Each vector is scaled to [0, 1] and spread over ``bins`` B-splines. The joint table is the sample mean of their
    products, and I(x, y) = H(x) + H(y) − H(x, y), in bits. It is given the sign of the covariance.

    References
    ----------
    Daub, Steuer, Selbig and Kloska (2004). BMC Bioinformatics 5, 118.

    Examples
    --------
    >>> mutual_information([[1, 2, 3, 5], [5, 4, 3, 1], [7, 7, 7, 7]], [1, 2, 3, 5]).round(6).tolist()
    [1.0, -1.0, 0.0]
    """
    matrix = checked_expression(X, layer=layer)
    target = checked_vector(vector, matrix, "vector")
    splines, normalize = checked_splines(bins, order), flag(normalize, "normalize")
    genes = genes_of(matrix.values)
    mi = SplineInformation(genes, splines, normalize=normalize)(np.array([target]))[0, : genes.rows]
    return mi if matrix.rows is None else pd.Series(mi, index=matrix.rows, name="mi")


class SplineInformation:
    """Signed MI of fixed genes with any batch of vectors: one row per vector, one column per padded gene."""

    def __init__(self, genes: Genes, splines: Splines, threads: int = 1, *, normalize: bool = True) -> None:
        self.genes, self.splines, self.normalize = genes, splines, normalize
        self.sums: Any = (
            BlockSums(genes, splines, threads) if isinstance(genes, Blocks) else SparseSums(genes, splines, threads)
        )
        self._set_ceiling(self.sums.marginals.self_information)

    def __call__(self, vectors: Floats, threads: int = 1) -> Floats:
        mi = np.empty((len(vectors), self.genes.padded_rows), vectors.dtype)
        for first in range(0, len(vectors), self.sums.most_targets):
            batch = slice(first, first + self.sums.most_targets)
            targets = self.sums.arrange(vectors[batch])
            self._set_ceiling(targets.self_information)
            self.sums.sweep(targets, mi.reshape(len(vectors), -1, width_of(mi))[batch], threads)
        if self.splines.order == 1:  # steps cannot express z itself, so the kernel's sign means nothing
            covariance = self.genes.products(vectors - vectors.mean(axis=1, keepdims=True), threads)
            mi = np.where(covariance < 0, 0 - np.abs(mi), np.abs(mi))
        return mi

    def _set_ceiling(self, self_information: Floats) -> None:
        if not self.normalize:
            self_information[np.isfinite(self_information)] = 1
