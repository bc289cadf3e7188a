"""Every attractor of a cohort."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from metafeatures.discovery.adaptive import ADAPTIVE_TOLERANCE
from metafeatures.discovery.advice import advice_on_seeds, advice_on_weights, resembles_single_cells, warn_of
from metafeatures.discovery.attractor import Attractor
from metafeatures.discovery.cafr_scan import cafr_scan
from metafeatures.discovery.complete.complete_scan import complete_scan
from metafeatures.discovery.programmes.adaptive_scan import adaptive_scan
from metafeatures.discovery.rule import DEFAULT_SETTINGS, Settings
from metafeatures.discovery.scan_request import COMPLETE_MAX_ITER, Findings, ScanRequest, seed_names
from metafeatures.engine.outcomes import Journal, SearchLog
from metafeatures.expression import checked_expression, gene_names, gene_row, sample_names, varying_rows
from omicport_core.errors import InputError, OmicportWarning, counted, listed, term
from omicport_core.labelled import Flags
from omicport_core.parameters import flag, real_number
from omicport_core.threads import Progress

_METHODS = {"complete": (complete_scan, COMPLETE_MAX_ITER), "cafr": (cafr_scan, DEFAULT_SETTINGS.max_iter)}

ASSESSMENT_COLUMNS = {
    "name": object,
    "strength": float,
    "core_size": int,
    "core_genes": object,
    "samples": int,
    "by_chance": int,
    "fdr": float,
    "recurrence": float,
    "echoes": int,
    "credible": bool,
    "reason": object,
}


@dataclass(frozen=True, eq=False, repr=False)
class Scan(Sequence[Attractor]):
    """A sequence of attractors: strongest first, or for ``method="cafr"`` in the order found.

    Attributes
    ----------
    attractors : tuple of Attractor
        The items of the sequence.
    genes, samples : Index
        The names of the rows and columns that were scanned.
    alpha : float or "adaptive"
        The power that turned MI into weights. In an adaptive scan each attractor has its own.
    seeds : DataFrame of shape (n_genes, 3)
        What became of each gene as a seed. ``outcome`` is ``found`` (an attractor is named after it), ``duplicate``
        (it leads to one too), ``dominated`` (by one gene), ``unsettled`` (it did not converge), ``constant``,
        ``untried`` (not among ``seeds``) or, in cafr's scan and the adaptive one, ``skipped``. ``attractor`` is
        the position of the attractor that it leads to, or -1. ``iterations`` counts those that were run, which
        shortcuts make fewer.
    method : {"complete", "cafr"}
        How the seeds were searched.
    rank_based : bool
        Whether MI was taken between ranks.
    settings : Settings
        The ``max_iter``, ``tolerance``, ``bins`` and ``order`` that were used.
    assessment : DataFrame or None
        The result of :func:`assess`, with a row for each attractor. None if the scan has not been assessed.

    See Also
    --------
    scan_attractors : Make a scan.
    omicport.save_scan : Keep one.
    """

    attractors: tuple[Attractor, ...]
    genes: pd.Index
    samples: pd.Index
    alpha: float | Literal["adaptive"]
    seeds: pd.DataFrame
    method: str = "complete"
    rank_based: bool = False
    settings: Settings = DEFAULT_SETTINGS
    assessment: pd.DataFrame | None = None

    def __len__(self) -> int:
        return len(self.attractors)

    def __getitem__(self, position: Any) -> Any:
        return self.attractors[position]

    @property
    def advice(self) -> list[str]:
        """What to try, if nearly every seed stayed alone or one gene holds most of an attractor's weight."""
        adaptive = self.alpha == "adaptive"
        credible = list(self.credible.values())
        return advice_on_seeds(self.seeds["outcome"], adaptive) + advice_on_weights(credible, adaptive)

    @property
    def credible(self) -> dict[int, Attractor]:
        """The credible attractors by position, or all of them if the scan has not been assessed."""
        if self.assessment is None:
            return dict(enumerate(self))
        return {position: self[position] for position in np.flatnonzero(self.assessment["credible"]).tolist()}

    def with_assessment(self, assessment: pd.DataFrame) -> "Scan":
        """This scan with the result of :func:`assess`, so that what takes it uses only the credible attractors."""
        is_table = isinstance(assessment, pd.DataFrame) and set(ASSESSMENT_COLUMNS) <= set(assessment)
        top_genes = [attractor.genes[attractor.mi.argmax()] for attractor in self]
        if not is_table or assessment["name"].tolist() != top_genes:
            raise InputError("with_assessment takes the whole result of assess for this scan, in the scan's order.")
        table = assessment[list(ASSESSMENT_COLUMNS)].astype(ASSESSMENT_COLUMNS)
        return replace(self, assessment=table.set_axis(pd.RangeIndex(len(self), name="attractor")))

    def to_frame(self, top: int = 10, *, everything: bool = False) -> pd.DataFrame:
        """A tidy table, with a row for each of the ``top`` genes of each credible attractor.

        With ``everything`` the other attractors follow, and the columns ``credible`` and ``reason`` tell them apart.
        The table of an adaptive scan also has the column ``alpha``.
        """
        attractors = self.credible | dict(enumerate(self)) if everything else self.credible
        rows = []
        for position, attractor in attractors.items():
            description = (position, attractor.seed, len(attractor.seeds), attractor.strength)
            weights = np.sort(attractor.weights)[::-1]
            for rank, (gene, mi) in enumerate(attractor.top_genes(top).items()):
                rows.append((*description, rank + 1, gene, mi, weights[rank]))
        table = pd.DataFrame(rows, columns=["attractor", "seed", "seeds", "strength", "rank", "gene", "mi", "weight"])
        if self.alpha == "adaptive":
            table["alpha"] = [self[position].alpha for position in table["attractor"]]
        if everything and self.assessment is not None:
            return table.join(self.assessment[["credible", "reason"]], on="attractor")
        return table

    def __repr__(self) -> str:
        outcomes = ", ".join(f"{count:,} {outcome}" for outcome, count in self.seeds["outcome"].value_counts().items())
        shape = f"{counted(len(self.genes), 'gene')} × {len(self.samples):,} samples"
        alpha = "adaptive α" if self.alpha == "adaptive" else f"α = {self.alpha:g}"
        return f"<Scan of {shape} at {alpha}: {counted(len(self), 'attractor')}; seeds: {outcomes}>"


