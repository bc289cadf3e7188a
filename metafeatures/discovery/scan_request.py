"""What either method of scanning is asked, and what it answers."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from metafeatures.discovery.rule import DEFAULT_SETTINGS, Settings
from metafeatures.engine.outcomes import Outcome
from omicport_core.errors import InputError, term
from omicport_core.labelled import Flags, Floats, Integers, Sparse

COMPLETE_MAX_ITER = 2000


def seed_names(seeds: Any) -> list[Any]:
    """The caller's ``seeds``, one name or several, as a list that is not empty."""
    names = list(seeds) if isinstance(seeds, Iterable) and not isinstance(seeds, str) else [seeds]
    if not names:
        raise InputError(f"{term('seeds')} is empty. Name at least one gene, or leave it out to try them all.")
    return names


@dataclass(frozen=True)
class ScanRequest:
    values: Floats | Sparse
    chosen: Flags  # the genes that the caller wants as seeds
    varying: Flags
    alpha: float  # an adaptive scan has no use for it
    rank_based: bool
    settings: Settings

    @property
    def tried(self) -> Flags:
        return self.chosen & self.varying

    @property
    def runs_to_the_end(self) -> bool:
        """Whether the stopping rule is at least as patient as the complete scan's default."""
        return self.settings.max_iter >= COMPLETE_MAX_ITER and self.settings.tolerance <= DEFAULT_SETTINGS.tolerance


@dataclass(frozen=True)
class Findings:
    # By attractor:
    found: list[Outcome]
    seeds_of: list[Integers]
    # By gene:
    verdicts: NDArray[np.object_]
    attractors: Integers
    iterations: Integers

    @classmethod
    def before_any_run(cls, request: ScanRequest) -> "Findings":
        verdicts = np.select([~request.chosen, ~request.varying], ["untried", "constant"], "skipped").astype(object)
        return cls([], [], verdicts, np.full(len(verdicts), -1), np.zeros(len(verdicts), dtype=int))
