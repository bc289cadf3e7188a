"""The genes that define an attractor, and whether another attractor already has them."""

from dataclasses import dataclass

import numpy as np

from metafeatures.discovery.attractor import top_rows
from omicport_core.labelled import Floats, Integers

CORE_SHARE = 0.4  # of the top gene's MI; a share, because MI is lower throughout in single cells

_LEADERS = 10
_LEAST_SHARE, _ABOVE_BACKGROUND, _BACKGROUND_RANK = 0.15, 5, 100
_NEARLY_AS_CLOSE = 0.9


@dataclass(frozen=True, eq=False)
class Core:
    """The ``rows`` whose MI is at least 0.4 of the highest, highest first, and the ``mi`` of every gene.

    In a small, noisy programme the top gene is much of the metagene, which inflates its own MI. So a core of under ten
    genes is filled up with those that have 0.15 of the highest MI, and five times that of the background.
    """

    rows: Integers
    mi: Floats

    @classmethod
    def of(cls, mi: Floats) -> "Core":
        size = int(np.count_nonzero(mi >= CORE_SHARE * mi.max()))
        if size < _LEADERS:
            rank = max(min(_BACKGROUND_RANK, len(mi) // 4), 1)
            background = np.partition(np.abs(mi), -rank)[-rank]
            standing_out = np.count_nonzero(mi >= max(_LEAST_SHARE * mi.max(), _ABOVE_BACKGROUND * background))
            size = max(size, min(int(standing_out), _LEADERS))
        return cls(top_rows(mi, max(size, 1)), mi)

    @property
    def leaders(self) -> Integers:
        """The first ten core genes."""
        return self.rows[:_LEADERS]


class Programmes:
    """Distinct attractors, added strongest first, against which each weaker one is checked."""

    def __init__(self) -> None:
        self._mi_by_gene: dict[int, list[tuple[int, float]]] = {}

    def add(self, number: int, core: Core) -> None:
        close = CORE_SHARE * core.mi.max()
        for rank, row in enumerate(core.rows.tolist()):
            # A gene near the top belongs to this attractor, however closely it follows another.
            mi = np.inf if rank < 2 * _LEADERS and core.mi[row] >= close else core.mi[row]
            self._mi_by_gene.setdefault(row, []).append((number, mi))

    def echoed_by(self, core: Core) -> int | None:
        """The number of the attractor that accounts for at least half of the leaders of ``core``, if there is one.

        It accounts for those of its core genes that are among its first 20, or that follow it nearly as closely.
        """
        shared: dict[int, int] = {}
        for row in core.leaders.tolist():
            for number, mi in self._mi_by_gene.get(row, ()):
                if mi >= _NEARLY_AS_CLOSE * core.mi[row]:
                    shared[number] = shared.get(number, 0) + 1
        closest = max(shared, key=shared.__getitem__, default=None)
        if closest is None or 2 * shared[closest] < len(core.leaders):
            return None
        return closest
