"""Advancing many runs at once on this process's threads."""

from metafeatures.engine.iteration import Iteration, Run
from omicport_core.threads import map_threads

_RUNS_PER_SWEEP = 16  # more would share little more of a sweep's cost
_FEWEST_RUNS_PER_THREAD = 3  # below this, threads do better to share out the genes
# Work is counted in genes × samples × runs, of which a core does about one a nanosecond.
_LONGEST_SWEEP = 500_000_000  # leaves Ctrl-C answered in time


class Workers:
    """``count`` threads. Results never depend on their number, nor on which runs are advanced together."""

    turn = 2_000_000  # the work that repays waking a thread
    most_passes = 4  # in a turn; few, because a search can drop the runs that it no longer needs only between turns

    def __init__(self, iteration: Iteration, count: int = 1) -> None:
        self.iteration, self.count = iteration, count

    @property
    def width(self) -> int:
        """How many runs to advance at a time."""
        return max(min(_RUNS_PER_SWEEP, _LONGEST_SWEEP // self.iteration.genes.values.size), 1) * self.count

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
        while running := [run for run in runs if run.state == "running"]:
            self.advance(running[: self.width])
        return runs

    def _passes(self, runs: int) -> int:
        return min(1 + self.turn * self.count // (runs * self.iteration.genes.values.size), self.most_passes)
