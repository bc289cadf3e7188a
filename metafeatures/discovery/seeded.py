"""One attractor from one seed."""

import warnings
from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from metafeatures.discovery.attractor import Attractor
from metafeatures.discovery.rule import cafr_iteration
from metafeatures.engine.iteration import Run
from metafeatures.engine.workers import Workers
from metafeatures.expression import checked_expression, checked_vector, gene_names, gene_row, sample_names
from omicport_core.errors import InputError, OmicportWarning, listed
from omicport_core.parameters import real_number
from omicport_core.threads import thread_count

_SEED_STAYS_WITHIN = 100


def find_attractor(
    X: Any,
    seed: Any,
    *,
    alpha: float | Literal["adaptive"] | None = None,
    rank_based: bool = False,
    similarity: Literal["mi", "correlation"] = "mi",
    n_jobs: int | None = 1,
) -> Attractor:
    """Follow one seed to its attractor, as cafr does.

    Each gene is weighted by its mutual information with the metagene to the power ``alpha``, and the weighted mean is
    the next metagene. A run that has not settled after 100 iterations is returned with ``converged=False``.

    Parameters
    ----------
    X : array or DataFrame, genes × samples
    seed : str, array or Series
        A gene's name, or one value per sample. Genes without names are ``Var1`` … ``Varp``.
    alpha : float or "adaptive", optional
        5 by default, and 10 for correlation. ``"adaptive"`` tries 5, 4, 3 and 2, and then steps of 0.1 around the
        best: the strongest attractor that keeps the seed among its top 100 genes.
    rank_based : bool
        Take MI between ranks. The metagene still sums the values themselves.
    similarity : {"mi", "correlation"}
        With Pearson correlation, genes that oppose the metagene get negative weights.
    n_jobs : int
        Threads to use, or -1 for all. The result is the same.

    Examples
    --------
    >>> import pandas as pd
    >>> rng = np.random.default_rng(0)
    >>> X = pd.DataFrame(rng.normal(size=(40, 100)), index=[f"g{row}" for row in range(40)])
    >>> X.iloc[:12] += 3 * rng.normal(size=100)
    >>> attractor = find_attractor(X, "g3")
    >>> attractor.converged, set(attractor.top_genes(12).index) == set(X.index[:12])
    (True, True)
    """
    matrix = checked_expression(X)
    genes = gene_names(matrix)
    row = gene_row(genes, seed, "seed") if np.ndim(seed) == 0 else None
    start = checked_vector(seed, matrix, "seed") if row is None else matrix.values[row]
    adaptive = isinstance(alpha, str) and alpha == "adaptive"
    if adaptive and row is None:
        raise InputError("alpha='adaptive' keeps the seed among the top genes, so seed must be a gene's name.")
    threads = thread_count(n_jobs)
    workers = Workers(cafr_iteration(matrix.values, similarity, rank_based, threads), threads)

    def settle(alphas: list[float]) -> list[Attractor]:
        runs = [Run(0, each, start, np.zeros(workers.iteration.genes.padded_rows)) for each in alphas]
        if any(run.state == "constant" for run in workers.finish(runs)):
            raise InputError(
                "The seed gives no attractor: it has the same value in every sample, or no gene rises with it. "
                "Choose a seed that varies."
            )
        seeds = () if row is None else (genes[row],)
        return [
            Attractor(
                run.profile[: len(genes)],
                run.metagene,
                genes,
                sample_names(matrix),
                seeds,
                run.alpha,
                run.state == "converged",
                np.array(run.changes[1:]),
                similarity,
            )
            for run in runs
        ]

    if adaptive and row is not None:
        return _strongest_around(row, settle)
    default = 10 if similarity == "correlation" else 5
    return settle([real_number(default if alpha is None else alpha, "alpha", least=0)])[0]


def _strongest_around(row: int, settle: Callable[[list[float]], list[Attractor]]) -> Attractor:
    def keeps_seed(attractor: Attractor) -> bool:
        return int(np.count_nonzero(attractor.mi > attractor.mi[row])) < _SEED_STAYS_WITHIN

    def merit(attractor: Attractor) -> tuple[bool, float]:
        return attractor.converged, attractor.strength

    coarse = settle([5.0, 4.0, 3.0, 2.0])
    if (best := max(filter(keeps_seed, coarse), key=merit, default=None)) is None:
        message = (
            f"No α from 5 to 2 keeps {listed(coarse[0].seeds)} in the top {_SEED_STAYS_WITHIN} genes, so α = 5 is used."
        )
        warnings.warn(message, OmicportWarning, stacklevel=3)
        return coarse[0]
    fine = settle([tenths / 10 for tenths in range(49, 20, -1) if 0 < abs(tenths - 10 * best.alpha) < 10])
    return max(filter(keeps_seed, [best, *fine]), key=merit)
