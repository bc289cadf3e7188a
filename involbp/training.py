"""What a model remembers of its training set, beside R's fields."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from omicport_core.errors import InputError
from omicport_core.labelled import Floats, as_floats
from omicport_core.parameters import real_number

CLASSES = ("control", "case")
SCALES = ("linear", "log2", "log10", "ct")

Pair = tuple[float, float]


@dataclass(frozen=True)
class UsualRange:
    """The lowest and highest values that sound samples are expected to have, judging by the training set.

    Attributes
    ----------
    agreement : (float, float)
        A sample's rank correlation with the frozen order.
    zeros : (float, float)
        A sample's share of zeros. Ties at its lowest value count as zeros, so the share is the same on any scale.
    plate_zeros : (float, float)
        The narrower range in which most samples of a plate have that share.

    See Also
    --------
    score_panel : Flags the samples that fall outside it.
    """

    agreement: Pair
    zeros: Pair
    plate_zeros: Pair

    def __post_init__(self) -> None:
        for name in ("agreement", "zeros", "plate_zeros"):
            low, high = _checked_pair(getattr(self, name), name)
            if low > high:
                raise InputError(f"{name} must run from low to high, not from {low:g} to {high:g}.")
            object.__setattr__(self, name, (low, high))


@dataclass(frozen=True)
class Training:
    """What :func:`fit_panel` adds to R's model, so that its scores can be called and checked.

    Attributes
    ----------
    classes : (str, str)
        The names of the controls and the cases.
    scale : {"linear", "log2", "log10", "ct"}
        What the training file held, before its values were made linear.
    threshold : float
        A sample that scores above it is called a case.
    threshold_rule : str
        How the threshold was chosen: ``"fixed"``, ``"youden"``, ``"sensitivity=0.9"`` and so on.
    log_odds : (float, float)
        The intercept and slope that turn a score into the log odds of a case.
    usual_range : UsualRange
        What sound samples look like.

    See Also
    --------
    InvOLBPModel : Holds this as ``training``.
    """

    classes: tuple[str, str]
    scale: str
    threshold: float
    threshold_rule: str
    log_odds: Pair
    usual_range: UsualRange

    def __post_init__(self) -> None:
        if self.scale not in SCALES:
            raise InputError(f"scale must be one of {', '.join(SCALES)}, not {self.scale!r}.")
        object.__setattr__(self, "classes", checked_classes(self.classes))
        object.__setattr__(self, "threshold", real_number(self.threshold, "threshold"))
        object.__setattr__(self, "log_odds", _checked_pair(self.log_odds, "log_odds"))

    def probability(self, scores: Any) -> Floats:
        """The probability of a case, where cases are as common as they were in the training set.

        Parameters
        ----------
        scores : array of any shape

        Returns
        -------
        array of the same shape
        """
        from scipy.special import expit

        intercept, slope = self.log_odds
        return expit(intercept + slope * as_floats(scores, "scores"))


def checked_classes(classes: Any) -> tuple[str, str]:
    names = [str(name) for name in classes] if np.ndim(classes) == 1 else []
    if len(names) != 2 or names[0] == names[1]:
        raise InputError(f"classes must be two different names, the controls' and then the cases', not {classes!r}.")
    return names[0], names[1]


def _checked_pair(pair: Any, name: str) -> Pair:
    if np.shape(pair) != (2,):
        raise InputError(f"{name} must hold two numbers.")
    return real_number(pair[0], name), real_number(pair[1], name)
