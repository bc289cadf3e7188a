"""Running one task on many items, on this process's threads or on a Dask cluster. The results are the same."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from typing import Any, Protocol

from omicport_core.threads import thread_count

#: ``task(batch, *shared)`` is a generator. After each short stretch of work it yields the results that are ready,
#: each as (position in the batch, result). A pool can therefore abandon it soon after Ctrl-C.
Task = Callable[..., Iterator[Iterable[tuple[int, Any]]]]


class Pool(Protocol):
    @property
    def slots(self) -> int:
        """How many batches run at once."""

    def map(self, task: Task, batches: Sequence[Sequence[Any]], *shared: object) -> Iterator[Any]:
        """Yield the result of every item, in order. ``shared`` objects must not change once they are passed."""


def pool_for(n_jobs: int | None) -> Pool:
    """The cluster, if more than one job is asked for under joblib's Dask backend. Otherwise threads."""
    if n_jobs != 1 and "distributed" in sys.modules:
        from joblib.parallel import get_active_backend

        from metafeatures.engine.cluster import Cluster

        backend, _ = get_active_backend()
        if getattr(backend, "client", None) is not None:
            return Cluster(backend.client)
    return Threads(thread_count(n_jobs))


def in_batches(items: Sequence[Any], slots: int, largest: int) -> list[Sequence[Any]]:
    """Cut ``items`` into equal batches of at most ``largest``, the same number for each slot.

    >>> in_batches(range(10), slots=2, largest=4)
    [range(0, 3), range(3, 6), range(6, 9), range(9, 10)]
    """
    rounds = -(-len(items) // (slots * largest))
    size = -(-len(items) // (slots * rounds)) if rounds else 1
    return [items[first : first + size] for first in range(0, len(items), size)]


def run_batch(task: Task, batch: Sequence[Any], *shared: object, abandoned: Event | None = None) -> list[Any]:
    results = [None] * len(batch)
    for ready in task(batch, *shared):
        if abandoned is not None and abandoned.is_set():
            break
        for position, result in ready:
            results[position] = result
    return results


class Threads:
    def __init__(self, slots: int) -> None:
        self.slots = slots

    def map(self, task: Task, batches: Sequence[Sequence[Any]], *shared: object) -> Iterator[Any]:
        if self.slots == 1:
            for batch in batches:
                yield from run_batch(task, batch, *shared)
            return
        abandoned = Event()
        executor = ThreadPoolExecutor(self.slots, thread_name_prefix="omicport")
        try:
            for results in executor.map(lambda batch: run_batch(task, batch, *shared, abandoned=abandoned), batches):
                yield from results
        finally:
            abandoned.set()
            executor.shutdown(cancel_futures=True)
