"""Gathering what scouts report into the chart that later scouts steer by."""

from copy import deepcopy

import numpy as np

from metafeatures.discovery.attractor import TWIN_CORRELATION
from metafeatures.discovery.complete.chart import SAME_PLACE, SKETCH_SIZE, Chart
from metafeatures.engine.kept import KeptMetagenes
from metafeatures.engine.outcomes import Outcome
from metafeatures.simd.lanes import WIDTH, zeros
from omicport_core.labelled import Floats

_WIDTH = 2 * WIDTH  # in single precision
_STABLE_ARRIVAL = 1 - 2e-3**2 / 2  # a seventh of the distance between twins
_FEWEST_ARRIVALS = 16  # runs that were followed all the way to a place, before others may be joined to it
_CROWDED = 0.99  # attractors that correlate so closely have tangled basins, which landmarks cannot tell apart


class Survey:
    """The resting places and landmarks so far. There is room for ``capacity`` landmarks, and later ones are dropped."""

    def __init__(self, samples: int, capacity: int, stable: bool) -> None:
        self.arrival = _STABLE_ARRIVAL if stable else SAME_PLACE
        self.places = KeptMetagenes(samples)
        self.first_twins: list[int] = []  # by place, as are the next two
        self.arrivals: list[int] = []
        self.crowded: list[bool] = []
        blocks = -(-capacity // _WIDTH)
        self.landmarks = zeros(blocks * SKETCH_SIZE, np.float32).reshape(blocks, SKETCH_SIZE, _WIDTH)
        self.destinations = zeros(blocks, np.float32)
        self.landmark_count = 0

    def add(self, outcome: Outcome) -> int:
        """Take in a scout's outcome. Returns the resting place that it leads to, or −1."""
        place = self._place_of(outcome.metagene) if outcome.verdict == "rested" else outcome.result
        if place >= 0:
            self._add_path(place, outcome.landmarks, arrived=outcome.verdict != "joined")
        return place

    def _place_of(self, metagene: Floats) -> int:
        """The resting place at ``metagene``, which is added if it is new."""
        known = self._first_place(metagene, SAME_PLACE)
        if known >= 0:
            return known
        place = self.places.count
        twin = self._first_place(metagene, TWIN_CORRELATION)
        neighbour = self._first_place(metagene, _CROWDED)
        self.places.add(metagene)
        self.first_twins.append(place if twin < 0 else self.first_twins[twin])
        self.arrivals.append(0)
        self.crowded.append(False)
        if twin < 0 <= neighbour:
            self.crowded[place] = self.crowded[self.first_twins[neighbour]] = True
        return place

    def _add_path(self, place: int, landmarks: Floats, arrived: bool) -> None:
        """Note a run that led to ``place``, and whether it was followed all the way."""
        destination = self.first_twins[place]
        self.arrivals[destination] += arrived
        for landmark in landmarks[: self.destinations.size - self.landmark_count]:
            block, lane = divmod(self.landmark_count, _WIDTH)
            self.landmarks[block, :, lane] = landmark
            self.destinations[block, lane] = destination
            self.landmark_count += 1

    def chart(self) -> Chart:
        """What is known now. Later additions leave it as it is, since it takes only the blocks that are full."""
        full = self.landmark_count // _WIDTH
        well_trodden = np.array(self.arrivals) >= _FEWEST_ARRIVALS
        open_to_joining = well_trodden & ~np.array(self.crowded, dtype=bool) & (full > 0)
        return Chart(
            deepcopy(self.places), self.arrival, self.landmarks[:full], self.destinations[:full], open_to_joining
        )

    def _first_place(self, metagene: Floats, correlation: float) -> int:
        return int(self.places.first_correlated(metagene[None], correlation)[0])
