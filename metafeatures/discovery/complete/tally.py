"""What has become of each seed so far."""

from dataclasses import replace

import numpy as np

from metafeatures.discovery.complete.chart import SAME_PLACE
from metafeatures.discovery.complete.confirming import Start
from metafeatures.engine.kept import KeptMetagenes
from metafeatures.engine.outcomes import Outcome


class Tally:
    """A seed leads to a start, a start to an end, and an end to a result. Each step can merge several."""

    def __init__(self, rows: int, samples: int) -> None:
        self.scouted = 0
        # By row: the scout's verdict and passes, and the start that stands for the seed, or −1.
        self.verdicts = np.full(rows, "dominated", dtype=object)
        self.passes = np.ones(rows, dtype=int)
        self.start_of = np.full(rows, -1)
        self.starts: list[Start] = []
        self.ends: list[Outcome] = []  # by start. Its result is a position in `results`, or −1
        self.results: list[Outcome] = []
        self._result_metagenes = KeptMetagenes(samples)

    @property
    def done(self) -> int:
        """How many seeds need no more work."""
        return self.scouted - len(self.starts) + len(self.ends)

    def add_unscouted(self, seed: int) -> None:
        self.scouted += 1
        self.passes[seed] = 0
        self.start_of[seed] = len(self.starts)
        self.starts.append(Start(seed, passes=0))

    def add_scouted(self, outcome: Outcome, place: int) -> None:
        """Resting places are numbered as they are met, and each is a start."""
        seed, passes = outcome.number, len(outcome.changes)
        self.scouted += 1
        self.verdicts[seed] = outcome.verdict
        self.passes[seed] = passes
        self.start_of[seed] = place
        if place == len(self.starts):
            self.starts.append(Start(outcome.metagene, passes))

    def add_confirmed(self, outcome: Outcome) -> None:
        result = -1
        if outcome.verdict == "found":
            [result] = self._result_metagenes.first_correlated(outcome.metagene[None], SAME_PLACE).tolist()
            if result < 0:
                result = len(self.results)
                self.results.append(outcome)
                self._result_metagenes.add(outcome.metagene)
        self.ends.append(replace(outcome, result=result, profile=np.empty(0), metagene=np.empty(0)))
