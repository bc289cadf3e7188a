"""Choosing α for one seed, as the authors of the attractor algorithm do in CASCC (Cai and Anastassiou 2024)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from metafeatures.discovery.attractor import Attractor
from metafeatures.discovery.rule import CafrRule
from metafeatures.engine.iteration import Run
from omicport_core.labelled import Floats

ADAPTIVE_TOLERANCE = 1e-7**0.5  # CASCC stops at a summed squared change of 1e-7
SEED_STAYS_WITHIN = 100

# α is counted in tenths, so that every step is exact.
_HIGHEST_ALPHA = 50
_LOWEST_ALPHA = 20
_COARSE_STEP = 10


def keeps_seed(similarities: Floats, seed_row: int) -> bool:
    """Whether the seed is among the top 100 genes. Of equal genes, the earlier row ranks higher."""
    own = similarities[seed_row]
    ahead = np.count_nonzero(similarities > own) + np.count_nonzero(similarities[:seed_row] == own)
    return bool(ahead < SEED_STAYS_WITHIN)


@dataclass(frozen=True, kw_only=True)
class SeedKeepingRule(CafrRule):
    """cafr's rule, but a run that loses its seed ends at once, as not converged."""

    seed_row: int
    gene_count: int

    def update(self, run: Run, similarities: Floats, weights: Floats, metagene: Floats) -> float:
        change = super().update(run, similarities, weights, metagene)
        if not keeps_seed(similarities[: self.gene_count], self.seed_row):
            run.state = "unsettled"
            return max(change, self.tolerance)
        return change


def strongest_alpha(run_at: Callable[[float], Attractor]) -> Attractor:
    """Lower α from 5 in steps of 1, and then of 0.1, for as long as the run converges and gets no weaker.

    If the run at α = 5 does not converge, it is returned as it is.
    """
    best = run_at(_HIGHEST_ALPHA / 10)
    if not best.converged:
        return best
    coarse_steps = range(_HIGHEST_ALPHA - _COARSE_STEP, _LOWEST_ALPHA - 1, -_COARSE_STEP)
    best = _descend(best, coarse_steps, run_at)
    reached = round(10 * best.alpha)
    failed = max(reached - _COARSE_STEP, _LOWEST_ALPHA)
    return _descend(best, range(reached - 1, failed, -1), run_at)


def _descend(best: Attractor, tenths: range, run_at: Callable[[float], Attractor]) -> Attractor:
    for tenth in tenths:
        candidate = run_at(tenth / 10)
        if not candidate.converged or candidate.strength < best.strength:
            break
        best = candidate
    return best
