"""One attractor from one seed, as cafr finds it."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from metafeatures.blocks import Blocks
from metafeatures.expression import checked_expression, checked_vector, gene_names, gene_row, sample_names
from metafeatures.iteration import Iteration, Run, replace, weigh
from metafeatures.lanes import WIDTH
from metafeatures.similarities import Correlation, Information, RankInformation
from metafeatures.workers import Workers
from omicport_core.errors import InputError, OmicportWarning, listed
from omicport_core.labelled import Floats
from omicport_core.parameters import flag, real_number, whole_number
from omicport_core.threads import thread_count

STRENGTH_RANK = 10
DOMINANT_LEAD = 0.5
_SEED_STAYS_WITHIN = 100


@dataclass(frozen=True, eq=False, repr=False)
class Attractor:
    """A set of co-expressed genes, found as a fixed point of the iteration.

    Attributes
    ----------
    mi : array
        Each gene's signed mutual information with the metagene (or its correlation), in row order.
    metagene : array
        The weighted mean of the genes, per sample.
    genes, samples : Index
    seeds : tuple of str
        The genes whose runs ended here. Empty for a run that started from a vector.
    alpha : float
    converged : bool
    changes : array
        How far ``mi`` moved in each iteration.
    similarity : {"mi", "correlation"}
    """

    mi: Floats
    metagene: Floats
    genes: pd.Index
    samples: pd.Index
    seeds: tuple[str, ...]
    alpha: float
    converged: bool
    changes: Floats
    similarity: str = "mi"

    @property
    def seed(self) -> str | None:
        """The first of ``seeds``."""
        return self.seeds[0] if self.seeds else None

    @property
    def iterations(self) -> int:
        return len(self.changes)

    @property
    def weights(self) -> Floats:
        """Each gene's share of the metagene, in row order."""
        genes = len(self.mi)
        padded = np.pad(self.mi, (0, -genes % WIDTH))[None]
        return weigh(padded, np.array([self.alpha], dtype=float), genes, self.similarity == "correlation")[0, :genes]

    @property
    def strength(self) -> float:
        """The 10th highest MI."""
        return float(highest(self.mi, STRENGTH_RANK)[-1])

    @property
    def dominated(self) -> bool:
        """Whether the top gene leads the second by more than 0.5, so that this is one gene and not a set."""
        return is_dominated(self.mi)

    def top_genes(self, n: int = 10) -> pd.Series:
        """The ``n`` highest values of ``mi``, by gene."""
        rows = top_rows(self.mi, whole_number(n, "n", least=1))
        return pd.Series(self.mi[rows], index=self.genes[rows], name=self.similarity)

    def __repr__(self) -> str:
        ending = "converged in" if self.converged else "unsettled after"
        top = ", ".join(self.top_genes(5).index)
        about = f"strength {self.strength:.3f}, α = {self.alpha:g}, {ending} {self.iterations} iterations"
        return f"<Attractor of {top}, …: {about}>"


def top_rows(mi: Floats, count: int) -> Any:
    """The rows of the ``count`` highest values, highest first and ties in row order."""
    rank = min(count, len(mi))
    rows = np.flatnonzero(mi >= np.partition(mi, -rank)[-rank])
    return rows[np.argsort(-mi[rows], kind="stable")[:count]]


def highest(mi: Floats, count: int) -> Floats:
    """The ``count`` highest values. Those of exactly 0 belong to constant genes, which must change nothing."""
    measured = mi[mi != 0] if mi.any() else mi
    return measured[top_rows(measured, count)]


def is_dominated(mi: Floats) -> bool:
    top = highest(mi, 2)
    return len(top) < 2 or bool(top[0] - top[1] > DOMINANT_LEAD)


class CafrRule:
    """Stop when the summed squared change of the signed MI is under 1e-14, within 100 passes after the seed's own."""

    tolerance = 1e-7
    most_passes = 101

    def update(self, run: Run, similarities: Floats, weights: Floats, metagene: Floats) -> float:
        change = replace(run.profile, similarities)
        return change if run.changes else np.inf


def cafr_iteration(expression: Floats, similarity: str, rank_based: bool, threads: int) -> Iteration:
    if similarity not in ("mi", "correlation"):
        raise InputError(f"similarity must be 'mi' or 'correlation', not {similarity!r}.")
    if flag(rank_based, "rank_based") and similarity == "correlation":
        raise InputError("rank_based applies to mutual information only. Drop it, or use similarity='mi'.")
    genes = Blocks.of(expression, threads)
    if similarity == "correlation":
        return Iteration(genes, Correlation(expression, threads), CafrRule(), signed=True)
    measure = RankInformation(expression, threads) if rank_based else Information(genes, threads)
    return Iteration(genes, measure, CafrRule())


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
