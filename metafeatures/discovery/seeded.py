"""One attractor from one seed."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from metafeatures.discovery.attractor import Attractor
from metafeatures.discovery.rule import cafr_iteration
from metafeatures.engine.iteration import Run
from metafeatures.engine.workers import Workers
from metafeatures.expression import checked_expression, checked_vector, gene_names, gene_row, sample_names
from omicport_core.errors import InputError, OmicportWarning, listed
from omicport_core.labelled import Floats, Matrix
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
    start = Seed.checked(seed, matrix)
    adaptive = isinstance(alpha, str) and alpha == "adaptive"
    if adaptive and start.row is None:
        raise InputError("alpha='adaptive' keeps the seed among the top genes, so seed must be a gene's name.")
    finder = Finder(matrix, similarity, rank_based, n_jobs)
    if adaptive:
        return _strongest_around(start, finder)
    default = 10 if similarity == "correlation" else 5
    return finder.settle([start], [default if alpha is None else alpha])[0]


@dataclass(frozen=True)
class Seed:
    values: Floats
    row: int | None  # where it is a gene

    @classmethod
    def checked(cls, seed: Any, matrix: Matrix) -> "Seed":
        if np.ndim(seed) > 0:
            return cls(checked_vector(seed, matrix, "seed"), None)
        row = gene_row(gene_names(matrix), seed, "seed")
        return cls(matrix.values[row], row)


class Finder:
    """A matrix, made ready once for any number of runs."""

    def __init__(self, matrix: Matrix, similarity: str, rank_based: bool, n_jobs: int | None) -> None:
        self.genes, self.samples, self.similarity = gene_names(matrix), sample_names(matrix), similarity
        threads = thread_count(n_jobs)
        self.workers = Workers(cafr_iteration(matrix.values, similarity, rank_based, threads), threads)

    def settle(self, seeds: Sequence[Seed], alphas: Sequence[object]) -> list[Attractor]:
        """The attractor of each seed at each α."""
        padded_rows = self.workers.iteration.genes.padded_rows
        runs = [
            Run(number, real_number(alpha, "alpha", least=0), seed.values, np.zeros(padded_rows))
            for number, seed in enumerate(seeds)
            for alpha in alphas
        ]
        return [self._attractor(run, seeds[run.number]) for run in self.workers.finish(runs)]

    def _attractor(self, run: Run, seed: Seed) -> Attractor:
        names = () if seed.row is None else (self.genes[seed.row],)
        if run.state == "constant":
            raise InputError(
                f"The seed {listed(names) or 'vector'} gives no attractor: it has the same value in every sample, or "
                "no gene rises with it. Choose a seed that varies."
            )
        mi, converged, changes = run.profile[: len(self.genes)], run.state == "converged", np.array(run.changes[1:])
        return Attractor(
            mi, run.metagene, self.genes, self.samples, names, run.alpha, converged, changes, self.similarity
        )


def _strongest_around(seed: Seed, finder: Finder) -> Attractor:
    def keeps_seed(attractor: Attractor) -> bool:
        return int(np.count_nonzero(attractor.mi > attractor.mi[seed.row])) < _SEED_STAYS_WITHIN

    def merit(attractor: Attractor) -> tuple[bool, float]:
        return attractor.converged, attractor.strength

    coarse = finder.settle([seed], [5, 4, 3, 2])
    if (best := max(filter(keeps_seed, coarse), key=merit, default=None)) is None:
        message = f"No α from 5 to 2 keeps {coarse[0].seed!r} in the top {_SEED_STAYS_WITHIN} genes, so α = 5 is used."
        warnings.warn(message, OmicportWarning, stacklevel=3)
        return coarse[0]
    nearby = [tenths / 10 for tenths in range(49, 20, -1) if 0 < abs(tenths - 10 * best.alpha) < 10]
    return max(filter(keeps_seed, [best, *finder.settle([seed], nearby)]), key=merit)
