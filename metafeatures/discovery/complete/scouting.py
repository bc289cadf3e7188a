"""Following seeds only as far as it takes to tell where they end."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from metafeatures.discovery.attractor import DOMINANT_LEAD, lead_of
from metafeatures.discovery.complete.chart import Chart, sketched, spaced_out
from metafeatures.discovery.complete.leaps import Course
from metafeatures.discovery.complete.plan import Plan
from metafeatures.engine.iteration import Run, metagenes_of
from metafeatures.engine.outcomes import Outcome
from metafeatures.engine.similarities import standardised
from omicport_core.labelled import Floats

# A step is the distance between two standardised metagenes.
_AT_REST = 3e-5
_NEARLY_AT_REST = 1e-3
_BRISK_RATE = 0.7  # a run that slows more gently may be passing a saddle


@dataclass(eq=False, slots=True)
class _Path:
    """A seed's run, and what the scout has seen of it."""

    seed: int
    course: Course
    steps: list[float] = field(default_factory=list)
    sketches: list[Floats] = field(default_factory=list)

    @property
    def run(self) -> Run:
        return self.course.run


def scout_seeds(seeds: Sequence[int], plan: Plan, chart: Chart) -> Iterator[list[tuple[int, Outcome]]]:
    """A task for a pool. Each seed's verdict is one of these:

    - ``constant`` or ``dominated``, which are final;
    - ``arrived`` at a charted resting place, or ``joined`` to one by the landmarks;
    - ``rested`` somewhere else, with its metagene.
    """
    waiting = list(enumerate(seeds))[::-1]
    paths: list[_Path] = []
    while waiting or paths:
        while waiting and len(paths) < plan.iteration.runs_per_pass:
            number, seed = waiting.pop()
            run = Run(number, plan.alpha, plan.iteration.genes.row(seed), np.empty(0))
            paths.append(_Path(seed, Course.of(run)))
        outcomes = _advance(paths, plan, chart)
        yield [(path.run.number, outcome) for path, outcome in zip(paths, outcomes, strict=True) if outcome]
        paths = [path for path, outcome in zip(paths, outcomes, strict=True) if not outcome]


def _advance(paths: list[_Path], plan: Plan, chart: Chart) -> list[Outcome | None]:
    """Make one pass, and give the outcome of each path that ends with it."""
    runs = plan.iteration.advance([path.run for path in paths], passes=1)
    metagenes = metagenes_of(runs)
    positions = standardised(metagenes)
    sketches = sketched(positions)
    for path, position, sketch in zip(paths, positions, sketches, strict=True):
        path.course.arrive(position)
        path.steps.append(path.course.step)
        path.sketches.append(sketch)

    places = chart.places_at(metagenes)
    steps = np.array([path.course.step for path in paths])
    adrift = np.array([_has_left_its_seed(path) for path in paths])
    destinations = np.full(len(paths), -1)
    destinations[adrift] = chart.destinations_of(sketches[adrift], steps[adrift])
    sightings = zip(paths, places.tolist(), destinations.tolist(), strict=True)
    return [_outcome(path, place, destination, plan) for path, place, destination in sightings]


def _has_left_its_seed(path: _Path) -> bool:
    """A run that its seed still leads may be the only one to reach its attractor, so it is never joined to others."""
    return len(path.steps) > 1 and path.run.profile.argmax() != path.seed


def _outcome(path: _Path, place: int, destination: int, plan: Plan) -> Outcome | None:
    if path.run.state == "constant":
        return Outcome(path.seed, "constant", False, -1, np.array(path.steps))
    if plan.continuous and _will_stay_dominated(path):
        return Outcome(path.seed, "dominated", True, -1, np.array(path.steps))
    if place >= 0:
        return _with_landmarks(path, "arrived", place)
    if destination >= 0:
        return _with_landmarks(path, "joined", destination)
    if path.course.step < _AT_REST or path.run.state == "unsettled":
        return _with_landmarks(path, "rested", -1)
    return None


def _will_stay_dominated(path: _Path) -> bool:
    step = path.course.step
    brisk = len(path.steps) == 1 or path.course.rate < _BRISK_RATE
    converging = step < _AT_REST or (step < _NEARLY_AT_REST and brisk)
    # The margin covers the rounding of single precision, and far more than the steps that are still to come.
    margin = 0.005 + 30 * step
    return converging and lead_of(path.run.profile) > DOMINANT_LEAD + margin


def _with_landmarks(path: _Path, verdict: str, place: int) -> Outcome:
    metagene = path.course.position if verdict == "rested" else np.empty(0)
    landmarks = spaced_out(path.sketches, path.steps)
    steps = np.array(path.steps)
    return Outcome(path.seed, verdict, True, place, steps, metagene=metagene.copy(), landmarks=landmarks)
