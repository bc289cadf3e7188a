"""MATLAB's repetitions: a run from every start, keeping the results that are unique."""

from collections import deque
from collections.abc import Iterator
from itertools import islice

import numpy as np

from metafeatures.engine.iteration import Run
from metafeatures.engine.kept import KeptMetagenes
from metafeatures.engine.outcomes import Outcome
from metafeatures.genes import Genes
from metafeatures.matlab.name_values import Settings
from metafeatures.matlab.starts import Starts
from metafeatures.matlab.stopping import Reading
from omicport_core.labelled import Floats

_FEW_RUNS = 32  # with so few runs, none is cut short
_AT_REST = 1e-5  # only a result that moved less than this in its last iteration can be joined


class Repetitions:
    """A run that comes much closer to an earlier kept result than uniqueness asks is stopped there, as *joined*.

    Runs are stopped as soon as that is seen. When a run's turn comes its whole trail is judged against all earlier
    results, so the verdict does not depend on what was known while it ran.
    """

    def __init__(self, genes: Genes, starts: Starts, settings: Settings, reading: Reading) -> None:
        self.genes, self.starts, self.settings, self.reading = genes, starts, settings, reading
        self.total, self.drawn = len(starts.names), 0
        self.queue: deque[Run] = deque()
        self.history: list[Outcome] = []
        self.may_join = settings.unique_tolerance is not None and self.total > _FEW_RUNS
        self.joining_correlation = max(0.999, 1 - (1 - (settings.unique_tolerance or 0)) / 20)

        samples = genes.samples
        self.kept = KeptMetagenes(samples)
        self.at_rest: list[bool] = []
        # Grown in place, since after a 'robust' search a second copy could take gigabytes.
        self.weights, self.metagenes = np.empty((0, genes.rows)), np.empty((0, samples))

    @property
    def done(self) -> int:
        return len(self.history)

    def next_runs(self, width: int) -> list[Run]:
        running = [run for run in self.queue if run.state == "running"]
        moved = [run for run in running if run.changes]
        if self.may_join and moved:
            for run, joined in zip(moved, self._joined([run.metagene for run in moved]), strict=True):
                if joined >= 0:
                    run.state, run.profile = "joined", np.empty(0)
        running = [run for run in running if run.state == "running"]
        # Finished runs wait behind a slow one. Their weights may take about as much memory as the matrix.
        most_profiles = max(self.genes.work // self.genes.rows, 2 * width)
        profiles_held = sum(len(run.profile) > 0 for run in self.queue)
        room = most_profiles - profiles_held
        fresh = list(self._start(min(width - len(running), room, 16 * width - len(self.queue))))
        self.queue += fresh
        return running + fresh

    def _start(self, count: int) -> Iterator[Run]:
        for _ in range(self.drawn, self.done):  # replayed from a journal
            next(self.starts.weights)
        first = max(self.drawn, self.done)
        starts = list(islice(self.starts.weights, max(count, 0)))
        self.drawn = first + len(starts)
        weights = np.zeros((len(starts), self.genes.padded_rows))
        for row, start in zip(weights, starts, strict=True):
            if isinstance(start, int):
                row[start] = 1
            else:
                row[: len(start)] = self.reading.scaled(start[None])
        if all(isinstance(start, int) for start in starts):
            metagenes = [self.genes.row(int(start)) for start in starts]
        else:
            metagenes = list(self.genes.weighted_sums(weights))
        for number, (row, metagene) in enumerate(zip(weights, metagenes, strict=True), first):
            yield Run(number, self.settings.alpha, metagene, row.copy(), trail=[] if self.may_join else None)

    def _joined(self, metagenes: list[Floats]) -> list[int]:
        matches = self.kept.first_correlated(np.array(metagenes), self.joining_correlation)
        return [match if match >= 0 and self.at_rest[match] else -1 for match in matches.tolist()]

    def outcomes(self) -> Iterator[Outcome]:
        while self.queue and self.queue[0].state != "running":
            yield self._judge(self.queue.popleft())

    def _judge(self, run: Run) -> Outcome:
        changes, converged = np.array(run.changes), run.state == "converged"
        for passes, joined in enumerate(self._joined(run.trail) if run.trail else (), 1):
            if joined >= 0:
                return Outcome(run.number, "joined", True, joined, changes[:passes])
        if run.state == "constant":
            return Outcome(run.number, "constant", False, -1, changes)
        tolerance = self.settings.unique_tolerance
        if tolerance is not None:
            [same] = self.kept.first_correlated(run.metagene[None], tolerance).tolist()
            if same >= 0:
                return Outcome(run.number, "duplicate", converged, same, changes)
        return Outcome(
            run.number, "kept", converged, len(self.at_rest), changes, run.profile[: self.genes.rows], run.metagene
        )

    def record(self, outcome: Outcome) -> None:
        self.history.append(
            Outcome(outcome.number, outcome.verdict, outcome.converged, outcome.result, outcome.changes)
        )
        if outcome.verdict == "kept":
            self.at_rest.append(outcome.converged and outcome.changes[-1] < _AT_REST)
            if self.settings.unique_tolerance is not None:
                self.kept.add(outcome.metagene)
            for table, row in ((self.weights, outcome.profile), (self.metagenes, outcome.metagene)):
                table.resize((len(table) + 1, len(row)), refcheck=False)
                table[-1] = row
