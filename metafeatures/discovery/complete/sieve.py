"""Setting aside the seeds that no other gene can move, at half the cost of their first passes.

The first pass from every gene is the MI of each pair of genes, which is symmetric. So a strip of genes need be
compared only with itself and the genes after it.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from metafeatures.discovery.complete.plan import Plan
from metafeatures.engine.outcomes import Outcome
from metafeatures.engine.runner import Runner
from metafeatures.information.mutual import SplineInformation
from metafeatures.information.splines import checked_splines
from metafeatures.simd.blocks import Blocks
from omicport_core.labelled import Flags, Floats

_STRIP = 128  # genes; a whole number of blocks
_WORTHWHILE_SHARE = 0.6  # of lone seeds. The others must repeat their first pass, so below a half the sieve loses
_CLOSEST_PARTNER = 0.4  # its MI; a seed is dominant by a safe margin below this
_STRONGEST_PULL = 3e-3  # the furthest that all the other genes together could move the standardised seed
_LEAST_MI = 1e-4  # stands in for lower values, whose powers would be slow to underflow


class Sieve:
    """``lone`` marks the genes that are known so far to stay alone as seeds."""

    def __init__(self, rows: int) -> None:
        self.lone: Flags = np.zeros(rows, dtype=bool)
        self._closest = np.zeros(rows)
        self._pulls = np.zeros(rows)

    def sift(self, runner: Runner, plan: Plan, genes: Blocks) -> None:
        """The first strip is a random sample of the genes, and tells whether the rest are worth sifting."""
        deviations = np.concatenate([block.std(axis=0, dtype=np.float64) for block in genes.values])
        strips = range(0, genes.rows, _STRIP)
        for stage in (strips[:1], strips[1:]):
            for outcome in runner.outcomes(compare_strips, stage, plan, deviations, largest_batch=1):
                self._add(outcome, deviations)
            if self.lone[:_STRIP].mean() < _WORTHWHILE_SHARE:
                return

    def _add(self, outcome: Outcome, deviations: Floats) -> None:
        first, rows = outcome.number, len(self.lone)
        closest, pulls = outcome.profile[:, : rows - first]
        self._closest[first:] = np.maximum(self._closest[first:], closest)
        self._pulls[first:] += pulls
        strip = slice(first, min(first + _STRIP, rows))
        unmoved = self._pulls[strip] < _STRONGEST_PULL * deviations[strip]
        self.lone[strip] = unmoved & (self._closest[strip] < _CLOSEST_PARTNER)


def compare_strips(firsts: Sequence[int], plan: Plan, deviations: Floats) -> Iterator[list[tuple[int, Outcome]]]:
    """A task for a pool. For each gene from the strip on, it gives the highest MI, and the summed pull, that it met.

    A gene pulls on a seed by at most its weight times its standard deviation.
    """
    genes = plan.iteration.genes
    width = genes.values.shape[2]
    for position, first in enumerate(firsts):
        onwards = Blocks(genes.values[first // width :], genes.rows - first)
        information = SplineInformation(onwards, checked_splines(plan.settings.bins, plan.settings.order))
        closest, pulls = summary = np.zeros((2, onwards.padded_rows))
        size = min(_STRIP, onwards.rows)
        for start in range(0, size, plan.iteration.runs_per_pass):
            seeds = np.arange(start, min(start + plan.iteration.runs_per_pass, size))
            mi = information(np.array([onwards.row(seed) for seed in seeds.tolist()]))
            mi[np.arange(len(seeds)), seeds] = 0
            weights = np.maximum(mi, _LEAST_MI) ** plan.alpha
            closest[seeds] = mi.max(axis=1)
            pulls[seeds] = np.einsum("sg,g->s", weights, deviations[first:])
            closest[size:] = np.maximum(closest[size:], mi[:, size:].max(axis=0))
            pulls[size:] += np.einsum("sg,s->g", weights[:, size:], deviations[first + seeds])
            yield []
        yield [(position, Outcome(first, "sifted", True, -1, np.empty(0), profile=summary))]
