"""MATLAB's stopping rule, and the choices that its help page leaves open."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from metafeatures.engine.iteration import Run, replace
from metafeatures.information.splines import checked_splines
from omicport_core.errors import InputError, listed
from omicport_core.labelled import Floats

_CHOICES = {"scaling": ("sum", "none", "norm", "max"), "stop_on": ("W", "M")}


@dataclass(frozen=True)
class Reading:
    """One way to read MATLAB's help page for ``metafeatures``. The default is ours.

    Parameters
    ----------
    bins, order : int, default=6 and 3
        The splines of the mutual information, which the page does not give.
    scaling : {"sum", "none", "norm", "max"}, default="sum"
        What of the weights is made 1: their sum, nothing, their Euclidean norm or the largest.
    stop_on : {"W", "M"}, default="W"
        Whose change ``Tolerance`` applies to. The page says each in one place.

    See Also
    --------
    metafeatures : Takes one as ``reading``.
    """

    bins: int = 6
    order: int = 3
    scaling: Literal["sum", "none", "norm", "max"] = "sum"
    stop_on: Literal["W", "M"] = "W"

    def __post_init__(self) -> None:
        checked_splines(self.bins, self.order)
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in choices:
                raise InputError(f"{name} must be one of {listed(choices)}, not {getattr(self, name)!r}.")

    def scaled(self, weights: Floats) -> Floats:
        """Rows of weights, scaled as this reading has it."""
        if self.scaling == "none":
            return weights
        weights = weights / weights.max(axis=1, keepdims=True)  # so that no sum overflows
        return weights / np.linalg.norm(weights, {"sum": 1, "norm": 2, "max": np.inf}[self.scaling], 1, keepdims=True)


@dataclass(frozen=True)
class MatlabRule:
    """Stop when the Euclidean change is under ``Tolerance``, or after ``MaxIter`` iterations."""

    tolerance: float
    most_passes: int
    reading: Reading

    def update(self, run: Run, similarities: Floats, weights: Floats, metagene: Floats) -> float:
        # MI ignores a metagene's scale, so another scaling changes only what is measured and returned.
        if self.reading.scaling != "sum" and weights.any():
            unscaled = weights * (similarities.max() ** run.alpha / weights.max())
            rescaled = self.reading.scaled(unscaled[None])[0]
            metagene *= rescaled.max() / weights.max()
            weights = rescaled
        change = replace(run.profile, weights)
        return change if self.reading.stop_on == "W" else float(np.linalg.norm(metagene - run.metagene))
