"""How attractors compare with those of the same search on permuted data."""

import warnings
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from metafeatures.discovery.attractor import Attractor, top_rows
from metafeatures.discovery.scan import Scan, scan_attractors
from metafeatures.expression import dense_rows
from metafeatures.interpretation.evidence import log_chance_sets
from omicport_core.errors import OmicportWarning
from omicport_core.labelled import Floats, Integers, Matrix
from omicport_core.memory import require_memory
from omicport_core.threads import Progress

_VALUES_AT_ONCE = 500_000


def permuted(matrix: Matrix, rng: np.random.Generator) -> Matrix:
    """Each gene's values in an order of its own. Only non-zero values are moved, so dense and sparse input agree."""
    values: Any = matrix.values
    samples = values.shape[1]
    size = values.data.nbytes + values.indices.nbytes if matrix.is_sparse else values.nbytes
    require_memory(size, "A permuted copy of the values", "Use fewer genes.")
    if not matrix.is_sparse:
        shuffled = np.zeros(values.shape)
        for row, gene in zip(shuffled, values, strict=True):
            stored = gene[gene != 0]
            row[rng.choice(samples, len(stored), replace=False)] = stored
        return Matrix(shuffled, matrix.rows, matrix.columns)

    sparse = values.copy()
    sparse.eliminate_zeros()
    for start, stop in zip(sparse.indptr[:-1], sparse.indptr[1:], strict=True):
        sparse.indices[start:stop] = rng.choice(samples, stop - start, replace=False)
    sparse.has_sorted_indices = False
    sparse.sort_indices()
    return Matrix(sparse, matrix.rows, matrix.columns)


def same_search(scan: Scan, matrix: Matrix, n_jobs: int | None, progress: Progress | None) -> Scan:
    """The scan of ``matrix`` by the method, settings and seeds of ``scan``."""
    tried = scan.genes[(scan.seeds["outcome"] != "untried").to_numpy()]
    seeds = None if len(tried) == len(scan.genes) else tried
    search: dict[str, Any] = {"alpha": scan.alpha, "method": scan.method, "rank_based": scan.rank_based}
    # Users would mistake this scan's warnings for warnings about their own data.
    with warnings.catch_warnings(action="ignore", category=OmicportWarning):
        return scan_attractors(matrix, **search, **asdict(scan.settings), seeds=seeds, n_jobs=n_jobs, progress=progress)


def log_chances(attractors: Sequence[Attractor], matrix: Matrix, fewest_genes: int) -> Floats:
    """For each attractor, the log of how many sets of independent genes would agree as well as its top genes."""
    genes, samples = matrix.values.shape
    depth = min(30 if samples < 100 else 10, genes)  # with few samples, each gene tells little
    step = max(_VALUES_AT_ONCE // (depth * samples), 1)
    chances = np.empty(len(attractors))
    for start in range(0, len(attractors), step):
        rows = np.concatenate([top_rows(each.mi, depth) for each in attractors[start : start + step]])
        values = dense_rows(matrix, rows).reshape(-1, depth, samples)
        chances[start : start + step] = log_chance_sets(values, genes, fewest_genes)
    return chances


def false_discovery_rates(observed: Floats, by_chance: Floats) -> tuple[Integers, Floats]:
    """For each attractor, how many of the permuted search's are as convincing, and its false discovery rate.

    Both arguments come from ``log_chances``. The false attractors at or above each one are taken to be those of the
    permuted search, plus one (Barber and Candès 2015). One search cannot tell a count of 1 from 0.001, so where the
    expected number of chance sets is smaller, that is taken.
    """
    chance_counts = np.searchsorted(np.sort(by_chance), observed, "right")
    expected_false = np.exp(np.minimum(observed, np.log1p(chance_counts)))
    order = np.argsort(observed, kind="stable")
    rates = expected_false[order] / np.arange(1, len(order) + 1)
    fdr = np.empty(len(order))
    fdr[order] = np.minimum.accumulate(rates[::-1])[::-1].clip(max=1)
    return chance_counts, fdr
