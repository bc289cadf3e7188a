"""Getting the outcomes of independent runs: from the journal as far as it goes, and then from a pool."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

from metafeatures.engine.outcomes import Outcome, SearchLog
from metafeatures.engine.pools import Task, in_batches, pool_for


class Runner:
    """A search that asks for the same items in the same order resumes, with no code of its own for that.

    ``report`` is called whenever the search has taken in new work, and once before the first.
    """

    def __init__(self, n_jobs: int | None, log: SearchLog, report: Callable[[], object]) -> None:
        self.pool = pool_for(n_jobs)
        self.log = log
        self.report = report
        self.replay = log.replay()

    def outcomes(self, task: Task, items: Sequence[Any], *shared: object, largest_batch: int) -> Iterator[Outcome]:
        """The outcome of each item, in order."""
        replayed = 0
        for outcome in islice(self.replay, len(items)):
            replayed += 1
            yield outcome
        if replayed == len(items):
            return
        self.report()
        batches = in_batches(items[replayed:], self.pool.slots, largest_batch)
        for outcome in self.pool.map(task, batches, *shared):
            self.log.append(outcome)
            yield outcome
            self.report()
