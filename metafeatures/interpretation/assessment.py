"""Which of a scan's attractors to believe."""

from typing import Any

import numpy as np
import pandas as pd

from metafeatures.discovery.attractor import top_rows
from metafeatures.discovery.scan import Scan
from metafeatures.engine.similarities import standardised
from metafeatures.expression import dense_rows
from metafeatures.interpretation.carriers import carrying_samples
from metafeatures.interpretation.chance import false_discovery_rates, log_chances, permuted, same_search
from metafeatures.interpretation.cores import Core, Programmes
from metafeatures.interpretation.recurrence import recurrence
from metafeatures.interpretation.scanned import scanned_matrix
from omicport_core.errors import InputError
from omicport_core.labelled import Flags, Integers, Matrix
from omicport_core.parameters import real_number, whole_number
from omicport_core.threads import Progress, thread_count

_FEWEST_SAMPLES = 3
_LEAST_RECURRENCE = 0.5
_SAME_METAGENE = 0.9  # a correlation


def assess(
    scan: Scan,
    X: Any,
    *,
    fdr: float = 0.05,
    min_genes: int = 5,
    layer: str | None = None,
    random_state: int = 0,
    n_jobs: int | None = 1,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Say which of a scan's attractors to believe, and why the others are not credible.

    A scan also returns sets that chance made, pairs of probes for one gene, outliers, and several forms of one
    programme. An attractor is credible if it is none of these, and recurs when the samples are drawn again.

    Parameters
    ----------
    scan : Scan
        The result of ``scan_attractors``.
    X : DataFrame, array or sparse matrix of shape (genes, samples), or AnnData
        The values that were scanned. Sparse values are never made dense.
    fdr : float, default 0.05
        The false discovery rate to hold. It is also the most often that pure noise gives a credible attractor.
    min_genes : int, default 5
        The fewest core genes that make a programme.
    layer : str, optional
        The layer of an AnnData that was scanned, if it was not ``X``.
    random_state : int, default 0
        The seed of the permutation and the resampling.
    n_jobs : int, default 1
        Threads to use, or -1 for all. The result is the same.
    progress : callable, optional
        Called with the number of seeds done in the search of permuted data, and their total.

    Returns
    -------
    DataFrame
        A row for each attractor, in the scan's order:

        - ``name``, its top gene, and its ``strength``;
        - ``core_size``, the number of genes with at least 0.4 of the top gene's MI (or 0.15, for up to ten genes that
          stand far above the rest), and ``core_genes``, the first ten;
        - ``samples``, how many carry it: leaving out these most extreme ones halves its genes' correlation;
        - ``by_chance``, how many attractors of the permuted data are as convincing, and ``fdr``;
        - ``recurrence``, the share of its core genes that stay near the top in bootstrap samples. It is NaN for an
          attractor that one of the columns above has ruled out;
        - ``echoes``, the position of the stronger, credible attractor that it repeats, or -1;
        - ``credible``, and the ``reason`` in words where that is False.

    Raises
    ------
    InputError
        If ``X`` does not hold the values that were scanned.

    See Also
    --------
    Scan.with_assessment : Keep the result with the scan, so that other functions use the credible attractors.
    enrich : What an attractor is.
    associate : What it goes with.

    Notes
    -----
    Each gene is permuted apart, and the scan is repeated. Real and chance attractors are ranked by E, the number of
    sets of independent genes that would agree as well as their top genes do, by rank tests. If r real and c chance
    attractors rank at least as high as one, its FDR is min(c + 1, E) / r, or the least of those further down.

    An attractor echoes a stronger one if their metagenes correlate at 0.9 or more, or if half of its first ten core
    genes belong to the other. Credible needs three samples and a recurrence of 0.5.

    Credible means that the genes do move together in these samples. A batch effect can be credible too.

    References
    ----------
    Barber and Candès (2015), Annals of Statistics 43, 2055–2085.

    Examples
    --------
    >>> from metafeatures import scan_attractors
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(200, 20))
    >>> X[:15] += 3 * rng.normal(size=20)
    >>> scan = scan_attractors(X)
    >>> table = assess(scan, X)
    >>> len(table) > 10, int(table["credible"].sum())
    (True, 1)
    """
    if not isinstance(scan, Scan):
        raise InputError(f"assess takes the result of scan_attractors and then X, not a {type(scan).__name__}.")
    fdr = real_number(fdr, "fdr", 0, 1)
    min_genes = whole_number(min_genes, "min_genes", least=2)
    rng = np.random.default_rng(whole_number(random_state, "random_state", least=0))
    threads = thread_count(n_jobs)
    matrix = scanned_matrix(scan, X, layer)

    cores = [Core.of(attractor.mi) for attractor in scan]
    table = _described(scan, cores, matrix)

    chance_sets = np.empty(0)
    if scan:
        shuffled = permuted(matrix, rng)
        chance_sets = log_chances(same_search(scan, shuffled, n_jobs, progress), shuffled, min_genes)
        del shuffled
    table["by_chance"], table["fdr"] = false_discovery_rates(log_chances(scan, matrix, min_genes), chance_sets)

    is_candidate = (table["core_size"] >= min_genes) & (table["samples"] >= _FEWEST_SAMPLES) & (table["fdr"] <= fdr)
    table["recurrence"] = np.nan
    table.loc[is_candidate, "recurrence"] = recurrence(scan, np.flatnonzero(is_candidate), matrix, threads, rng)

    is_sound = table["recurrence"] >= _LEAST_RECURRENCE
    table["echoes"] = _echoes(scan, cores, is_sound.to_numpy())
    table["credible"] = is_sound & (table["echoes"] < 0)
    table["reason"] = pd.Series([_reason(row, table, fdr, min_genes) for row in table.itertuples()], dtype=object)
    return table


def _described(scan: Scan, cores: list[Core], matrix: Matrix) -> pd.DataFrame:
    genes = scan.genes.to_numpy()
    rows = []
    for attractor, core in zip(scan, cores, strict=True):
        leaders = genes[core.leaders]
        correlated = core.leaders if len(leaders) > 1 else top_rows(attractor.mi, 2)
        samples = carrying_samples(dense_rows(matrix, correlated), attractor.metagene)
        rows.append((leaders[0], attractor.strength, len(core.rows), ", ".join(leaders), samples))
    types = {"name": object, "strength": float, "core_size": int, "core_genes": object, "samples": int}
    return pd.DataFrame(rows, pd.RangeIndex(len(rows), name="attractor"), list(types)).astype(types)


def _echoes(scan: Scan, cores: list[Core], is_sound: Flags) -> Integers:
    """For each attractor, the stronger credible one that it repeats, or −1."""
    echoes = np.full(len(scan), -1)
    programmes = Programmes()
    credible: list[int] = []
    metagenes = np.empty((np.count_nonzero(is_sound), len(scan.samples)))  # of the credible ones
    for position in np.argsort([-attractor.strength for attractor in scan], kind="stable").tolist():
        [metagene] = standardised(scan[position].metagene[None])
        correlations = metagenes[: len(credible)] @ metagene
        original = programmes.echoed_by(cores[position])
        if credible and correlations.max() >= _SAME_METAGENE:
            original = credible[correlations.argmax()]
        if original is not None:
            echoes[position] = original
        elif is_sound[position]:
            programmes.add(position, cores[position])
            metagenes[len(credible)] = metagene
            credible.append(position)
    return echoes


def _reason(row: Any, table: pd.DataFrame, fdr: float, min_genes: int) -> str:
    """The kind of reason, and after a colon its detail."""
    if row.credible:
        return ""
    if row.echoes >= 0:
        return f"an echo: repeats attractor {row.echoes} ({table['name'].iat[row.echoes]})"
    if row.fdr > fdr:
        return "no stronger than chance" + (": rests on 1 sample" if row.samples <= 1 else "")
    if row.core_size < min_genes:
        return f"too few genes: its core has {row.core_size}"
    if row.samples < _FEWEST_SAMPLES:
        return f"too few samples: rests on {max(row.samples, 1)}"
    return "unstable: does not recur when samples are resampled"
