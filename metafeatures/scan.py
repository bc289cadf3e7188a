"""Every attractor of a cohort, by cafr's scan."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from metafeatures.attractors import DOMINANT_LEAD, Attractor, CafrRule, cafr_iteration, is_dominated
from metafeatures.blocks import Blocks
from metafeatures.cluster import workers_for
from metafeatures.expression import checked_expression, gene_names, sample_names
from metafeatures.iteration import Run
from metafeatures.outcomes import Journal, Outcome, Progress
from metafeatures.search import carry_out
from metafeatures.similarities import standardised
from omicport_core.errors import counted
from omicport_core.labelled import Flags, Floats
from omicport_core.parameters import real_number
from omicport_core.threads import thread_count

_SAME_WITHIN = 1e-4
_UNMOVED = 1e-3  # between standardised metagenes, so a correlation above 0.9999995


@dataclass(frozen=True, eq=False, repr=False)
class Scan(Sequence[Attractor]):
    """A sequence of attractors, in the order found.

    Attributes
    ----------
    attractors : tuple of Attractor
    genes, samples : Index
    alpha : float
    seeds : DataFrame
        What became of each gene as a seed. ``outcome`` is ``found``, ``duplicate``, ``dominated`` (by one gene),
        ``unsettled``, ``skipped`` (an earlier run covered it) or ``constant``. ``attractor`` is the position of the
        attractor that its run gave, or -1, and ``iterations`` is 0 where there was no run.
    """

    attractors: tuple[Attractor, ...]
    genes: pd.Index
    samples: pd.Index
    alpha: float
    seeds: pd.DataFrame

    def __len__(self) -> int:
        return len(self.attractors)

    def __getitem__(self, position: Any) -> Any:
        return self.attractors[position]

    def to_frame(self, top: int = 10) -> pd.DataFrame:
        """A tidy table, with a row for each of the ``top`` genes of each attractor."""
        rows = []
        for position, attractor in enumerate(self):
            about = (position, attractor.seed, len(attractor.seeds), attractor.strength)
            weights = np.sort(attractor.weights)[::-1]
            for rank, (gene, mi) in enumerate(attractor.top_genes(top).items()):
                rows.append((*about, rank + 1, gene, mi, weights[rank]))
        return pd.DataFrame(rows, columns=["attractor", "seed", "seeds", "strength", "rank", "gene", "mi", "weight"])

    def __repr__(self) -> str:
        outcomes = ", ".join(f"{count:,} {outcome}" for outcome, count in self.seeds["outcome"].value_counts().items())
        shape = f"{len(self.genes):,} genes × {len(self.samples):,} samples"
        return f"<Scan of {shape} at α = {self.alpha:g}: {counted(len(self), 'attractor')}; seeds: {outcomes}>"


def scan_attractors(
    X: Any,
    *,
    alpha: float = 5,
    rank_based: bool = False,
    n_jobs: int | None = 1,
    progress: Progress | None = None,
    journal: Journal | None = None,
) -> Scan:
    """Find every attractor, as cafr's scan does.

    Genes are tried as seeds in row order. Once a run settles, later genes whose MI is at least that of its seed are
    skipped. A result is left out if it did not settle, if one gene dominates it, or if it was found before.

    Parameters
    ----------
    X : array or DataFrame, genes × samples
    alpha : float
        A higher power gives more, and smaller, attractors.
    rank_based : bool
        Take MI between ranks.
    n_jobs : int
        Threads to use, or -1 for all. Under ``joblib.parallel_config(backend="dask")``, the cluster's workers.
        The result is the same.
    progress : callable, optional
        Called with the number of seeds accounted for, and their total.
    journal : list, optional
        Receives each run's outcome. Pass it again, with the same data and options, to resume.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(60, 100))
    >>> X[:12] += 3 * rng.normal(size=100)
    >>> X[30:45] += 3 * rng.normal(size=100)
    >>> [attractor.seed for attractor in scan_attractors(X)]
    ['Var1', 'Var31']
    """
    matrix = checked_expression(X)
    alpha = real_number(alpha, "alpha", least=0)
    iteration = cafr_iteration(matrix.values, "mi", rank_based, thread_count(n_jobs))
    if not rank_based:  # the slightest move can break ties between ranks
        iteration = replace(iteration, rule=_ScanRule())
    search = _Scanning(iteration.genes, alpha, varying=np.ptp(matrix.values, axis=1) > 0)
    carry_out(search, workers_for(iteration, n_jobs), progress, journal)

    genes, samples = gene_names(matrix), sample_names(matrix)
    attractors = tuple(
        Attractor(
            found.profile,
            found.metagene,
            genes,
            samples,
            tuple(genes[search.results == position]),
            alpha,
            True,
            found.changes,
        )
        for position, found in enumerate(search.found)
    )
    account = {"outcome": search.verdicts, "attractor": search.results, "iterations": search.iterations}
    return Scan(attractors, genes, samples, alpha, pd.DataFrame(account, index=genes))


def _is_alone(run: Run) -> bool:
    """Whether the seed dominates its own run. Such a run, if it stays so, is not listed and skips no other seed."""
    lead = run.profile[run.number] - DOMINANT_LEAD
    return lead > 0 and np.count_nonzero(run.profile >= lead) == 1


class _ScanRule(CafrRule):
    """cafr's rule, but a dominant seed that the other genes barely move is not followed further.

    Each later move is smaller by a factor of about the first one's size, so the run would stay alone.
    """

    def update(self, run: Run, similarities: Floats, weights: Floats, metagene: Floats) -> float:
        change = super().update(run, similarities, weights, metagene)
        if not run.changes and _is_alone(run):
            seed, moved = standardised(np.array([run.metagene, metagene]))
            if np.linalg.norm(moved - seed) < _UNMOVED:
                return 0
        return change


def _may_settle(run: Run) -> bool:
    """A guess from the present rate of convergence. It decides only which runs are started early."""
    if run.state != "running" or len(run.changes) < 10:
        return run.state != "unsettled"
    rate = min(run.changes[-1] / run.changes[-2], 1)
    return run.changes[-1] * rate ** (CafrRule.most_passes - len(run.changes)) < CafrRule.tolerance


class _Scanning:
    """Which seeds are skipped depends on the runs before them, so later runs are started on a guess."""

    def __init__(self, genes: Blocks, alpha: float, varying: Flags) -> None:
        self.genes, self.alpha, self.total = genes, alpha, genes.rows
        self.pending = varying.copy()
        self.started: dict[int, Run] = {}
        self.advancing: list[Run] = []
        self.finished: dict[int, Outcome] = {}  # outcomes that owe nothing to earlier runs, awaiting their turn
        self.found: list[Outcome] = []
        self.verdicts = np.where(varying, "skipped", "constant").astype(object)
        self.results = np.full(genes.rows, -1)
        self.iterations = np.zeros(genes.rows, dtype=int)

    @property
    def done(self) -> int:
        return self.total - int(np.count_nonzero(self.pending))

    def next_runs(self, width: int) -> list[Run]:
        """The first seeds that no earlier run, as it stands now, would skip."""
        likely, seed = self.pending.copy(), 0
        likely[list(self.finished)] = False
        chosen: list[Run] = []
        while len(chosen) < width and likely[seed := seed + int(likely[seed:].argmax())]:
            likely[seed] = False
            if seed not in self.started:
                if chosen and len(self.started) >= 3 * width:  # each holds a value per gene until it is judged
                    break
                self.started[seed] = Run(seed, self.alpha, self.genes.row(seed), np.zeros(self.genes.padded_rows))
            run = self.started[seed]
            if run.state == "running":
                chosen.append(run)
            if run.changes and _may_settle(run):
                likely[seed:] &= run.profile[seed : self.total] < run.profile[seed]
        self.advancing = chosen
        return chosen

    def outcomes(self) -> Iterator[Outcome]:
        for run in self.advancing:
            if run.state == "unsettled" or (run.state == "converged" and _is_alone(run)):
                self.finished[run.number] = self._judge(self.started.pop(run.number))
        while True:
            seed = int(self.pending.argmax())
            if seed in self.finished:
                yield self.finished[seed]
            elif seed in self.started and self.started[seed].state != "running":
                yield self._judge(self.started[seed])
            else:
                return

    def _judge(self, run: Run) -> Outcome:
        mi, changes = run.profile[: self.total], np.array(run.changes[1:])
        if run.state != "converged":
            return Outcome(run.number, run.state, False, -1, changes)
        skips = np.flatnonzero(self.pending & (mi >= mi[run.number]))
        if is_dominated(mi):
            return Outcome(run.number, "dominated", True, -1, changes, skips=skips)
        top = mi.argmax()
        for known in self.found:
            if abs(known.profile[top] - mi[top]) <= _SAME_WITHIN and np.abs(known.profile - mi).max() <= _SAME_WITHIN:
                return Outcome(run.number, "duplicate", True, known.result, changes, skips=skips)
        return Outcome(run.number, "found", True, len(self.found), changes, mi, run.metagene, skips)

    def record(self, outcome: Outcome) -> None:
        seed = outcome.number
        self.pending[seed] = self.pending[outcome.skips] = False
        for settled in (seed, *outcome.skips.tolist()):
            self.started.pop(settled, None)
            self.finished.pop(settled, None)
        self.verdicts[seed], self.results[seed] = outcome.verdict, outcome.result
        self.iterations[seed] = len(outcome.changes)
        if outcome.verdict == "found":
            self.found.append(outcome)
