"""Skipping ahead in a run that is converging along a straight line (Aitken's extrapolation)."""

from dataclasses import dataclass

import numpy as np

from metafeatures.engine.iteration import Run
from metafeatures.engine.similarities import standardised
from omicport_core.compiled import brief_kernel
from omicport_core.labelled import Floats

# Distances are between standardised metagenes.
_LONGEST_LEAP = 1e-3  # in trials, leaps of 0.03 passed over attractors with small basins
_STRAIGHT = 0.95  # the cosine between two successive moves
_SLOWEST_RATE = 0.97


@dataclass(eq=False, slots=True)
class Course:
    """Where a run is, and how it has been moving.

    A leap goes only forwards, to where the shrinking steps would add up to. Unlike a root finder, it does not draw a
    run onto a saddle that the plain iteration would pass.
    """

    run: Run
    position: Floats  # the standardised metagene
    move: Floats | None = None  # the last one, unless a leap came after it
    step: float = np.inf  # the length of the last move
    rate: float = np.inf  # that length against the one before, unless a leap came between them or since
    straight: bool = False
    step_before_leap: float = np.inf

    @classmethod
    def of(cls, run: Run) -> "Course":
        return cls(run, standardised(run.metagene[None])[0])

    def arrive(self, position: Floats) -> None:
        """Note the result of a pass."""
        move = position - self.position
        step = _dot(move, move) ** 0.5
        self.straight = False
        if self.move is not None and self.step > 0:
            self.rate = step / self.step
            self.straight = _dot(move, self.move) > _STRAIGHT * step * self.step
        self.position, self.move, self.step = position, move, step

    @property
    def can_leap(self) -> bool:
        if not self.straight or self.rate > _SLOWEST_RATE:
            return False
        if self.step > self.step_before_leap / 2:  # leaps across a kink could go to and fro for ever
            return False
        return self._remaining_steps * self.step <= _LONGEST_LEAP

    @property
    def _remaining_steps(self) -> float:
        return self.rate / (1 - self.rate)

    def leap(self) -> None:
        """Move the run ahead. Its course must allow that."""
        assert self.move is not None
        self.position = standardised((self.position + self._remaining_steps * self.move)[None])[0]
        self.move, self.rate, self.step_before_leap = None, np.inf, self.step
        # MI ignores a metagene's mean and scale, and the next pass restores them.
        self.run.metagene = self.position.astype(self.run.metagene.dtype)


@brief_kernel
def _dot(a: Floats, b: Floats) -> float:
    # BLAS would round differently as its number of threads changes.
    product = 0.0
    for index in range(len(a)):
        product += a[index] * b[index]
    return product
