"""Advancing many runs at once: on this process's threads, or on the joblib backend that the caller chose."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from metafeatures.iteration import Iteration, Run
from omicport_core.threads import map_threads, thread_count

_RUNS_PER_SWEEP = 16  # more would share little more of a sweep's cost
_FEWEST_RUNS_PER_THREAD = 3  # below this, threads do better to share out the genes
# In genes × samples × runs, of which a core does about one a nanosecond.
_LONGEST_SWEEP = 500_000_000  # leaves Ctrl-C answered in time
_THREAD_TURN = 2_000_000  # repays waking a thread
_REMOTE_TURN = 500_000_000  # repays a round trip to another process


@dataclass(frozen=True)
class Workers:
    """``count`` threads. Results never depend on their number, nor on which runs are advanced together."""

    iteration: Iteration
    count: int = 1

    @property
    def width(self) -> int:
        """How many runs to advance at a time."""
        return max(min(_RUNS_PER_SWEEP, _LONGEST_SWEEP // self.iteration.genes.values.size), 1) * self.count

    def advance(self, runs: list[Run]) -> None:
        """Take each run, in place, a few passes further."""
        groups = min(self.count, len(runs) // _FEWEST_RUNS_PER_THREAD)
        passes = self._passes(_THREAD_TURN, len(runs))
        if groups < self.count:
            self.iteration.advance(runs, passes, self.count)
        else:
            map_threads(lambda group: self.iteration.advance(runs[group::groups], passes), range(groups))

    def finish(self, runs: list[Run]) -> list[Run]:
        """Take every run to its end."""
        while running := [run for run in runs if run.state == "running"]:
            self.advance(running[: self.width])
        return runs

    def _passes(self, turn: int, runs: int) -> int:
        # Never many, because a search stops the runs that it no longer needs only between turns.
        return min(1 + turn * self.count // (runs * self.iteration.genes.values.size), 4)


@dataclass(frozen=True)
class _RemoteWorkers(Workers):
    parallel: Any = None
    shared: Any = None  # the iteration, or a handle to the copies that the workers hold

    @property
    def width(self) -> int:
        return 4 * super().width

    def advance(self, runs: list[Run]) -> None:
        from joblib import delayed

        groups = [runs[group :: self.count] for group in range(min(self.count, len(runs)))]
        passes = self._passes(_REMOTE_TURN, len(runs))
        advanced = self.parallel(delayed(Iteration.advance)(self.shared, group, passes) for group in groups)
        for group, copies in zip(groups, advanced, strict=True):
            for run, copy in zip(group, copies, strict=True):
                for name in Run.__slots__:
                    setattr(run, name, getattr(copy, name))


@contextmanager
def workers_for(iteration: Iteration, n_jobs: int | None) -> Iterator[Workers]:
    """Threads, unless a joblib backend of processes is active. Our own pool is 30 times quicker to call than joblib's."""
    if n_jobs == 1:
        yield Workers(iteration)
        return
    from joblib import Parallel, effective_n_jobs
    from joblib.parallel import get_active_backend

    backend, _ = get_active_backend(prefer="threads")
    if getattr(backend, "uses_threads", False):
        yield Workers(iteration, thread_count(n_jobs))
        return
    # Dask would otherwise send the matrix with every task. A worker that joins later fetches it from the others.
    client = getattr(backend, "client", None)
    shared = iteration if client is None else client.scatter(iteration, broadcast=True, hash=False)
    with Parallel(n_jobs, batch_size=1, mmap_mode="c") as parallel:
        yield _RemoteWorkers(iteration, effective_n_jobs(n_jobs), parallel, shared)
