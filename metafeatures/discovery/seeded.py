"""One attractor from one seed."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from metafeatures.discovery.adaptive import ADAPTIVE_TOLERANCE, SEED_STAYS_WITHIN, SeedKeepingRule, strongest_alpha
from metafeatures.discovery.advice import advice_on_weights, resembles_single_cells, warn_of
from metafeatures.discovery.attractor import Attractor
from metafeatures.discovery.rule import DEFAULT_SETTINGS, Settings, cafr_iteration
from metafeatures.engine.iteration import Run
from metafeatures.engine.workers import Workers
from metafeatures.expression import checked_expression, checked_vector, dense_rows, gene_names, gene_row, sample_names
from omicport_core.errors import InputError, OmicportWarning, listed
from omicport_core.labelled import Floats, Matrix
from omicport_core.parameters import real_number
from omicport_core.threads import thread_count


def find_attractor(
    X: Any,
    seed: Any,
    *,
    alpha: float | Literal["adaptive"] | None = None,
    max_iter: int = 100,
    tolerance: float | None = None,
    bins: int = 6,
    order: int = 3,
    rank_based: bool = False,
    similarity: Literal["mi", "correlation"] = "mi",
    layer: str | None = None,
    n_jobs: int | None = 1,
) -> Attractor:
    """Follow one seed to its attractor, as cafr's ``findAttractor`` does.

    Parameters
    ----------
    X : array, sparse matrix or DataFrame of shape (n_genes, n_samples), or AnnData
        Expression values, usually on a log scale.
    seed : str, or array or Series of shape (n_samples,)
        A gene's name, or one value per sample. Genes without names are ``Var1`` … ``Varp``.
    alpha : float or "adaptive", optional
        The exponent of the weights: 5 by default, and 10 for correlation. ``"adaptive"`` chooses it for the seed.
    max_iter : int, default=100
        A run that has not converged after this many iterations is returned with ``converged=False``.
    tolerance : float, optional
        A run has converged when its vector of MI moves by less than this: 1e-7 by default, and √1e-7 for
        ``alpha="adaptive"``. It is the square root of cafr's ``epsilon``.
    bins : int, default=6
        The number of B-splines in the estimate of MI.
    order : int, default=3
        Their order (3 is quadratic), which must be less than ``bins``.
    rank_based : bool, default=False
        Take MI between ranks. The metagene still sums the values themselves.
    similarity : {"mi", "correlation"}, default="mi"
        With Pearson correlation, genes that oppose the metagene get negative weights.
    layer : str, optional
        The layer of an AnnData to use in place of its ``X``.
    n_jobs : int, default=1
        Threads to use, or -1 for all. The result is the same.

    Returns
    -------
    Attractor
        Each gene's signed MI with the metagene, in row order, as ``mi``; also ``metagene``, ``alpha`` and
        ``converged``.

    Raises
    ------
    InputError
        If ``X`` has missing values, the seed is unknown or constant, or a setting is out of range.

    Warns
    -----
    OmicportWarning
        If ``alpha="adaptive"`` has no result. The run at α = 5 is then returned with ``converged=False``.
        Also if the data are mostly zeros, as single cells are, and one gene holds most of the weight.

    See Also
    --------
    scan_attractors : The attractors of all seeds.
    metafeatures : The same iteration, with MATLAB's starts and stopping rule.

    Notes
    -----
    Each iteration weights gene *j* by w_j = max(I(x_j, m), 0)^α, where I is the signed MI and m the metagene. The next
    metagene is Σ w_j x_j / Σ w_j.

    Adaptive α follows CASCC [2]_. It goes down from 5 in steps of 1, as far as 2, and then from the last good value in
    steps of 0.1. Each descent ends at the first run that does not converge, lets the seed out of its top 100 genes,
    or has a lower 10th MI than the run before.

    References
    ----------
    .. [1] Cheng, Ou Yang and Anastassiou (2013). Biomolecular events in cancer revealed by attractor metagenes.
       PLoS Computational Biology 9(2), e1002920.
    .. [2] Cai and Anastassiou (2024). CASCC: a co-expression-assisted single-cell RNA-seq data clustering method.
       Bioinformatics 40(5), btae283.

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
    matrix = checked_expression(X, layer=layer)
    start = Seed.checked(seed, matrix)
    adaptive = isinstance(alpha, str) and alpha == "adaptive"
    if tolerance is None:
        tolerance = ADAPTIVE_TOLERANCE if adaptive else DEFAULT_SETTINGS.tolerance
    if alpha is None:
        alpha = 10 if similarity == "correlation" else 5
    finder = Finder(matrix, similarity, rank_based, n_jobs, Settings.checked(max_iter, tolerance, bins, order))
    attractor = finder.adapt(start) if adaptive else finder.settle([start], [alpha])[0]

    if resembles_single_cells(matrix):
        warn_of(advice_on_weights([attractor], adaptive))
    if adaptive and not attractor.converged:
        message = (
            f"At α = 5, the run from {attractor.seed!r} does not converge with that gene among its top "
            f"{SEED_STAYS_WITHIN}, so adaptive α has no result. The run is returned with converged=False. "
            "Try another seed, or a fixed alpha."
        )
        warnings.warn(message, OmicportWarning, stacklevel=2)
    return attractor


