"""Attractors among neighbours on a chromosome, which mark amplicons."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from metafeatures.discovery.attractor import top_rows
from metafeatures.discovery.genome import FEWEST_MEASURED, measured_genes, span_of
from metafeatures.discovery.rule import Settings
from metafeatures.discovery.scan_request import seed_names
from metafeatures.discovery.windows import Windows, search_windows
from metafeatures.engine.outcomes import Journal, Outcome, SearchLog
from metafeatures.engine.pools import pool_for
from metafeatures.expression import checked_expression, gene_names, gene_row
from omicport_core.errors import InputError, term
from omicport_core.labelled import Integers
from omicport_core.parameters import real_number, whole_number
from omicport_core.threads import Progress

_WIDEST_WINDOW = 1_000_000  # far more than any chromosome has genes


@dataclass(frozen=True)
class Region:
    """A local attractor.

    Attributes
    ----------
    chromosome : str
        As the genome table spells it.
    cytoband : str
        The bands that ``genes`` span, as in ``chr8q24.21-q24.3``; the chromosome alone if the table gave none.
    genes : tuple of str
        The top genes, ten by default.
    mi : tuple of float
        Their mutual information with the metagene.
    score : float
        The MI at the scan's ``score_position``, by default the 5th highest.
    alpha : float
        The α that gave the highest score.

    See Also
    --------
    scan_local_attractors : Finds them.
    """

    chromosome: str
    cytoband: str
    genes: tuple[str, ...]
    mi: tuple[float, ...]
    score: float
    alpha: float


def scan_local_attractors(
    X: Any,
    genome: pd.DataFrame,
    *,
    seeds: str | Iterable[str] | None = None,
    window: int = 50,
    alphas: float | Sequence[float] = (1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5, 5.5, 6),
    score_position: int = 5,
    top: int = 10,
    max_iter: int = 100,
    tolerance: float = 1e-7,
    bins: int = 6,
    order: int = 3,
    layer: str | None = None,
    n_jobs: int | None = 1,
    progress: Progress | None = None,
    journal: Journal | None = None,
) -> list[Region]:
    """Find attractors within windows of the genome, as cafr's ``attractorScanningGL`` and ``findGLAttractor`` do.

    Parameters
    ----------
    X : DataFrame of shape (n_genes, n_samples), or AnnData
        Expression values, with the genes named as in ``genome``.
    genome : DataFrame
        Indexed by gene, with the columns ``chromosome`` and ``start``, and optionally ``end`` and ``cytoband``. Genes
        are put in order by their midpoints.
    seeds : str or list of str, optional
        Run from these genes only. By default every gene is a seed.
    window : int, default=50
        A run uses the genes within ``window / 2`` positions on either side of its seed. Positions count every gene of
        ``genome``, measured or not, and stop at the end of a chromosome.
    alphas : float or sequence of float, default=(1, 1.5, …, 6)
        The exponents to go through. Each starts from the metagene at which the last one ended.
    score_position : int, default=5
        A result's score is its MI of this rank.
    top : int, default=10
        How many genes to list for each region.
    max_iter : int, default=100
        An α that has not converged after this many iterations gives no result.
    tolerance : float, default=1e-7
        A run has converged when its vector of MI moves by less than this.
    bins : int, default=6
        The number of B-splines in the estimate of MI.
    order : int, default=3
        Their order, which must be less than ``bins``.
    layer : str, optional
        The layer of an AnnData to use in place of its ``X``.
    n_jobs : int, default=1
        Threads to use, or -1 for all. Under ``joblib.parallel_config(backend="dask")``, the cluster's workers. The
        result is the same.
    progress : callable, optional
        Called with the number of seeds done, and their total.
    journal : list, optional
        Receives each seed's outcome. Pass it again, with the same data and options, to resume.

    Returns
    -------
    list of Region
        Best first. One seed gives one region, or none if no α converged.

    Raises
    ------
    InputError
        If ``genome`` lacks positions or shares too few genes with ``X``, or a named seed has too few neighbours.

    See Also
    --------
    scan_attractors : Attractors among all genes, wherever they lie.
    find_attractor : The iteration that each window runs.

    Notes
    -----
    A gene is a seed if at least 10 genes in its window are measured. Its result is that of the α with the highest
    score. Going from the best score down, a result is dropped if its top gene lies within ``window`` positions of the
    top gene of one that was kept.

    References
    ----------
    .. [1] Cheng, Ou Yang and Anastassiou (2013). Biomolecular events in cancer revealed by attractor metagenes.
       PLoS Computational Biology 9(2), e1002920.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X = pd.DataFrame(rng.normal(size=(40, 80)), index=[f"g{row}" for row in range(40)])
    >>> X.iloc[20:30] += 2 * rng.normal(size=80)
    >>> genome = pd.DataFrame({"chromosome": "chr8", "start": range(40)}, index=X.index)
    >>> set(scan_local_attractors(X, genome)[0].genes) == set(X.index[20:30])
    True
    >>> [region] = scan_local_attractors(X, genome, seeds="g25", window=20, top=3)
    >>> len(region.genes)
    3
    """
    matrix = checked_expression(X, layer=layer)
    window = whole_number(window, "window", FEWEST_MEASURED, _WIDEST_WINDOW)
    top = whole_number(top, "top", least=1)
    measured = measured_genes(matrix, genome, window)
    positions = measured["position"].to_numpy()
    windows = Windows(
        matrix,
        rows=measured["row"].to_numpy(),
        firsts=positions.searchsorted(positions - window // 2),
        stops=positions.searchsorted(positions + window // 2, "right"),
        alphas=_checked_alphas(alphas),
        score_position=whole_number(score_position, "score_position", 1, window),
        settings=Settings.checked(max_iter, tolerance, bins, order),
    )
    starts = _seed_positions(seeds, windows)
    outcomes = _search(windows, starts, n_jobs, progress, journal)
    candidates = [outcome for outcome in outcomes if outcome.converged]
    return list(_regions(candidates, windows, measured, window, top))


def _checked_alphas(alphas: Any) -> tuple[float, ...]:
    values = np.ravel(np.asarray(alphas, dtype=object))
    if not len(values):
        raise InputError("alphas is empty. Give at least one α.")
    checked = tuple(real_number(alpha, "Each of alphas") for alpha in values)
    if min(checked) <= 0:  # at 0 every gene weighs the same, in the window or not
        raise InputError(f"Each of alphas must be above 0, not {min(checked):g}.")
    return checked


def _seed_positions(seeds: Any, windows: Windows) -> Integers:
    fewest = max(FEWEST_MEASURED, windows.score_position)
    usable = np.flatnonzero(windows.stops - windows.firsts >= fewest)
    if seeds is None:
        return usable
    names = seed_names(seeds)
    genes = gene_names(windows.matrix)
    rows = [gene_row(genes, name, term("seeds")) for name in names]
    unusable = np.setdiff1d(rows, windows.rows[usable])
    if len(unusable):
        raise InputError(
            f"{genes[unusable[0]]!r} cannot seed a local run. It must vary, be in {term('genome')}, and have at least "
            f"{fewest} measured genes in its window. Choose another seed, or a wider {term('window')}."
        )
    return usable[np.isin(windows.rows[usable], rows)]


def _search(
    windows: Windows, seeds: Integers, n_jobs: int | None, progress: Progress | None, journal: Journal | None
) -> list[Outcome]:
    """The outcome of each seed, in order."""
    options = [seeds, windows.rows, windows.firsts, windows.stops, windows.alphas, windows.score_position]
    log = SearchLog(journal, windows.matrix.values, [*options, asdict(windows.settings)])
    outcomes = list(log.replay())
    # A batch that was cut short is run again whole, since its extent decides the last bits of its sums.
    last_done = outcomes[-1].number if outcomes else -1
    batches: list[Any] = [batch for batch in windows.batches(seeds) if batch[-1] > last_done]
    if progress is not None:
        progress(len(outcomes), len(seeds))
    for outcome in pool_for(n_jobs).map(search_windows, batches, windows):
        if outcome.number <= last_done:
            continue
        log.append(outcome)
        outcomes.append(outcome)
        if progress is not None:
            progress(len(outcomes), len(seeds))
    return outcomes


def _regions(
    candidates: list[Outcome], windows: Windows, measured: pd.DataFrame, window: int, top: int
) -> Iterator[Region]:
    positions = measured["position"].to_numpy()
    covered = np.zeros(len(positions), dtype=bool)
    for candidate in sorted(candidates, key=lambda each: -windows.score(each.profile)):
        in_window = top_rows(candidate.profile, top)
        leaders = windows.firsts[candidate.number] + in_window
        if covered[leaders[0]]:
            continue
        covered |= np.abs(positions - positions[leaders[0]]) <= window
        genes = measured.iloc[leaders]
        yield Region(
            chromosome=genes["chromosome"].iloc[0],
            cytoband=span_of(genes),
            genes=tuple(genes.index),
            mi=tuple(candidate.profile[in_window].tolist()),
            score=windows.score(candidate.profile),
            alpha=windows.alphas[candidate.result],
        )
