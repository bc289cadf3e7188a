"""Mutual information between genes and vectors, by B-splines (Daub et al. 2004)."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from metafeatures.expression import checked_expression, checked_vector
from metafeatures.information.joint import information
from metafeatures.information.marginals import describe, unfilled_marginals
from metafeatures.information.splines import Splines, checked_splines
from metafeatures.information.targets import as_targets
from metafeatures.simd.blocks import Blocks
from metafeatures.simd.lanes import WIDTH
from omicport_core.labelled import Floats
from omicport_core.parameters import flag
from omicport_core.threads import map_ranges


def mutual_information(X: Any, vector: Any, *, bins: int = 6, order: int = 3, normalize: bool = True) -> Any:
    """Signed mutual information of each row of ``X`` with ``vector``, as cafr computes it.

    Each vector is scaled to [0, 1] and spread over ``bins`` B-splines. The joint table is the sample mean of their
    products, and I(x, y) = H(x) + H(y) − H(x, y), in bits. It is given the sign of the covariance.

    Parameters
    ----------
    X : array or DataFrame, genes × samples
    vector : array or Series
        One value per sample. A Series is matched to the columns of a DataFrame by id.
    bins, order : int
        The number of splines and their order (3 is quadratic), which must be smaller.
    normalize : bool
        Divide by the larger of I(x, x) and I(y, y), so that a vector has 1 with itself.

    Returns
    -------
    array, or Series for a DataFrame
        One value per row. It is exactly 0 where either vector is constant.

    Examples
    --------
    >>> mutual_information([[1, 2, 3, 5], [5, 4, 3, 1], [7, 7, 7, 7]], [1, 2, 3, 5]).round(6).tolist()
    [1.0, -1.0, 0.0]
    """
    matrix = checked_expression(X)
    target = checked_vector(vector, matrix, "vector")
    splines, normalize = checked_splines(bins, order), flag(normalize, "normalize")
    genes = Blocks.of(matrix.values)
    mi = SplineInformation(genes, splines, normalize=normalize)(np.array([target]))[0, : genes.rows]
    return mi if matrix.rows is None else pd.Series(mi, index=matrix.rows, name="mi")


class SplineInformation:
    """Signed MI of fixed genes with any batch of vectors: one row per vector, one column per padded gene."""

    def __init__(self, genes: Blocks, splines: Splines, threads: int = 1, *, normalize: bool = True) -> None:
        self.genes, self.splines, self.normalize = genes, splines, normalize
        blocks, samples, _ = genes.values.shape
        self.marginals = unfilled_marginals(blocks)
        fill = partial(describe, genes.values, splines, self.marginals, np.empty((0, 0, 0, WIDTH)))
        map_ranges(fill, blocks, 12 * splines.bins * samples, threads)
        self._set_ceiling(self.marginals.self_information)

    def __call__(self, vectors: Floats, threads: int = 1) -> Floats:
        blocks, samples, _ = self.genes.values.shape
        targets = as_targets(vectors, self.splines)
        self._set_ceiling(targets.self_information)
        mi = np.empty((len(vectors), blocks, WIDTH))
        sweep = partial(information, self.genes.values, self.marginals, targets, self.splines, mi)
        map_ranges(sweep, blocks, 2 * self.splines.bins * samples * (len(vectors) + 2), threads)
        if self.splines.order == 1:  # steps cannot express z itself, so the kernel's sign means nothing
            covariance = np.einsum("bsl,vs->vbl", self.genes.values, vectors - vectors.mean(axis=1, keepdims=True))
            mi = np.where(covariance < 0, 0 - np.abs(mi), np.abs(mi))
        return mi.reshape(len(vectors), -1)

    def _set_ceiling(self, self_information: Floats) -> None:
        if not self.normalize:
            self_information[np.isfinite(self_information)] = 1
