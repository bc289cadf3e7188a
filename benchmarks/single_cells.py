"""Simulated single cells with planted programmes, made a gene at a time so that an atlas is never dense."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import optimize, sparse

from omicport_core.labelled import Matrix


@dataclass(frozen=True)
class Cells:
    """``values`` is genes × cells, as float32 CSR. Each programme has its rows, and an activity in every cell."""

    values: sparse.csr_array
    programmes: list[np.ndarray]
    activities: np.ndarray

    @property
    def labelled(self):
        genes, cells = self.values.shape
        gene_names = pd.Index([f"g{row}" for row in range(genes)])
        return Matrix(self.values, gene_names, pd.Index([f"c{column}" for column in range(cells)]))


def planted_cells(genes=20_000, cells=100_000, density=0.05, programmes=12, seed=0, effect=1.0, as_counts=False):
    """Poisson counts with log-normal gene means and cell depths, as log(1 + count / depth).

    A programme has 20 to 80 genes. Two in three mark a cell type, and the types share out 80% of the cells, the
    commonest 15 times the rarest. The others are graded activities in a fifth of the cells, of any type. An active
    gene gains about 1.5 counts, times ``effect``.
    """
    rng = np.random.default_rng(seed)
    depths = rng.lognormal(0, 0.35, cells)
    means = _gene_means(rng, genes, density, depths)
    activities = _activities(rng, programmes, cells)
    sizes = rng.integers(20, 81, programmes)
    members = np.split(rng.permutation(genes)[: sizes.sum()], sizes.cumsum()[:-1])
    programme_of = {row: number for number, rows in enumerate(members) for row in rows}

    room = int(1.02 * density * genes * cells) + (sizes.sum() + 20) * cells  # pages that stay unused cost nothing
    values, columns = np.empty(room, np.float32), np.empty(room, np.int32)
    starts = np.zeros(genes + 1, np.int32)
    by_depth = np.repeat(np.arange(cells, dtype=np.int32), np.round(20 * depths).astype(int))
    for row in range(genes):
        if row in programme_of:
            raised = effect * rng.lognormal(0.4, 0.6) * activities[programme_of[row]]
            every_count = rng.poisson(depths * (min(means[row], 0.1) + raised))
            expressing = np.flatnonzero(every_count)
            counts = every_count[expressing]
        else:
            molecules = rng.integers(len(by_depth), size=rng.poisson(means[row] * depths.sum()), dtype=np.int32)
            expressing, counts = np.unique(by_depth[np.sort(molecules)], return_counts=True)
        starts[row + 1] = starts[row] + len(counts)
        places = slice(starts[row], starts[row + 1])
        columns[places] = expressing
        values[places] = counts if as_counts else np.log1p(counts / depths[expressing])
    matrix = sparse.csr_array((genes, cells), dtype=np.float32)
    matrix.data, matrix.indices, matrix.indptr = values[: starts[-1]], columns[: starts[-1]], starts
    return Cells(matrix, [np.sort(rows) for rows in members], activities)


def _gene_means(rng, genes, density, depths):
    """Log-normal means, scaled so that ``density`` of the counts are above 0."""
    shape = rng.lognormal(0, 1.5, genes)

    def excess(scale):
        return -np.expm1(-scale * np.outer(shape, depths[:200])).mean() - density

    return shape * optimize.brentq(excess, 1e-6, 1e3, rtol=1e-3)


def _activities(rng, programmes, cells):
    types = programmes - programmes // 3
    shares = np.geomspace(15, 1, types)
    type_of = rng.choice(types + 1, cells, p=[*(0.8 * shares / shares.sum()), 0.2])
    of_types = [(type_of == number) * rng.gamma(8, 1 / 8, cells) for number in range(types)]
    graded = [(rng.random(cells) < 0.2) * rng.gamma(2, 1 / 2, cells) for _ in range(programmes - types)]
    return np.array(of_types + graded)


def recovery(cells, rankings):
    """For each programme, the largest share of its genes that leads any one of ``rankings`` (rows, best first)."""
    return np.array(
        [
            max((np.isin(ranking[: len(rows)], rows).sum() / len(rows) for ranking in rankings), default=0)
            for rows in cells.programmes
        ]
    )
