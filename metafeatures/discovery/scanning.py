"""Which seeds a scan runs, and what it makes of each run."""

from collections.abc import Iterator

import numpy as np

from metafeatures.discovery.attractor import DOMINANT_LEAD, is_dominated
from metafeatures.discovery.rule import CafrRule
from metafeatures.engine.iteration import Run
from metafeatures.engine.outcomes import Outcome
from metafeatures.engine.similarities import standardised
from metafeatures.simd.blocks import Blocks
from omicport_core.labelled import Flags, Floats

_SAME_WITHIN = 1e-4
_UNMOVED = 1e-3  # between standardised metagenes, so a correlation above 0.9999995


def _is_alone(run: Run) -> bool:
    """Whether the seed dominates its own run. Such a run, if it stays so, is not listed and skips no other seed."""
    lead = run.profile[run.number] - DOMINANT_LEAD
    return lead > 0 and np.count_nonzero(run.profile >= lead) == 1


class ScanRule(CafrRule):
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


class Scanning:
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
