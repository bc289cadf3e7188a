"""Exact passes, from where a scout stopped to the end of the run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from metafeatures.discovery.attractor import is_dominated
from metafeatures.discovery.complete.leaps import Course
from metafeatures.discovery.complete.plan import Plan
from metafeatures.engine.iteration import Run, metagenes_of
from metafeatures.engine.outcomes import Outcome
from metafeatures.engine.similarities import standardised
from omicport_core.labelled import Floats


@dataclass(frozen=True)
class Start:
    """A metagene, or the row of a gene, and the passes that it took to get there."""

    point: Floats | int
    passes: int


def confirm_starts(starts: Sequence[Start], plan: Plan) -> Iterator[list[tuple[int, Outcome]]]:
    """A task for a pool. Each verdict is ``found``, ``dominated``, ``unsettled`` or ``constant``."""
    iteration = plan.iteration
    waiting = list(range(len(starts)))[::-1]
    courses: list[Course] = []
    while waiting or courses:
        while waiting and len(courses) < iteration.runs_per_pass:
            number = waiting.pop()
            point = starts[number].point
            metagene = iteration.genes.row(point) if isinstance(point, int) else point
            courses.append(Course.of(Run(number, plan.alpha, metagene, np.zeros(iteration.genes.padded_rows))))
        runs = iteration.advance([course.run for course in courses], passes=1)
        for course, position in zip(courses, standardised(metagenes_of(runs)), strict=True):
            _review(course, position, starts[course.run.number].passes, plan)
        yield [(run.number, _outcome(run, iteration.genes.rows)) for run in runs if run.state != "running"]
        courses = [course for course in courses if course.run.state == "running"]


def _review(course: Course, position: Floats, earlier_passes: int, plan: Plan) -> None:
    run = course.run
    # cafr's rule compares two successive passes, and those on either side of a leap are not.
    if run.state == "converged" and course.move is None:
        run.state = "running"
    course.arrive(position)
    if run.state != "running":
        return
    if earlier_passes + len(run.changes) >= plan.iteration.rule.most_passes:
        run.state = "unsettled"
    elif plan.stable and course.can_leap:
        course.leap()


def _outcome(run: Run, genes: int) -> Outcome:
    mi = run.profile[:genes]
    changes = np.array(run.changes[1:])  # the first pass has nothing to be compared with
    if run.state != "converged":
        return Outcome(run.number, run.state, False, -1, changes)
    if is_dominated(mi):
        return Outcome(run.number, "dominated", True, -1, changes)
    return Outcome(run.number, "found", True, -1, changes, mi, run.metagene)
