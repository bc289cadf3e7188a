"""The loop of MATLAB's repetitions and of cafr's scan: advance runs out of order, and judge them in order."""

from collections.abc import Iterator
from typing import Protocol

from metafeatures.engine.iteration import Run
from metafeatures.engine.outcomes import Outcome, SearchLog
from metafeatures.engine.workers import Workers
from omicport_core.threads import Progress


class Search(Protocol):
    @property
    def total(self) -> int: ...

    @property
    def done(self) -> int:
        """How many of the ``total`` starts are accounted for."""

    def next_runs(self, width: int) -> list[Run]:
        """Up to ``width`` runs that are worth advancing now."""

    def outcomes(self) -> Iterator[Outcome]:
        """Judge the runs that have no unfinished run before them. Each is recorded before the next is judged."""

    def record(self, outcome: Outcome) -> None: ...


def run_search(search: Search, workers: Workers, progress: Progress | None, log: SearchLog) -> None:
    for outcome in log.replay():
        search.record(outcome)
    while True:
        if progress is not None:
            progress(search.done, search.total)
        if search.done == search.total:
            return
        runs = search.next_runs(workers.width)
        if runs:
            workers.advance(runs)
        for outcome in search.outcomes():
            search.record(outcome)
            log.append(outcome)
