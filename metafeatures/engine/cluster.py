"""Advancing runs on the Dask cluster behind joblib's active backend."""

import sys
from concurrent.futures import CancelledError
from typing import Any

from metafeatures.engine.iteration import Iteration, Run
from metafeatures.engine.workers import Workers
from omicport_core.errors import InputError
from omicport_core.threads import thread_count

_MOST_LOSSES_IN_A_ROW = 5


def workers_for(iteration: Iteration, n_jobs: int | None) -> Workers:
    """The cluster, if more than one job is asked for under joblib's Dask backend. Otherwise threads."""
    if n_jobs != 1 and "distributed" in sys.modules:
        from joblib.parallel import get_active_backend

        if (client := getattr(get_active_backend()[0], "client", None)) is not None:
            return ClusterWorkers(iteration, client)
    return Workers(iteration, thread_count(n_jobs))


class ClusterWorkers(Workers):
    """Each worker is sent the matrix once. Runs go out and come back, so a worker that dies loses one turn.

    joblib's own calls would send the matrix again in every turn, and Dask thins out copies that were broadcast.
    """

    turn, most_passes = 500_000_000, 25  # a round trip takes far longer than waking a thread

    def __init__(self, iteration: Iteration, client: Any) -> None:
        super().__init__(iteration)
        self.client, self.losses = client, 0
        self.copies: dict[str, Any] = {}

    @property
    def width(self) -> int:
        return 4 * super().width

    def advance(self, runs: list[Run]) -> None:
        from distributed import KilledWorker

        try:
            advanced = self._turn(runs)
        except (CancelledError, KilledWorker, OSError) as error:
            self.losses += 1
            if self.losses > _MOST_LOSSES_IN_A_ROW:
                raise InputError(f"The cluster keeps losing workers ({error}). Check their logs and memory.") from error
            return
        self.losses = 0
        for run in runs:
            for name in Run.__slots__:
                setattr(run, name, getattr(advanced[run.number], name))

    def _turn(self, runs: list[Run]) -> dict[int, Run]:
        self.client.wait_for_workers(1)
        threads = self.client.nthreads()
        for worker in threads:
            if worker not in self.copies or self.copies[worker].status != "finished":
                self.copies[worker] = self.client.scatter(self.iteration, workers=[worker], hash=False)
        slots = [worker for worker, count in threads.items() for _ in range(count)]
        self.count = len(slots)
        passes, groups = self._passes(len(runs)), min(len(slots), len(runs))
        tasks = [
            self.client.submit(Iteration.advance, self.copies[worker], runs[group::groups], passes, pure=False)
            for group, worker in enumerate(slots[:groups])
        ]
        return {run.number: run for group in self.client.gather(tasks) for run in group}
