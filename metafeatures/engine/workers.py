"""Advancing many runs by turns, for searches that choose their next runs by how the others are going."""

from collections.abc import Iterator, Sequence

from metafeatures.engine.iteration import Iteration, Run
from metafeatures.engine.pools import Pool, Threads, in_batches, pool_for
from omicport_core.threads import map_threads

_FEWEST_RUNS_PER_THREAD = 3  # below this, threads do better to share out the genes


class Workers:
    """``count`` threads. Results never depend on their number, nor on which runs are advanced together."""

    # Work is counted in genes × samples × runs, of which a core does a few in a nanosecond.
    work_per_turn = 2_000_000  # less work than this is not worth waking a thread for
    most_passes = 4  # in a turn; few, because a search can drop the runs that it no longer needs only between turns

    def __init__(self, iteration: Iteration, count: int = 1) -> None:
        self.iteration, self.count = iteration, count

    @property
    def width(self) -> int:
        """How many runs to advance at a time."""
        return self.iteration.runs_per_pass * self.count

    def advance(self, runs: list[Run]) -> None:
        """Take each run, in place, a few passes further."""
        groups = min(self.count, len(runs) // _FEWEST_RUNS_PER_THREAD)
        passes = self._passes(len(runs))
        if groups < self.count:
            self.iteration.advance(runs, passes, self.count)
        else:
            map_threads(lambda group: self.iteration.advance(runs[group::groups], passes), range(groups))

    def finish(self, runs: list[Run]) -> list[Run]:
        """Take every run to its end."""
        running = [run for run in runs if run.state == "running"]
        while running:
            self.advance(running[: self.width])
            running = [run for run in running if run.state == "running"]
        return runs

    def _passes(self, runs: int) -> int:
        affordable = self.work_per_turn * self.count // (runs * self.iteration.genes.work)
        return min(1 + affordable, self.most_passes)


class ClusterWorkers(Workers):
    """Runs go out to the cluster and come back in every turn."""

    work_per_turn = 500_000_000  # a round trip takes far longer than waking a thread
    most_passes = 25

    def __init__(self, iteration: Iteration, cluster: Pool) -> None:
        super().__init__(iteration)
        self.cluster = cluster

    @property
    def width(self) -> int:
        return 4 * super().width

    def advance(self, runs: list[Run]) -> None:
        self.count = self.cluster.slots
        passes = self._passes(len(runs))
        batches = in_batches([(run, passes) for run in runs], self.count, largest=len(runs))
        for run, advanced in zip(runs, self.cluster.map(_advance, batches, self.iteration), strict=True):
            for name in Run.__slots__:
                setattr(run, name, getattr(advanced, name))


def workers_for(iteration: Iteration, n_jobs: int | None) -> Workers:
    pool = pool_for(n_jobs)
    return Workers(iteration, pool.slots) if isinstance(pool, Threads) else ClusterWorkers(iteration, pool)


def _advance(batch: Sequence[tuple[Run, int]], iteration: Iteration) -> Iterator[list[tuple[int, Run]]]:
    runs = [run for run, _ in batch]
    _, passes = batch[0]
    yield list(enumerate(iteration.advance(runs, passes)))
