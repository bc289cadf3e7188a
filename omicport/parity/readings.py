"""Looking for the reading of MATLAB's help page that gives a recording which ours does not."""

from collections.abc import Iterator
from dataclasses import asdict
from itertools import product
from typing import Any, Literal

import numpy as np

from metafeatures import Reading, metafeatures
from omicport.parity.answers import metafeatures_stages
from omicport.parity.tolerances import ITERATED
from omicport.stored import Fields
from omicport_core.errors import counted
from omicport_core.labelled import Floats

_MOST_BINS, _HIGHEST_ORDER = 12, 4
_SCALINGS: tuple[Literal["sum", "none", "norm", "max"], ...] = ("sum", "none", "norm", "max")
_STOPS: tuple[Literal["W", "M"], ...] = ("W", "M")
_MOST_NAMED = 3


def other_readings(arguments: dict[str, Any], outputs: Fields) -> str:
    """Say which readings reproduce a recorded call of ``metafeatures``, or else which comes nearest."""
    M, W = outputs.numbers("M"), outputs.numbers("W")
    if W.ndim != 2 or W.size == 0 or len(W) != len(arguments["X"]) or not np.isfinite(W).all():
        return ""
    # The first run is always kept, and alone it costs little, so it screens the readings.
    first_run = arguments | {"Start": _first_start(arguments)}
    distances = {
        reading: _distance(metafeatures(**dict(first_run, reading=reading)).W, W[:, 0])
        for reading in _readings(W[:, 0])
    }

    def reproduces(reading: Reading) -> bool:
        return all(
            stage.matches for stage in metafeatures_stages(metafeatures(**dict(arguments, reading=reading)), M, W)
        )

    ranked = sorted(distances, key=distances.__getitem__)
    if found := [reading for reading in ranked if distances[reading] <= ITERATED and reproduces(reading)]:
        more = f", and by {counted(len(found) - _MOST_NAMED, 'other')}" if len(found) > _MOST_NAMED else ""
        named = " or ".join(map(_spelled, found[:_MOST_NAMED]))
        return f"It is reproduced by {named}{more}. Pass that to metafeatures to get these numbers."
    return (
        f"No other reading reproduces it (2 to {_MOST_BINS} bins, orders 1 to {_HIGHEST_ORDER}, every scaling and "
        f"stopping rule). The nearest is {_spelled(ranked[0])}: the first run's weights differ by "
        f"{distances[ranked[0]]:.2g}."
    )


def _first_start(arguments: dict[str, Any]) -> Floats:
    start = arguments["Start"]
    return np.eye(len(arguments["X"]), 1) if isinstance(start, str) else start[:, :1]


def _readings(weights: Floats) -> Iterator[Reading]:
    """Every reading whose scaling would leave the recorded ``weights`` as they are."""
    with np.errstate(all="ignore"):
        scalings = [s for s in _SCALINGS if _distance(Reading(scaling=s).scaled(weights[None]).T, weights) <= ITERATED]
    for bins, order, scaling, stop_on in product(
        range(2, _MOST_BINS + 1), range(1, _HIGHEST_ORDER + 1), scalings, _STOPS
    ):
        if order < bins:
            yield Reading(bins, order, scaling, stop_on)


def _distance(columns: Floats, weights: Floats) -> float:
    return float(np.abs(columns[:, 0] - weights).max()) if columns.size else np.inf


def _spelled(reading: Reading) -> str:
    ours = asdict(Reading())
    changed = ", ".join(f"{name}={value!r}" for name, value in asdict(reading).items() if value != ours[name])
    return f"reading=Reading({changed})"