@dataclass(frozen=True)
class Seed:
    """Where a run starts: one value per sample, and the gene's row if it is a gene."""

    values: Floats
    row: int | None

    @classmethod
    def checked(cls, seed: Any, matrix: Matrix) -> "Seed":
        if np.ndim(seed) > 0:
            return cls(checked_vector(seed, matrix, "seed"), None)
        row = gene_row(gene_names(matrix), seed, "seed")
        return cls(dense_rows(matrix, [row])[0], row)


class Finder:
    """A matrix, made ready once for any number of runs."""

    def __init__(
        self,
        matrix: Matrix,
        similarity: str,
        rank_based: bool,
        n_jobs: int | None,
        settings: Settings = DEFAULT_SETTINGS,
    ) -> None:
        self.genes = gene_names(matrix)
        self.samples = sample_names(matrix)
        self.similarity = similarity
        self.threads = thread_count(n_jobs)
        self.iteration = cafr_iteration(matrix.values, similarity, rank_based, self.threads, settings)

    def settle(self, seeds: Sequence[Seed], alphas: Sequence[object]) -> list[Attractor]:
        """The attractor of each seed at each α."""
        runs = [self._start(number, seed, alpha) for number, seed in enumerate(seeds) for alpha in alphas]
        Workers(self.iteration, self.threads).finish(runs)
        return [self._attractor(run, seeds[run.number]) for run in runs]

    def adapt(self, seed: Seed) -> Attractor:
        """The attractor of a gene at its adaptive α. If there is none, the run at α = 5, marked as not converged."""
        if seed.row is None:
            raise InputError("alpha='adaptive' keeps the seed among the top genes, so seed must be a gene's name.")
        usual = self.iteration.rule
        rule = SeedKeepingRule(usual.tolerance, usual.most_passes, seed_row=seed.row, gene_count=len(self.genes))
        workers = Workers(replace(self.iteration, rule=rule), self.threads)

        def run_at(alpha: float) -> Attractor:
            [run] = workers.finish([self._start(0, seed, alpha)])
            return self._attractor(run, seed)

        return strongest_alpha(run_at)

    def _start(self, number: int, seed: Seed, alpha: object) -> Run:
        profile = np.zeros(self.iteration.genes.padded_rows)
        return Run(number, real_number(alpha, "alpha", least=0), seed.values, profile)

    def _attractor(self, run: Run, seed: Seed) -> Attractor:
        names = () if seed.row is None else (self.genes[seed.row],)
        if run.state == "constant":
            raise InputError(
                f"The seed {listed(names) or 'vector'} gives no attractor: it has the same value in every sample, or "
                "no gene rises with it. Choose a seed that varies."
            )
        return Attractor(
            mi=run.profile[: len(self.genes)],
            metagene=run.metagene,
            genes=self.genes,
            samples=self.samples,
            seeds=names,
            alpha=run.alpha,
            converged=run.state == "converged",
            changes=np.array(run.changes[1:]),
            similarity=self.similarity,
        )