def scan_attractors(
    X: Any,
    *,
    alpha: float | Literal["adaptive"] = 5,
    method: Literal["complete", "cafr"] = "complete",
    seeds: Iterable[str] | None = None,
    rank_based: bool = False,
    max_iter: int | None = None,
    tolerance: float | None = None,
    bins: int = 6,
    order: int = 3,
    layer: str | None = None,
    n_jobs: int | None = 1,
    progress: Progress | None = None,
    journal: Journal | None = None,
) -> Scan:
    """Find every attractor: each set of co-expressed genes that the run from some gene converges to.

    Parameters
    ----------
    X : array, DataFrame or sparse matrix of shape (n_genes, n_samples), or AnnData
        Log expression, with no missing values. An AnnData has its cells in rows.
    alpha : float or "adaptive", default 5
        A higher power gives more, and smaller, attractors. ``"adaptive"`` lists each programme once, at the α that
        makes it strongest. Use it for single cells.
    method : {"complete", "cafr"}, default "complete"
        ``"complete"`` lists the end of every seed's run, whatever the order of the rows. ``"cafr"`` gives the list of
        cafr's ``attractorScanning``, which skips most seeds, so it misses attractors and depends on that order.
    seeds : list of str, optional
        Start only from these genes. All the genes still take part in each run.
    rank_based : bool, default False
        Take MI between ranks.
    max_iter : int, optional
        The iterations that a run may take: 2,000 by default, and 100 for ``method="cafr"`` or an adaptive α.
    tolerance : float, optional
        A run has converged when its vector of MI moves by less than this. It is the root of cafr's ``epsilon``: 1e-7
        by default, and 3.2e-4 for an adaptive α.
    bins : int, default 6
        The number of splines in the estimate of MI.
    order : int, default 3
        Their order. 3 is quadratic.
    layer : str, optional
        The layer of an AnnData to use, instead of its ``X``.
    n_jobs : int, default 1
        Threads to use, or -1 for all. Under ``joblib.parallel_config(backend="dask")``, the cluster's workers.
        The result is the same to the last bit.
    progress : callable, optional
        Called with the number of seeds accounted for, and their total.
    journal : list, optional
        Receives each run's outcome. Pass it again, with the same data and options, to resume.

    Returns
    -------
    Scan
        A sequence of :class:`Attractor`. Its ``seeds`` tell what became of each gene.

    Raises
    ------
    InputError
        If ``X`` has missing or infinite values, a seed is not one of its genes, or an option is out of range.

    Warns
    -----
    OmicportWarning
        If some runs of a complete scan did not converge. If ``X`` is sparse or mostly zeros, also with ``Scan.advice``.

    See Also
    --------
    find_attractor : Follow one seed.
    consensus : Find the attractors that several cohorts share.

    Notes
    -----
    A run starts with a gene as the metagene m, and repeats m ← Σᵢ max(I(m, xᵢ), 0)^α xᵢ, where I is the signed,
    normalised mutual information. A result is left out if its top gene's MI leads the second's by more than 0.5.
    Results whose metagenes correlate above 0.9999 are one attractor.

    The complete scan follows most seeds only until it is clear where they end, and may credit up to 1% of them to
    another attractor. Every returned number comes from exact passes under cafr's stopping rule. With a lower
    ``max_iter`` or a looser ``tolerance`` than the defaults, every seed is run exactly, which is slower.

    An adaptive scan lowers each seed's α as :func:`find_attractor` does, but stops before the run turns into another
    programme, and tries 1.5 and 1.25 for a seed that is still alone at 2. Without ``seeds`` it starts from the genes
    that correlate best with others, and skips those that a programme already explains. It runs on this machine.

    References
    ----------
    Cheng, Ou Yang and Anastassiou (2013). Biomolecular events in cancer revealed by attractor metagenes.
    PLoS Computational Biology 9, e1002920.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(60, 100))
    >>> X[:12] += 3 * rng.normal(size=100)
    >>> X[30:45] += 3 * rng.normal(size=100)
    >>> [len(attractor.seeds) for attractor in scan_attractors(X)]
    [15, 12]
    """
    if not isinstance(method, str) or method not in _METHODS:
        raise InputError(f"method must be 'complete' or 'cafr', not {method!r}.")
    search, default_max_iter = _METHODS[method]
    adaptive = isinstance(alpha, str) and alpha == "adaptive"
    if adaptive and method == "cafr":
        raise InputError("cafr's scan has one α. Give alpha a number, or use the complete method.")
    if adaptive:
        search, default_max_iter = adaptive_scan, DEFAULT_SETTINGS.max_iter
    if tolerance is None:
        tolerance = ADAPTIVE_TOLERANCE if adaptive else DEFAULT_SETTINGS.tolerance
    settings = Settings.checked(default_max_iter if max_iter is None else max_iter, tolerance, bins, order)
    power = np.nan if adaptive else real_number(alpha, "alpha", least=0)
    alpha = "adaptive" if adaptive else power
    rank_based = flag(rank_based, "rank_based")
    matrix = checked_expression(X, layer=layer)
    genes, samples = gene_names(matrix), sample_names(matrix)
    chosen = _chosen_seeds(seeds, genes)

    request = ScanRequest(matrix.values, chosen, varying_rows(matrix), power, rank_based, settings)
    log = SearchLog(journal, matrix.values, [method, chosen, alpha, rank_based, asdict(settings)])
    findings = search(request, n_jobs, progress, log)

    attractors = tuple(
        Attractor(
            mi=found.profile,
            metagene=found.metagene,
            genes=genes,
            samples=samples,
            seeds=tuple(genes[rows]),
            alpha=power if found.alpha is None else found.alpha,
            converged=True,
            changes=found.changes,
        )
        for found, rows in zip(findings.found, findings.seeds_of, strict=True)
    )
    if search is complete_scan:
        _warn_of_unsettled_runs(findings, genes, settings)
    fates = {"outcome": findings.verdicts, "attractor": findings.attractors, "iterations": findings.iterations}
    scan = Scan(attractors, genes, samples, alpha, pd.DataFrame(fates, index=genes), method, rank_based, settings)
    if resembles_single_cells(matrix):
        warn_of(scan.advice)
    return scan


def _chosen_seeds(seeds: Any, genes: pd.Index) -> Flags:
    if seeds is None:
        return np.ones(len(genes), dtype=bool)
    names = seed_names(seeds)
    wanted = pd.Index([str(name) for name in names])
    for name in wanted.difference(genes, sort=False):
        gene_row(genes, name, term("seeds"))  # raises, with the nearest spellings
    return genes.isin(wanted)


def _warn_of_unsettled_runs(findings: Findings, genes: pd.Index, settings: Settings) -> None:
    unsettled = genes[findings.verdicts == "unsettled"]
    if len(unsettled):
        message = (
            f"The runs from {counted(len(unsettled), 'seed')} ({listed(unsettled)}) did not converge within "
            f"{counted(settings.max_iter, 'iteration')}, and give no attractor."
        )
        warnings.warn(message, OmicportWarning, stacklevel=3)
