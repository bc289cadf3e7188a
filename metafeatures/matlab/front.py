"""MATLAB's ``metafeatures``, as its help page documents it."""

import warnings
from typing import Any

import pandas as pd

from metafeatures.engine.iteration import Iteration
from metafeatures.engine.outcomes import Journal, Outcome, SearchLog
from metafeatures.engine.search import run_search
from metafeatures.engine.similarities import Information
from metafeatures.engine.workers import workers_for
from metafeatures.expression import checked_expression, gene_names, sample_names, with_gene_names
from metafeatures.genes import genes_of
from metafeatures.matlab.name_values import DEFAULTS, Settings, checked_settings, refuse_name_value_pairs
from metafeatures.matlab.repetitions import Repetitions
from metafeatures.matlab.result import MetafeaturesResult
from metafeatures.matlab.starts import Starts, checked_starts
from metafeatures.matlab.stopping import MatlabRule, Reading
from omicport_core.errors import OmicportWarning, counted, listed, term
from omicport_core.labelled import Matrix
from omicport_core.memory import require_memory
from omicport_core.threads import Progress, thread_count

_OUR_READING = Reading()


def metafeatures(
    X: Any,
    G: Any = None,
    Alpha: float = DEFAULTS["Alpha"],
    Start: Any = DEFAULTS["Start"],
    Replicates: int = DEFAULTS["Replicates"],
    ReturnUnique: bool = DEFAULTS["ReturnUnique"],
    UniqueTolerance: float = DEFAULTS["UniqueTolerance"],
    Options: dict[str, Any] | None = DEFAULTS["Options"],
    *,
    layer: str | None = None,
    reading: Reading = _OUR_READING,
    progress: Progress | None = None,
    journal: Journal | None = None,
    **in_other_case: Any,
) -> MetafeaturesResult:
    """Find attractor metagenes by the algorithm that MATLAB documents.

    The arguments are MATLAB's, and their names ignore letter case.

    Parameters
    ----------
    X : array, DataFrame or sparse matrix of shape (n_genes, n_samples), or AnnData
        Expression values, with none missing.
    G : sequence of str of shape (n_genes,), optional
        The genes' names. A DataFrame's index serves instead; with neither they are ``Var1`` … ``Varp``.
    Alpha : float, default=5
        A higher power gives more metafeatures. At 0 the result is the mean of all genes.
    Start : {"random", "robust"}, list of gene names, or weights of shape (n_genes, n_runs), default="random"
        ``"robust"`` starts once from every gene. Labelled weights are matched to the genes by name.
    Replicates : int, default=1
        The number of random starts.
    ReturnUnique : bool, default=True
        Drop a result that repeats an earlier one.
    UniqueTolerance : float, default=0.98
        A result is a repeat if its correlation with an earlier kept one is at least this.
    Options : dict, optional
        ``Display`` ("off" or "iter"), ``MaxIter`` (100), ``Tolerance`` (1e-6, on the change in W), ``Streams`` (a
        NumPy Generator or a seed) and ``UseParallel`` (use every core, or the cluster under joblib's Dask backend).
        An empty value, such as ``[]``, means the default.
    layer : str, optional
        The layer of an AnnData to use in place of its ``X``.
    reading : Reading, default=Reading()
        The choices that MATLAB's page leaves open.
    progress : callable, optional
        Called with the number of finished runs, and their total.
    journal : list, optional
        Receives each run's outcome. Pass it again, with the same data and options, to resume.
    **in_other_case : dict
        The options from ``Alpha`` to ``Options``, in any other letter case.

    Returns
    -------
    MetafeaturesResult
        Unpacks to ``M, W, GSorted, GSortedInd``, and tells what became of each run.

    Raises
    ------
    InputError
        If ``X`` has missing values, an option is not valid, or the result could not fit in memory.

    Warns
    -----
    OmicportWarning
        If a run reaches ``MaxIter``, has a constant metagene, or is dropped although you chose its start.

    See Also
    --------
    knnimpute : Fill missing values first.
    scan_attractors : Every attractor of several genes, without the lone genes that ``"robust"`` returns.

    Notes
    -----
    One iteration computes M = Wᵀ X. It then gives each gene j that correlates positively with M the weight
    W_j = I(M, X_j)^α, and the others 0, and scales the weights to sum 1. I is :func:`mutual_information`.

    This follows MATLAB's documentation. MATLAB itself was not run.

    References
    ----------
    .. [1] Cheng, Ou Yang and Anastassiou (2013). Biomolecular events in cancer revealed by attractor metagenes.
       PLoS Computational Biology 9(2), e1002920.

    Examples
    --------
    >>> import numpy as np
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(40, 100))
    >>> X[:5] += 3 * rng.normal(size=100)
    >>> M, W, GSorted, GSortedInd = metafeatures(X, Start=["Var1"])
    >>> M.shape, sorted(GSorted[:5, 0])
    ((1, 100), ['Var1', 'Var2', 'Var3', 'Var4', 'Var5'])
    """
    refuse_name_value_pairs(G, Alpha)
    arguments = (Alpha, Start, Replicates, ReturnUnique, UniqueTolerance, Options)
    settings = checked_settings(dict(zip(DEFAULTS, arguments, strict=True)), in_other_case)
    matrix = with_gene_names(checked_expression(X, layer=layer), G)
    names, samples = gene_names(matrix), sample_names(matrix)
    _require_room(settings.replicates, matrix)
    starts = checked_starts(settings.start, settings.replicates, names, matrix.rows, settings.generator)
    _require_room(len(starts.names), matrix)

    threads = thread_count(settings.n_jobs)
    genes = genes_of(matrix.values, threads)
    information = Information(genes, threads, reading.bins, reading.order)
    iteration = Iteration(genes, information, MatlabRule(settings.tolerance, settings.most_passes, reading))
    search = Repetitions(genes, starts, settings, reading)
    options = [genes.rows, starts.source, settings.alpha, settings.unique_tolerance, repr(iteration.rule)]
    run_search(search, workers_for(iteration, settings.n_jobs), progress, SearchLog(journal, matrix.values, options))

    runs = _table_of_runs(search.history, starts)
    if settings.display:
        _display(search.history, starts)
    _warn(runs, starts, settings)
    changes = tuple(run.changes for run in search.history if run.verdict == "kept")
    return MetafeaturesResult(search.metagenes, search.weights.T, names, samples, runs, changes)


