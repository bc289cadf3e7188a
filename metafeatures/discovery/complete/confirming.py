"""Exact passes, from where a scout stopped to the end of the run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from metafeatures.discovery.attractor import is_dominated
from metafeatures.engine.iteration import Iteration, Run
from metafeatures.engine.outcomes import Outcome
from omicport_core.labelled import Floats


@dataclass(frozen=True)
class Start:
    """A metagene, or the row of a gene, and the passes that it took to get there."""

    point: Floats | int
    passes: int


def confirm_starts(starts: Sequence[Start], iteration: Iteration, alpha: float) -> Iterator[list[tuple[int, Outcome]]]:
    """A task for a pool. Each verdict is ``found``, ``dominated``, ``unsettled`` or ``constant``."""
    waiting = list(range(len(starts)))[::-1]
    runs: list[Run] = []
    while waiting or runs:
        while waiting and len(runs) < iteration.runs_per_pass:
            number = waiting.pop()
            point = starts[number].point
            metagene = iteration.genes.row(point) if isinstance(point, int) else point
            runs.append(Run(number, alpha, metagene, np.zeros(iteration.genes.padded_rows)))
        for run in iteration.advance(runs, passes=1):
            if run.state == "running" and starts[run.number].passes + len(run.changes) >= iteration.rule.most_passes:
                run.state = "unsettled"
        yield [(run.number, _outcome(run, iteration.genes.rows)) for run in runs if run.state != "running"]
        runs = [run for run in runs if run.state == "running"]


def _outcome(run: Run, genes: int) -> Outcome:
    mi = run.profile[:genes]
    changes = np.array(run.changes[1:])  # the first pass has nothing to be compared with
    if run.state != "converged":
        return Outcome(run.number, run.state, False, -1, changes)
    if is_dominated(mi):
        return Outcome(run.number, "dominated", True, -1, changes)
    return Outcome(run.number, "found", True, -1, changes, mi, run.metagene)
