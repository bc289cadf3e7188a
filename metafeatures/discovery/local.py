"""Attractors among neighbours on a chromosome, which mark amplicons."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from metafeatures.discovery.attractor import top_rows
from metafeatures.discovery.rule import CafrRule
from metafeatures.engine.iteration import Iteration, Run
from metafeatures.engine.similarities import Information
from metafeatures.engine.workers import Workers
from metafeatures.expression import checked_expression, gene_names
from metafeatures.simd.blocks import Blocks
from omicport_core.errors import InputError, listed, term
from omicport_core.labelled import Floats, as_floats, as_text
from omicport_core.names import match_names
from omicport_core.threads import Progress, map_threads, thread_count

_NAMED_CHROMOSOME = re.compile(r"^(chr)?(\d+|[XY])(?=[pq]|cen)", re.IGNORECASE)  # NCBI's "8q24.3" is UCSC's "q24.3"
_REACH = 25  # positions on either side of a seed
_FEWEST_MEASURED = 10
_ALPHAS = np.arange(1, 6.5, 0.5).tolist()
_SCORE_RANK = 5
_TOP_GENES = 10
_SEEDS_AT_ONCE = 32  # neighbours share most of their windows, and so can share sweeps


@dataclass(frozen=True)
class Region:
    """A local attractor.

    Attributes
    ----------
    chromosome : str
    cytoband : str
        The bands that ``genes`` span, as in ``chr8q24.21-q24.3``; the chromosome alone if the table gave none.
    genes, mi : tuple
        The top ten genes, and their mutual information with the metagene.
    score : float
        The 5th highest MI.
    alpha : float
        The α that gave the highest score.
    """

    chromosome: str
    cytoband: str
    genes: tuple[str, ...]
    mi: tuple[float, ...]
    score: float
    alpha: float


@dataclass(frozen=True)
class _Candidate:
    score: float
    alpha: float
    top: Any  # rows of the table of measured genes
    mi: Floats


def scan_local_attractors(
    X: Any, genome: pd.DataFrame, *, n_jobs: int | None = 1, progress: Progress | None = None
) -> list[Region]:
    """Find attractors within windows of the genome, as cafr does, best first.

    Each gene seeds a run among the 25 genes on either side of it, if at least 10 of those are measured. The run
    goes through α = 1, 1.5, … 6 and keeps its best score. A result is dropped when its top gene lies within 50
    positions of a better one's. Positions count every gene of ``genome``, and stop at the end of a chromosome.

    Parameters
    ----------
    X : DataFrame, genes × samples
    genome : DataFrame
        Indexed by gene, with columns ``chromosome`` and ``start``, and optionally ``end`` and ``cytoband``. Genes are
        put in order by their midpoints.
    n_jobs : int
        Threads to use, or -1 for all. The result is the same.
    progress : callable, optional
        Called with the number of seeds done, and their total.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X = pd.DataFrame(rng.normal(size=(40, 80)), index=[f"g{row}" for row in range(40)])
    >>> X.iloc[20:30] += 2 * rng.normal(size=80)
    >>> genome = pd.DataFrame({"chromosome": "chr8", "start": range(40)}, index=X.index)
    >>> set(scan_local_attractors(X, genome)[0].genes) == set(X.index[20:30])
    True
    """
    matrix, threads = checked_expression(X), thread_count(n_jobs)
    measured = _measured(_in_genome_order(genome), gene_names(matrix), np.ptp(matrix.values, axis=1) > 0)
    positions, rows = measured["position"].to_numpy(), measured["row"].to_numpy()
    firsts, lasts = positions.searchsorted(positions - _REACH), positions.searchsorted(positions + _REACH, "right")
    seeds = np.flatnonzero(lasts - firsts >= _FEWEST_MEASURED)

    def search(batch: Any) -> list[_Candidate]:
        offset = firsts[batch[0]]
        windows = [slice(firsts[seed] - offset, lasts[seed] - offset) for seed in batch]
        return _candidates(matrix.values[rows[offset : lasts[batch[-1]]]], batch - offset, windows, offset)

    stretches = np.split(seeds, np.flatnonzero(np.diff(seeds) > _REACH) + 1)
    batches = [
        each[start : start + _SEEDS_AT_ONCE] for each in stretches for start in range(0, len(each), _SEEDS_AT_ONCE)
    ]
    candidates: list[_Candidate] = []
    for start in range(0, len(batches), threads):
        for found in map_threads(search, batches[start : start + threads]):
            candidates += found
        if progress is not None:
            progress(sum(map(len, batches[: start + threads])), len(seeds))
    return list(_regions(candidates, measured))


def _in_genome_order(genome: Any) -> pd.DataFrame:
    """Chromosome, cytoband and a position, which leaps between chromosomes so that no window spans two."""
    table = genome.rename(columns=lambda name: str(name).lower()) if isinstance(genome, pd.DataFrame) else None
    if table is None or not {"chromosome", "start"} <= set(table.columns):
        raise InputError("genome must be a DataFrame indexed by gene, with the columns chromosome and start.")
    genes = as_text(table.get("gene", table.index))
    if not genes.is_unique:
        raise InputError(
            f"genome lists genes more than once: {listed(genes[genes.duplicated()].unique())}. Keep one position each."
        )
    midpoints = as_floats(table[["start", "end" if "end" in table else "start"]], "genome").sum(axis=1) // 2
    chromosomes = as_text(table["chromosome"])
    if (unplaced := ~np.isfinite(midpoints) | (chromosomes == "")).any():
        raise InputError(f"genome gives no position for {listed(genes[unplaced])}. Drop those rows.")
    numbers = chromosomes.factorize()[0]
    order = np.lexsort((midpoints, numbers))
    cytobands = as_text(table["cytoband"])[order] if "cytoband" in table else ""
    positions = np.arange(len(order)) + numbers[order] * 4 * _REACH
    return pd.DataFrame(
        {"chromosome": chromosomes[order], "cytoband": cytobands, "position": positions}, index=genes[order]
    )


def _measured(genome: pd.DataFrame, genes: pd.Index, varying: Any) -> pd.DataFrame:
    if len(repeated := genes[genes.duplicated()].intersection(genome.index)):
        raise InputError(
            f"X has several rows for {listed(repeated)}. Make one of each, for example with collapse_probes."
        )
    rows = match_names(genome.index, genes)
    if (count := np.count_nonzero(rows >= 0)) < _FEWEST_MEASURED:
        raise InputError(
            f"Only {count} genes of {term('X')} ({listed(genes, 3)}) are in {term('genome')} "
            f"({listed(genome.index, 3)}), and {_FEWEST_MEASURED} are needed. Name the genes in the same way in both."
        )
    return genome.assign(row=rows)[(rows >= 0) & varying[rows]]


def _candidates(expression: Floats, seeds: Any, windows: list[slice], offset: int) -> list[_Candidate]:
    genes = Blocks.of(expression)
    information = Information(genes)

    def within_windows(runs: list[Run], threads: int) -> Floats:
        mi = information(runs, threads)
        for run, row in zip(runs, mi, strict=True):
            row[: windows[run.number].start] = row[windows[run.number].stop :] = 0
        return mi

    workers = Workers(Iteration(genes, within_windows, CafrRule()))
    metagenes = list(expression[seeds])
    best: dict[int, _Candidate] = {}
    for alpha in _ALPHAS:
        runs = [Run(number, alpha, start, np.zeros(genes.padded_rows)) for number, start in enumerate(metagenes)]
        metagenes = [run.metagene for run in workers.finish(runs)]
        for run, window in zip(runs, windows, strict=True):
            top = window.start + top_rows(run.profile[window], _TOP_GENES)
            score = float(run.profile[top[_SCORE_RANK - 1]])
            if run.state == "converged" and (run.number not in best or score > best[run.number].score):
                best[run.number] = _Candidate(score, alpha, offset + top, run.profile[top])
    return [best[number] for number in sorted(best)]


def _regions(candidates: list[_Candidate], measured: pd.DataFrame) -> Iterator[Region]:
    positions = measured["position"].to_numpy()
    taken = np.zeros(len(positions), dtype=bool)
    for candidate in sorted(candidates, key=lambda each: -each.score):
        if not taken[candidate.top[0]]:
            taken |= np.abs(positions - positions[candidate.top[0]]) <= 2 * _REACH
            top = measured.iloc[candidate.top]
            chromosome = top["chromosome"].iloc[0]
            spans = top.sort_values("position")["cytoband"]
            bands = [_NAMED_CHROMOSOME.sub("", band) for span in spans for band in span.split("-") if band]
            cytoband = chromosome + "-".join(dict.fromkeys(bands[:1] + bands[-1:]))
            yield Region(
                chromosome, cytoband, tuple(top.index), tuple(candidate.mi.tolist()), candidate.score, candidate.alpha
            )
