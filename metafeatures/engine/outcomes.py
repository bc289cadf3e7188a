"""What a search keeps of each run, which is also all that it needs in order to resume."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from omicport_core.labelled import Floats, Integers


@dataclass(frozen=True, slots=True)
class Outcome:
    """The verdict on one run. Only a run that gave a new result keeps its profile and metagene."""

    number: int
    verdict: str
    converged: bool
    result: int  # the position of the result that it gave or repeated, or −1
    changes: Floats
    profile: Floats = field(default_factory=lambda: np.empty(0))
    metagene: Floats = field(default_factory=lambda: np.empty(0))
    skips: Integers = field(default_factory=lambda: np.empty(0, np.intp))  # later seeds that need no run
    search: str = ""  # in a journal, the fingerprint of the data and options


class Journal(Protocol):
    """Outcomes in order; a list will do. A search first replays those that are there, and then adds its own."""

    def __iter__(self) -> Iterator[Outcome]: ...

    def append(self, outcome: Outcome, /) -> None: ...


def fingerprint(values: Floats, description: object) -> str:
    """A digest of a matrix, and of whatever JSON and NumPy can describe."""
    digest = hashlib.sha256(json.dumps([values.shape, description], sort_keys=True, default=_summary).encode())
    for start in range(0, len(values), 256):
        digest.update(np.ascontiguousarray(values[start : start + 256]).data)
    return digest.hexdigest()[:32]


def _summary(array: object) -> str:
    return fingerprint(np.atleast_1d(np.asarray(array)), None)
