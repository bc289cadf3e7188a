"""Sums over a signature's genes, of values, z-scores or ranks, for dense and sparse matrices alike.

``membership`` is a sparse matrix of signatures × genes, with a 1 where a signature has a gene.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from metafeatures.expression import varying_rows
from omicport_core.labelled import Flags, Floats, Integers, Matrix, is_sparse

_VALUES_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class GeneLevels:
    """Genes × samples, with each gene's mean and the reciprocal of its standard deviation (0 if it is constant)."""

    values: Any
    varying: Flags
    means: Floats
    scales: Floats

    @classmethod
    def of(cls, matrix: Matrix) -> "GeneLevels":
        values: Any = matrix.values.astype(np.float64, copy=False)
        genes, samples = values.shape
        means = values.sum(axis=1) / samples
        if matrix.is_sparse:
            stored = np.diff(values.indptr)
            squared_deviations = values.copy()
            squared_deviations.data = (values.data - np.repeat(means, stored)) ** 2
            squares = squared_deviations.sum(axis=1) + (samples - stored) * means**2
        else:
            squares = values.var(axis=1) * samples
        varying = varying_rows(matrix) & (squares > 0)
        scales = np.zeros(genes)
        scales[varying] = np.sqrt((samples - 1) / squares[varying])
        return cls(values, varying, means, scales)

    def sums(self, membership: Any) -> Floats:
        sums = membership @ self.values
        return sums.toarray() if is_sparse(sums) else sums

    def z_sums(self, membership: Any) -> Floats:
        # The means come off after the sum, since centring would fill in a sparse matrix.
        weights = membership.copy()
        weights.data *= self.scales[weights.indices]
        sums = self.sums(weights)
        sums -= (weights @ self.means)[:, None]
        return sums


def within_sample_ranks(matrix: Matrix, rows: Integers, membership: Any) -> Floats:
    """The sums of the ranks of ``rows``, each ranked from 0 to 1 among all the measured genes of its sample."""
    genes, samples = matrix.values.shape
    sums = np.empty((membership.shape[0], samples))
    for columns, wanted, others in _samples_in_batches(matrix, rows):
        ranks = np.empty(wanted.shape)
        for sample, stored in enumerate(others):
            ranks[sample] = _ranks_among(wanted[sample], stored, zeros=genes - len(stored))
        sums[:, columns] = membership @ ranks.T
    return sums


def _samples_in_batches(matrix: Matrix, rows: Integers) -> Iterator[tuple[slice, Floats, Any]]:
    """For each batch: its columns, each sample's values in ``rows``, and all the values that each sample stores."""
    values: Any = matrix.values
    by_sample = values.T.tocsr() if matrix.is_sparse else values.T
    step = max(_VALUES_AT_ONCE // values.shape[0], 1)
    for start in range(0, values.shape[1], step):
        columns = slice(start, start + step)
        batch = by_sample[columns]
        if matrix.is_sparse:
            batch.sum_duplicates()
            yield columns, batch[:, rows].toarray(), np.split(batch.data, batch.indptr[1:-1])
        else:
            yield columns, batch[:, rows], batch


def _ranks_among(wanted: Floats, stored: Floats, zeros: int) -> Floats:
    ordered = np.sort(stored[~np.isnan(stored)])
    below = np.searchsorted(ordered, wanted, "left") + zeros * (wanted > 0)
    up_to = np.searchsorted(ordered, wanted, "right") + zeros * (wanted >= 0)
    return (below + up_to) / (2 * (len(ordered) + zeros))
