"""A pool of the workers of a Dask cluster."""

import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import Any

from distributed import KilledWorker, wait
from distributed.exceptions import WorkerStartTimeoutError

from metafeatures.engine.pools import Task, run_batch
from omicport_core.errors import InputError, OmicportWarning

_LOST_WORKER = (CancelledError, KilledWorker, OSError)
_MOST_LOSSES_OF_A_BATCH = 5
_SECONDS_BETWEEN_LOOKS = 1  # how often to check for workers that have joined or left
_SECONDS_WITHOUT_WORKERS = 30


class Cluster:
    """Each worker is sent a shared object once. Workers may join or die, and one that dies loses only its batches.

    joblib's own calls would send the matrix again with every batch, and Dask thins out copies that were broadcast.
    """

    def __init__(self, client: Any) -> None:
        self.client = client
        # By worker and by the object's id. The object is held too, so that its id is not given to another.
        self.copies: dict[tuple[str, int], tuple[object, Any]] = {}

    @property
    def slots(self) -> int:
        return sum(self._threads_by_worker().values())

    def map(self, task: Task, batches: Sequence[Sequence[Any]], *shared: object) -> Iterator[Any]:
        needed = set(map(id, shared))
        self.copies = {key: copy for key, copy in self.copies.items() if key[1] in needed}
        unsent = set(range(len(batches)))
        running: dict[Any, tuple[int, str]] = {}  # each future's batch and worker
        finished: dict[int, list[Any]] = {}
        losses: Counter[int] = Counter()

        @contextmanager
        def retried(number: int) -> Iterator[None]:
            try:
                yield
            except _LOST_WORKER as error:
                losses[number] += 1
                _give_up_after(losses[number], error)
                unsent.add(number)

        for wanted in range(len(batches)):
            while wanted not in finished:
                for number, worker in zip(sorted(unsent), self._free_slots(running), strict=False):
                    unsent.remove(number)
                    with retried(number):
                        running[self._submit(task, batches[number], shared, worker)] = number, worker
                for future in _first_done(list(running)):
                    number, _ = running.pop(future)
                    with retried(number):
                        finished[number] = future.result()
            yield from finished.pop(wanted)

    def _free_slots(self, running: dict[Any, tuple[int, str]]) -> Iterator[str]:
        busy = Counter(worker for _, worker in running.values())
        return (self._threads_by_worker() - busy).elements()

    def _threads_by_worker(self) -> Counter[str]:
        threads = Counter(self.client.nthreads())
        if threads:
            return threads
        message = f"The cluster has no worker left. Waiting {_SECONDS_WITHOUT_WORKERS} s for one to join."
        warnings.warn(message, OmicportWarning, stacklevel=2)
        try:
            self.client.wait_for_workers(1, timeout=_SECONDS_WITHOUT_WORKERS)
        except WorkerStartTimeoutError:
            raise InputError(
                f"The cluster has had no worker for {_SECONDS_WITHOUT_WORKERS} s. Start some, and run this again."
            ) from None
        return self._threads_by_worker()

    def _submit(self, task: Task, batch: Sequence[Any], shared: Sequence[object], worker: str) -> Any:
        copies = [self._copy_on(worker, each) for each in shared]
        return self.client.submit(_run_sent_batch, task, _Opaque(batch), *copies, pure=False)

    def _copy_on(self, worker: str, shared: object) -> Any:
        key = worker, id(shared)
        if key not in self.copies or self.copies[key][1].status != "finished":
            try:
                [future] = self.client.scatter([shared], workers=[worker], hash=False)
            except KeyError:  # the scheduler's answer for a worker that has just left
                raise ConnectionError(f"{worker} has left") from None
            self.copies[key] = shared, future
        return self.copies[key][1]


class _Opaque:
    """Dask searches the lists and dataclasses among a task's arguments for futures, which is slow."""

    def __init__(self, batch: Sequence[Any]) -> None:
        self.batch = batch


def _run_sent_batch(task: Task, sent: _Opaque, *shared: object) -> list[Any]:
    return run_batch(task, sent.batch, *shared)


def _first_done(futures: list[Any]) -> list[Any]:
    with suppress(TimeoutError, CancelledError):
        if futures:
            wait(futures, timeout=_SECONDS_BETWEEN_LOOKS, return_when="FIRST_COMPLETED")
    return [future for future in futures if future.done() or future.status == "lost"]


def _give_up_after(losses: int, error: BaseException) -> None:
    if losses > _MOST_LOSSES_OF_A_BATCH:
        raise InputError(f"The cluster keeps losing workers ({error}). Check their logs and memory.") from error
