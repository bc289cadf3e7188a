"""A complete scan against a record of the run from every gene.

The record gives the top genes of each fixed point, and lists twins apart. A scan lists twins once.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from metafeatures import Attractor, Scan
from omicport.parity.comparison import Stage, exactly
from omicport.parity.tolerances import CAFR_STOP, EXACT
from omicport.stored.fields import Fields
from omicport_core.labelled import Floats, Integers

RunFrom = Callable[[Any], Attractor]  # the exact run from a gene's name, or from a metagene

# Both are part of the scan's definition, and are stated here so that the check does not move with the scan.
_TWIN_CORRELATION = 0.9999
_MOST_SEEDS_MISCREDITED = 0.01


@dataclass(frozen=True)
class _FixedPoint:
    """One recorded result."""

    name: str
    rows: Integers  # of its top genes
    mi: Floats
    seeds: float

    def distance(self, attractor: Attractor) -> float:
        return float(np.abs(attractor.mi[self.rows] - self.mi).max())

    def has_the_leaders_of(self, attractor: Attractor) -> bool:
        """Whether no other gene is ahead of the recorded ones."""
        return bool(np.delete(attractor.mi, self.rows).max(initial=-1) <= self.mi.min() + CAFR_STOP)

    def matches(self, attractor: Attractor) -> bool:
        return self.distance(attractor) <= CAFR_STOP and self.has_the_leaders_of(attractor)


def complete_scan_stages(scan: Scan, recorded: list[tuple[Fields, Integers]], run_from: RunFrom) -> Iterator[Stage]:
    """``recorded`` pairs each result with the rows of its genes."""
    points = [
        _FixedPoint(f"{each.place} ({each.names('genes')[0]})", rows, each.vector("mi"), each.number("seeds"))
        for each, rows in recorded
    ]
    for attractor in scan:
        yield _fixed_point_stage(attractor, points, run_from)

    seeds_of = np.zeros(len(scan))
    for point in points:
        position = _listed_as(point, scan, run_from)
        if position is None:
            yield Stage("twins", np.inf, EXACT, f"{point.name} is not listed here, and no twin of it is")
            return
        seeds_of[position] += point.seeds
    yield exactly("twins", "the number of attractors", len(scan), np.count_nonzero(seeds_of))
    yield _seeds_stage(scan, seeds_of)


def _fixed_point_stage(attractor: Attractor, points: list[_FixedPoint], run_from: RunFrom) -> Stage:
    distances = [point.distance(attractor) for point in points if point.has_the_leaders_of(attractor)]
    nearest = min(distances, default=np.inf)
    if nearest <= CAFR_STOP:
        return Stage("attractors", nearest, CAFR_STOP)
    # Slow runs from two seeds can stop further apart than the tolerance. Ours must then be where a run stops, and the
    # next stage must find it to be the twin of a recorded one.
    rerun = run_from(attractor.metagene)
    moved = float(np.abs(rerun.mi - attractor.mi).max())
    detail = f"the attractor of {attractor.seed} is not in the recording, and is not a fixed point"
    return Stage("attractors", moved, CAFR_STOP, detail if moved > CAFR_STOP else "")


def _listed_as(point: _FixedPoint, scan: Scan, run_from: RunFrom) -> int | None:
    """The position of the attractor that is this fixed point, or its twin."""
    if not scan:
        return None
    position = int(np.argmin([point.distance(attractor) for attractor in scan]))
    nearest = scan[position]
    if point.matches(nearest):
        return position
    # A twin's metagene is not recorded, so its run is made again. Its seed is among those credited to its twin.
    for seed in dict.fromkeys([*scan.genes[point.rows], *nearest.seeds]):
        run = run_from(seed)
        if point.matches(run):
            correlation = np.corrcoef(run.metagene, nearest.metagene)[0, 1]
            return position if correlation > _TWIN_CORRELATION else None
    return None


def _seeds_stage(scan: Scan, recorded_seeds: Floats) -> Stage:
    surplus = np.array([len(attractor.seeds) for attractor in scan]) - recorded_seeds
    moved = max(surplus.clip(min=0).sum(), -surplus.clip(max=0).sum())
    if moved <= _MOST_SEEDS_MISCREDITED * len(scan.genes):
        return Stage("seeds", 0, EXACT)
    detail = f"at least {moved:,.0f} of {len(scan.genes):,} seeds lead elsewhere in the recording, which is over 1%"
    return Stage("seeds", np.inf, EXACT, detail)
