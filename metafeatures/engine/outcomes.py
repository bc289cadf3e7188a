"""What a search keeps of each run, which is also all that it needs in order to resume."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import numpy as np

from omicport_core.errors import InputError
from omicport_core.labelled import Floats, Integers, Sparse, is_sparse

_VALUES_HASHED_AT_ONCE = 2**17
_NOTHING = np.empty(0)


@dataclass(frozen=True, slots=True)
class Outcome:
    """The verdict on one run. Only a run that gave a new result keeps its profile and metagene."""

    number: int
    verdict: str
    converged: bool
    result: int  # the position of the result that it gave or repeated, or −1
    changes: Floats
    profile: Floats = field(default_factory=lambda: _NOTHING)
    metagene: Floats = field(default_factory=lambda: _NOTHING)
    skips: Integers = field(default_factory=lambda: np.empty(0, np.intp))  # later seeds that need no run
    landmarks: Floats = field(default_factory=lambda: _NOTHING)  # points along its path, for later runs to steer by
    alpha: float | None = None  # where each run chooses its own
    search: str = ""  # in a journal, the fingerprint of the data and options


class Journal(Protocol):
    """Outcomes in order; a list will do. A search first replays those that are there, and then adds its own."""

    def __iter__(self) -> Iterator[Outcome]: ...

    def append(self, outcome: Outcome, /) -> None: ...


class SearchLog:
    """The caller's journal, if there is one, tied to the ``values`` and ``options`` of one search."""

    def __init__(self, journal: Journal | None, values: Floats | Sparse, options: object) -> None:
        self.journal = journal
        self.identity = ""
        if journal is not None:
            # A journal on disk has already been matched to the data.
            data = getattr(journal, "data_fingerprint", None) or fingerprint(values, None)
            self.identity = fingerprint(_NOTHING, [data, options])

    def replay(self) -> Iterator[Outcome]:
        for outcome in self.journal or ():
            if outcome.search != self.identity:
                raise InputError("journal is from a search of other data, or with other options. Pass an empty list.")
            yield outcome

    def append(self, outcome: Outcome) -> None:
        if self.journal is not None:
            self.journal.append(replace(outcome, search=self.identity))


def fingerprint(values: Any, description: object) -> str:
    """A digest of a dense or sparse matrix, and of whatever JSON and NumPy can describe."""
    if is_sparse(values):
        return fingerprint(values.data, [values.format, values.shape, values.indices, values.indptr, description])
    digest = hashlib.sha256(json.dumps([values.shape, description], sort_keys=True, default=_summary).encode())
    rows_at_once = 1 + _VALUES_HASHED_AT_ONCE * len(values) // max(values.size, 1)
    for start in range(0, len(values), rows_at_once):
        digest.update(np.ascontiguousarray(values[start : start + rows_at_once]).data)
    return digest.hexdigest()[:32]


def _summary(array: object) -> str:
    return fingerprint(np.atleast_1d(np.asarray(array)), None)
