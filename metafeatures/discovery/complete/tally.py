"""The state of a complete scan. It follows from the outcomes alone, so replaying a journal restores it."""

from dataclasses import replace

import numpy as np

from metafeatures.discovery.complete.chart import SAME_PLACE
from metafeatures.discovery.complete.confirming import Start
from metafeatures.discovery.complete.surveying import Survey
from metafeatures.engine.kept import KeptMetagenes
from metafeatures.engine.outcomes import Outcome
from omicport_core.labelled import Integers

_FIRST_WAVE = 64


class Tally:
    """Takes the scouts' outcomes in the order of ``seeds``, and then the exact runs' in the order of ``starts``.

    Seeds are scouted in waves, each with the chart of the waves before it. So no outcome depends on which seeds
    shared a batch, or on which batch finished first. Without a ``survey`` every seed is a start of its own.
    """

    def __init__(self, seeds: Integers, samples: int, survey: Survey | None) -> None:
        self.seeds = seeds
        self.survey = survey or Survey(samples, capacity=0)
        self.chart = self.survey.chart()
        self.wave_end = _FIRST_WAVE
        self.scouted = 0 if survey else len(seeds)
        # By seed: the scout's verdict and passes, and the start that stands for it, or −1.
        self.verdicts = np.full(len(seeds), "", dtype=object)
        self.passes = np.zeros(len(seeds), dtype=int)
        self.start_of = np.full(len(seeds), -1) if survey else np.arange(len(seeds))
        self.starts = [] if survey else [Start(seed, passes=0) for seed in seeds.tolist()]
        self.ends: list[Outcome] = []  # by start. Its result is a position in `results`, or −1
        self.results: list[Outcome] = []
        self._result_metagenes = KeptMetagenes(samples)

    @property
    def done(self) -> int:
        """How many seeds need no more work."""
        return self.scouted - len(self.starts) + len(self.ends)

    @property
    def rest_of_wave(self) -> list[int]:
        return self.seeds[self.scouted : self.wave_end].tolist()

    def record(self, outcome: Outcome) -> None:
        if self.scouted < len(self.seeds):
            self._record_scouted(outcome)
        else:
            self._record_confirmed(outcome)

    def _record_scouted(self, outcome: Outcome) -> None:
        place = outcome.result
        if outcome.verdict == "rested":
            place = self.survey.place_of(outcome.metagene)
        if place == len(self.starts):
            self.starts.append(Start(outcome.metagene, passes=len(outcome.changes)))
        if place >= 0:
            self.survey.add_path(place, outcome.landmarks, arrived=outcome.verdict != "joined")
        self.verdicts[self.scouted] = outcome.verdict
        self.passes[self.scouted] = len(outcome.changes)
        self.start_of[self.scouted] = place
        self.scouted += 1
        if self.scouted == self.wave_end:
            self.chart = self.survey.chart()
            self.wave_end += max(self.wave_end // 2, _FIRST_WAVE)

    def _record_confirmed(self, outcome: Outcome) -> None:
        result = -1
        if outcome.verdict == "found":
            [result] = self._result_metagenes.first_correlated(outcome.metagene[None], SAME_PLACE).tolist()
            if result < 0:
                result = len(self.results)
                self.results.append(outcome)
                self._result_metagenes.add(outcome.metagene)
        self.ends.append(replace(outcome, result=result, profile=np.empty(0), metagene=np.empty(0)))
