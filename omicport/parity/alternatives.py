"""Looking for the reading of MATLAB's help page that gives a recording which ours does not."""

from collections.abc import Iterator
from dataclasses import asdict
from itertools import product
from typing import Any, Literal

import numpy as np

from metafeatures import MetafeaturesResult, Reading, metafeatures
from omicport.parity.answers import metafeatures_stages
from omicport.parity.tolerances import ITERATED
from omicport.stored.fields import Fields
from omicport_core.errors import counted
from omicport_core.labelled import Floats

_BINS, _ORDERS = range(2, 13), range(1, 5)
_SCALINGS: tuple[Literal["sum", "none", "norm", "max"], ...] = ("sum", "none", "norm", "max")
_STOPS: tuple[Literal["W", "M"], ...] = ("W", "M")
_MOST_NAMED = 3


def other_readings(arguments: dict[str, Any], outputs: Fields) -> str:
    """Say which readings reproduce a recorded call of ``metafeatures``, or else which comes nearest."""
    M, W = outputs.numbers("M"), outputs.numbers("W")
    genes = len(arguments["X"])
    if W.ndim != 2 or len(W) != genes or not W[:, :1].any() or not np.isfinite(W).all():
        return ""

    def run(**changes: Any) -> MetafeaturesResult:
        return metafeatures(**arguments | changes)

    def reproduces(reading: Reading) -> bool:
        return all(stage.matches for stage in metafeatures_stages(run(reading=reading), M, W))

    # The first run's result is always kept, and alone it costs little, so it screens the readings.
    first_start = np.eye(genes, 1) if isinstance(arguments["Start"], str) else arguments["Start"][:, :1]
    distances = {}
    for reading in _readings(W[:, :1]):
        distances[reading] = _distance(run(reading=reading, Start=first_start).W, W)
    found = [reading for reading, distance in distances.items() if distance <= ITERATED and reproduces(reading)]
    if found:
        more = f", and by {counted(len(found) - _MOST_NAMED, 'other')}" if len(found) > _MOST_NAMED else ""
        named = " or ".join(map(_spelled, found[:_MOST_NAMED]))
        return f"It is reproduced by {named}{more}. Pass that to metafeatures to get these numbers."
    nearest = min(distances, key=distances.__getitem__)
    return (
        f"No other reading reproduces it (up to {_BINS[-1]} bins and order {_ORDERS[-1]}, every scaling and stopping "
        f"rule). The first run's weights come nearest with {_spelled(nearest)}: within {distances[nearest]:.2g}."
    )


def _readings(weights: Floats) -> Iterator[Reading]:
    """Every reading whose scaling would leave this column of recorded weights as it is."""
    rescaled = {scaling: Reading(scaling=scaling).scaled(weights.T).T for scaling in _SCALINGS}
    fitting = [scaling for scaling in _SCALINGS if _distance(rescaled[scaling], weights) <= ITERATED]
    for bins, order, scaling, stop_on in product(_BINS, _ORDERS, fitting, _STOPS):
        if order < bins:
            yield Reading(bins, order, scaling, stop_on)


def _distance(ours: Floats, recorded: Floats) -> float:
    """The largest difference between the two first columns."""
    return float(np.abs(ours[:, 0] - recorded[:, 0]).max()) if ours.size else np.inf


def _spelled(reading: Reading) -> str:
    ours = asdict(Reading())
    changed = ", ".join(f"{name}={value!r}" for name, value in asdict(reading).items() if value != ours[name])
    return f"reading=Reading({changed})"
