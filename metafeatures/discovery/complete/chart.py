"""What the seeds scouted so far tell of where a run will end."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from metafeatures.engine.kept import KeptMetagenes
from metafeatures.simd.lanes import fill, greatest, if_less, least, load, maximum, minimum, store, total, zeros
from omicport_core.compiled import kernel
from omicport_core.labelled import Flags, Floats, Integers

# Distances are between standardised metagenes, where distance² = 2 × (1 − correlation).
SAME_PLACE = 1 - 3e-4**2 / 2  # the correlation of two runs that have the same future
SKETCH_SIZE = 64
_LANDMARK_SPACING = 0.05
_SHORTEST_REACH = 0.014  # as close as twins are
_FURTHEST_REACH = 0.45
_VOTING_RADIUS = 1.8  # times the distance of the nearest landmark
_FEWEST_VOTES = 4


@dataclass(frozen=True)
class Chart:
    """Resting places, and landmarks: sketches of the points that runs passed on their way to them."""

    places: KeptMetagenes
    arrival: float  # the correlation with a place at which a run has arrived there
    landmarks: Floats  # block × sketch × lane
    destinations: Floats  # block × lane: the place that each landmark led to, with twins counted as the first of them
    open_to_joining: Flags  # by place

    def places_at(self, metagenes: Floats) -> Integers:
        """The resting place that each metagene has arrived at, or −1."""
        return self.places.first_correlated(metagenes, self.arrival)

    def destinations_of(self, sketches: Floats, steps: Floats) -> Integers:
        """The place that each run is bound for, or −1 unless the landmarks around it all agree.

        A run that is slowing down may be near an attractor that is not charted yet, so it looks less far.
        """
        destinations = np.full(len(sketches), -1)
        if len(sketches) and self.open_to_joining.any():
            reaches = np.clip(3 * steps, _SHORTEST_REACH, _FURTHEST_REACH)
            _vote(self.landmarks, self.destinations, sketches, reaches, destinations)
            destinations[~self.open_to_joining[destinations]] = -1
        return destinations


def sketched(positions: Floats) -> Floats:
    """Random projections of standardised metagenes. They keep distances to about a tenth, however many the samples."""
    sketches: Any = np.zeros((len(positions), SKETCH_SIZE))
    _project(positions, _random_signs(positions.shape[1]), sketches)
    return (sketches / SKETCH_SIZE**0.5).astype(np.float32)


def spaced_out(sketches: list[Floats], steps: list[float]) -> Floats:
    """The landmarks of one path: its first point in each short stretch, and its last point."""
    stretches = np.cumsum(steps) // _LANDMARK_SPACING
    _, firsts = np.unique(stretches, return_index=True)
    return np.array(sketches)[np.union1d(firsts, len(steps) - 1)]


@lru_cache(maxsize=1)
def _random_signs(samples: int) -> NDArray[np.int8]:
    return 2 * np.random.default_rng(0).integers(0, 2, (samples, SKETCH_SIZE), dtype=np.int8) - 1


@kernel
def _project(positions: Floats, signs: NDArray[np.int8], sketches: Floats) -> None:
    # BLAS would round differently as the number of runs changes.
    for run in range(len(positions)):
        for sample in range(len(signs)):
            value = positions[run, sample]
            for axis in range(SKETCH_SIZE):
                sketches[run, axis] += value * signs[sample, axis]


@kernel
def _vote(landmarks: Floats, destinations: Floats, sketches: Floats, reaches: Floats, out: Integers) -> None:
    """The voters are the landmarks not much further than the nearest, which must itself be within reach."""
    blocks = len(landmarks)
    squares = zeros(len(sketches) * blocks, landmarks.dtype).reshape(len(sketches), blocks, landmarks.shape[2])
    for block in range(blocks):
        for run in range(len(sketches)):
            square = fill(0.0, landmarks)
            for axis in range(SKETCH_SIZE):
                difference = load(landmarks, (block, axis)) - sketches[run, axis]
                square += difference * difference
            store(squares, (run, block), square)

    for run in range(len(sketches)):
        nearest = fill(np.inf, landmarks)
        for block in range(blocks):
            nearest = minimum(nearest, load(squares, (run, block)))
        if least(nearest) > reaches[run] ** 2:
            continue
        limit = _VOTING_RADIUS**2 * least(nearest)
        votes, lowest, highest = fill(0.0, landmarks), fill(np.inf, landmarks), fill(-1.0, landmarks)
        for block in range(blocks):
            square, destination = load(squares, (run, block)), load(destinations, (block,))
            votes += if_less(square, limit, 1.0, 0.0)
            lowest = minimum(lowest, if_less(square, limit, destination, np.inf))
            highest = maximum(highest, if_less(square, limit, destination, -1.0))
        if total(votes) >= _FEWEST_VOTES and least(lowest) == greatest(highest):
            out[run] = int(least(lowest))