def _require_room(runs: int, matrix: Matrix) -> None:
    genes, samples = matrix.values.shape
    working_copy = 0 if matrix.is_sparse else genes * samples
    require_memory(
        8 * (runs * (genes + 2 * samples + 100) + working_copy),
        f"Keeping up to {counted(runs, 'metafeature')} of {genes:,} genes",
        f"Use fewer genes or starts, or {term('scan_attractors')}, which keeps only attractors of several genes.",
    )


def _table_of_runs(history: list[Outcome], starts: Starts) -> pd.DataFrame:
    rows = [(starts.names[run.number], len(run.changes), run.converged, run.verdict, run.result) for run in history]
    return pd.DataFrame(rows, columns=["start", "iterations", "converged", "outcome", "metafeature"])


def _display(history: list[Outcome], starts: Starts) -> None:
    for run in history:
        print(f"Run {run.number + 1} ({starts.names[run.number]}): {run.verdict}")
        for iteration, change in enumerate(run.changes, 1):
            print(f"  iteration {iteration:3d}   change {change:.3e}")


def _warn(runs: pd.DataFrame, starts: Starts, settings: Settings) -> None:
    constant = runs["outcome"] == "constant"
    dropped = runs["outcome"].isin(["duplicate", "joined"]) & starts.chosen_by_user
    for affected, what in (
        (constant, "gave no result, because the metagene is the same in every sample"),
        (
            ~runs["converged"] & ~constant,
            f"did not converge within {term('MaxIter')} ({settings.most_passes}); the last iterate is used",
        ),
        (
            dropped,
            f"repeated an earlier result and got no row in M. Each row is named in {term('.starts')}, and "
            f"{term('ReturnUnique=False')} keeps them all",
        ),
    ):
        if affected.any():
            message = f"{counted(affected.sum(), 'run')} of {len(runs):,} ({listed(runs['start'][affected])}) {what}."
            warnings.warn(message, OmicportWarning, stacklevel=3)
