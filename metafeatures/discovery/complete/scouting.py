"""Following seeds only as far as it takes to tell where they end."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from metafeatures.discovery.attractor import DOMINANT_LEAD, lead_of
from metafeatures.discovery.complete.chart import Chart, sketched, spaced_out
from metafeatures.engine.iteration import Iteration, Run, metagenes_of
from metafeatures.engine.outcomes import Outcome
from metafeatures.engine.similarities import standardised
from omicport_core.labelled import Floats

# A step is the distance between two standardised metagenes.
_AT_REST = 3e-5
_NEARLY_AT_REST = 1e-3
_SAFE_LEAD = DOMINANT_LEAD + 0.02  # a lead that the remaining steps will not undo
_BRISK_CONVERGENCE = 0.7  # each step against the last. A run that slows more gently may be passing a saddle
_MOST_PASSES = 300  # a run that is still moving is left to the exact passes


class ScoutRule:
    """Leaves the stopping to the scout, which judges all the runs of a pass together."""

    tolerance = 0.0
    most_passes = _MOST_PASSES

    def update(self, run: Run, similarities: Floats, weights: Floats, metagene: Floats) -> float:
        run.profile = similarities
        return 0.0


@dataclass(eq=False, slots=True)
class _Path:
    """A run, and what the scout has seen of it."""

    run: Run
    seed: int
    position: Floats  # the standardised metagene
    steps: list[float] = field(default_factory=list)
    sketches: list[Floats] = field(default_factory=list)


@dataclass(frozen=True)
class Scout:
    iteration: Iteration
    alpha: float
    smooth: bool  # whether a small move of the metagene makes only a small change in MI


def scout_seeds(seeds: Sequence[int], scout: Scout, chart: Chart) -> Iterator[list[tuple[int, Outcome]]]:
    """A task for a pool. Each seed's verdict is one of these:

    - ``constant`` or ``dominated``, which are final;
    - ``arrived`` at a charted resting place, or ``joined`` to one by the landmarks;
    - ``rested`` somewhere else, with its metagene.
    """
    waiting = list(enumerate(seeds))[::-1]
    paths: list[_Path] = []
    while waiting or paths:
        while waiting and len(paths) < scout.iteration.runs_per_pass:
            paths.append(_start(*waiting.pop(), scout))
        outcomes = _advance(paths, scout, chart)
        yield [(path.run.number, outcome) for path, outcome in zip(paths, outcomes, strict=True) if outcome]
        paths = [path for path, outcome in zip(paths, outcomes, strict=True) if not outcome]


def _start(number: int, seed: int, scout: Scout) -> _Path:
    metagene = scout.iteration.genes.row(seed)
    run = Run(number, scout.alpha, metagene, np.empty(0))
    return _Path(run, seed, standardised(metagene[None])[0])


def _advance(paths: list[_Path], scout: Scout, chart: Chart) -> list[Outcome | None]:
    """Make one pass, and give the outcome of each path that ends with it."""
    runs = scout.iteration.advance([path.run for path in paths], passes=1)
    metagenes = metagenes_of(runs)
    positions = standardised(metagenes)
    steps = np.linalg.norm(positions - [path.position for path in paths], axis=1)
    sketches = sketched(positions)
    for path, position, step, sketch in zip(paths, positions, steps.tolist(), sketches, strict=True):
        path.position = position
        path.steps.append(step)
        path.sketches.append(sketch)

    places = chart.places_at(metagenes)
    destinations = np.full(len(paths), -1)
    adrift = np.array([_has_left_its_seed(path) for path in paths])
    destinations[adrift] = chart.destinations_of(sketches[adrift], steps[adrift])
    sightings = zip(paths, places.tolist(), destinations.tolist(), strict=True)
    return [_outcome(path, place, destination, scout) for path, place, destination in sightings]


def _has_left_its_seed(path: _Path) -> bool:
    """A run that its seed still leads may be the only one to reach its attractor, so it is never joined to others."""
    return len(path.steps) > 1 and path.run.profile.argmax() != path.seed


def _outcome(path: _Path, place: int, destination: int, scout: Scout) -> Outcome | None:
    if path.run.state == "constant":
        return Outcome(path.seed, "constant", False, -1, np.array(path.steps))
    if scout.smooth and _will_stay_dominated(path):
        return Outcome(path.seed, "dominated", True, -1, np.array(path.steps))
    if place >= 0:
        return _with_landmarks(path, "arrived", place)
    if destination >= 0:
        return _with_landmarks(path, "joined", destination)
    if path.steps[-1] < _AT_REST or path.run.state == "unsettled":
        return _with_landmarks(path, "rested", -1)
    return None


def _will_stay_dominated(path: _Path) -> bool:
    step = path.steps[-1]
    if step >= _NEARLY_AT_REST:
        return False
    converging = len(path.steps) == 1 or step < _BRISK_CONVERGENCE * path.steps[-2] or step < _AT_REST
    return converging and lead_of(path.run.profile) > _SAFE_LEAD


def _with_landmarks(path: _Path, verdict: str, place: int) -> Outcome:
    metagene = path.run.metagene if verdict == "rested" else np.empty(0)
    landmarks = spaced_out(path.sketches, path.steps)
    return Outcome(path.seed, verdict, True, place, np.array(path.steps), metagene=metagene, landmarks=landmarks)
