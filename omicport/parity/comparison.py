"""Comparing one stage of our answer with the recorded one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from omicport.parity.tolerances import EXACT

Labels = Sequence[Any]  # for each axis, the names of its positions or None

_LARGEST_PLAIN_VALUE = 100


@dataclass(frozen=True)
class Stage:
    """One comparison. ``difference`` is infinite where it has no size, as between two names."""

    name: str
    difference: float
    tolerance: float
    detail: str = ""

    @property
    def matches(self) -> bool:
        return self.difference <= self.tolerance


def exactly(stage: str, what: str, ours: Any, recorded: Any, labels: Labels = ()) -> Stage:
    """Compare names, codes or decisions, and tell the first that differs."""
    ours, recorded = _as_array(ours), _as_array(recorded)
    if ours.shape != recorded.shape:
        return _other_shape(stage, what, ours, recorded, EXACT)
    unequal = np.asarray(ours != recorded)
    if unequal.any():
        return Stage(stage, math.inf, EXACT, _detail(what, ours, recorded, unequal, unequal.argmax(), labels))
    return Stage(stage, 0, EXACT)


def closely(stage: str, what: str, ours: Any, recorded: Any, tolerance: float, labels: Labels = ()) -> Stage:
    """Compare numbers, and tell the pair that is furthest apart. NaN matches only NaN."""
    ours, recorded = np.asarray(ours, dtype=np.float64), np.asarray(recorded, dtype=np.float64)
    if ours.shape != recorded.shape:
        return _other_shape(stage, what, ours, recorded, tolerance)
    with np.errstate(over="ignore", invalid="ignore"):
        gaps = np.asarray(np.abs(ours - recorded))
    if not math.isfinite(gaps.max(initial=0)):
        same = (ours == recorded) | (np.isnan(ours) & np.isnan(recorded))
        gaps = np.where(same, 0, np.where(np.isnan(gaps), np.inf, gaps))
    largest = float(gaps.max(initial=0))
    if largest <= tolerance:
        return Stage(stage, largest, tolerance)
    return Stage(stage, largest, tolerance, _detail(what, ours, recorded, gaps > tolerance, gaps.argmax(), labels))


def in_units_of(data: Any, tolerance: float) -> float:
    """The tolerance for a result that scales with ``data``. It grows once values pass 100, as their rounding does."""
    return tolerance * max(magnitude(data) / _LARGEST_PLAIN_VALUE, 1)


def magnitude(data: Any) -> float:
    """The largest finite absolute value."""
    values = np.asarray(data, dtype=np.float64)
    return float(np.abs(values).max(initial=0, where=np.isfinite(values)))


def _as_array(values: Any) -> NDArray[Any]:
    """Left to itself, NumPy would turn a mixed list into text."""
    return values if isinstance(values, np.ndarray) else np.asarray(values, dtype=object)


def _other_shape(stage: str, what: str, ours: NDArray[Any], recorded: NDArray[Any], tolerance: float) -> Stage:
    here, there = (" x ".join(map(str, values.shape)) or "1" for values in (ours, recorded))
    return Stage(stage, math.inf, tolerance, f"{what} has size {here} here, and {there} in the recording")


def _detail(what: str, ours: NDArray[Any], recorded: NDArray[Any], differing: Any, shown: Any, labels: Labels) -> str:
    names = [
        str(position if axis >= len(labels) or labels[axis] is None else labels[axis][position])
        for axis, position in enumerate(np.unravel_index(shown, ours.shape))
    ]
    place = f"{what}[{', '.join(names)}]" if names else what
    extent = f" ({np.count_nonzero(differing):,} of {ours.size:,} differ)" if ours.size > 1 else ""
    here, there = (np.asarray(values.flat[shown]).tolist() for values in (ours, recorded))
    return f"{place} is {here!r} here, and {there!r} in the recording{extent}"
