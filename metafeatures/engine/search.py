"""The loop that both searches share: advance runs out of order, and judge them in order."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Protocol

from metafeatures.engine.iteration import Run
from metafeatures.engine.outcomes import Journal, Outcome, fingerprint
from metafeatures.engine.workers import Workers
from omicport_core.errors import InputError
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


def carry_out(
    search: Search, workers: Workers, progress: Progress | None, journal: Journal | None, options: object
) -> None:
    """``options`` describes all that bears on the result, but for the genes."""
    identity = "" if journal is None else fingerprint(workers.iteration.genes.values, options)
    for outcome in journal or ():
        if outcome.search != identity:
            raise InputError("journal is from a search of other data, or with other options. Pass an empty list.")
        search.record(outcome)
    while True:
        if progress is not None:
            progress(search.done, search.total)
        if search.done == search.total:
            return
        if runs := search.next_runs(workers.width):
            workers.advance(runs)
        for outcome in search.outcomes():
            search.record(outcome)
            if journal is not None:
                journal.append(replace(outcome, search=identity))
