"""cafr's scan, which tries seeds in row order and skips those that an earlier result covers."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from metafeatures.discovery.attractor import DOMINANT_LEAD, is_dominated
from metafeatures.discovery.rule import DEFAULT_SETTINGS, CafrRule, cafr_iteration
from metafeatures.discovery.scan_request import Findings, ScanRequest
from metafeatures.engine.iteration import Run
from metafeatures.engine.outcomes import Outcome, SearchLog
from metafeatures.engine.search import run_search
from metafeatures.engine.similarities import standardised
from metafeatures.engine.workers import workers_for
from metafeatures.genes import Genes
from omicport_core.labelled import Floats
from omicport_core.threads import Progress, thread_count

_SAME_WITHIN = 1e-4
_UNMOVED = 1e-3  # between standardised metagenes, so a correlation above 0.9999995
_PASSES_BEFORE_GUESSING = 10


def cafr_scan(request: ScanRequest, n_jobs: int | None, progress: Progress | None, log: SearchLog) -> Findings:
    settings = request.settings
    iteration = cafr_iteration(request.values, "mi", request.rank_based, thread_count(n_jobs), settings)
    # The slightest move can break ties between ranks. And under a stricter rule, a lone seed may not settle in time.
    usual_rule = settings.max_iter >= DEFAULT_SETTINGS.max_iter and settings.tolerance >= DEFAULT_SETTINGS.tolerance
    if usual_rule and not request.rank_based:
        iteration = replace(iteration, rule=_LoneSeedRule(settings.tolerance, settings.most_passes))
    search = _CafrSearch(iteration.genes, request)
    run_search(search, workers_for(iteration, n_jobs), progress, log)
    findings = search.findings
    findings.seeds_of.extend(np.flatnonzero(findings.attractors == found.result) for found in findings.found)
    return findings


def _is_alone(run: Run) -> bool:
    """Whether the seed dominates its own run. Such a run, if it stays so, is not listed and skips no other seed."""
    threshold = run.profile[run.number] - DOMINANT_LEAD
    return threshold > 0 and np.count_nonzero(run.profile >= threshold) == 1


class _LoneSeedRule(CafrRule):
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


class _CafrSearch:
    """Which seeds are skipped depends on the runs before them, so later runs are started on a guess."""

    def __init__(self, genes: Genes, request: ScanRequest) -> None:
        self.genes, self.request, self.total = genes, request, genes.rows
        self.pending = request.tried
        self.started: dict[int, Run] = {}
        self.advancing: list[Run] = []
        self.finished: dict[int, Outcome] = {}  # outcomes that earlier runs cannot change, awaiting their turn
        self.findings = Findings.before_any_run(request)

    @property
    def done(self) -> int:
        return self.total - int(np.count_nonzero(self.pending))

    def next_runs(self, width: int) -> list[Run]:
        """The first seeds that no earlier run, as it stands now, would skip."""
        likely = self.pending.copy()
        likely[list(self.finished)] = False
        self.advancing = []
        seed = int(likely.argmax())
        while likely[seed] and len(self.advancing) < width:
            if seed not in self.started:
                if self.advancing and len(self.started) >= 3 * width:  # each holds a value per gene until it is judged
                    break
                profile = np.zeros(self.genes.padded_rows)
                self.started[seed] = Run(seed, self.request.alpha, self.genes.row(seed), profile)
            run = self.started[seed]
            if run.state == "running":
                self.advancing.append(run)
            if run.changes and self._may_settle(run):
                likely[seed:] &= run.profile[seed : self.total] < run.profile[seed]
            likely[seed] = False
            seed += int(likely[seed:].argmax())
        return self.advancing

    def _may_settle(self, run: Run) -> bool:
        """A guess from the present rate of convergence. It decides only which runs are started early."""
        if run.state != "running" or len(run.changes) < _PASSES_BEFORE_GUESSING:
            return run.state != "unsettled"
        previous, latest = run.changes[-2:]
        rate = latest / previous if latest < previous else 1
        passes_left = self.request.settings.most_passes - len(run.changes)
        return latest * rate**passes_left < self.request.settings.tolerance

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
        mi = run.profile[: self.total]
        changes = np.array(run.changes[1:])
        if run.state != "converged":
            return Outcome(run.number, run.state, False, -1, changes)
        skips = np.flatnonzero(self.pending & (mi >= mi[run.number]))
        if is_dominated(mi):
            return Outcome(run.number, "dominated", True, -1, changes, skips=skips)
        top = mi.argmax()
        for earlier in self.findings.found:
            same_at_top = abs(earlier.profile[top] - mi[top]) <= _SAME_WITHIN  # a quick test that most fail
            if same_at_top and np.abs(earlier.profile - mi).max() <= _SAME_WITHIN:
                return Outcome(run.number, "duplicate", True, earlier.result, changes, skips=skips)
        return Outcome(run.number, "found", True, len(self.findings.found), changes, mi, run.metagene, skips)

    def record(self, outcome: Outcome) -> None:
        seed = outcome.number
        self.pending[seed] = False
        self.pending[outcome.skips] = False
        for decided in (seed, *outcome.skips.tolist()):
            self.started.pop(decided, None)
            self.finished.pop(decided, None)
        self.findings.verdicts[seed] = outcome.verdict
        self.findings.attractors[seed] = outcome.result
        self.findings.iterations[seed] = len(outcome.changes)
        if outcome.verdict == "found":
            self.findings.found.append(outcome)
