"""The scouts' MI for sparse genes, where nearly every seed stays alone and its first pass is its only one."""

import numpy as np

from metafeatures.engine.iteration import Run
from metafeatures.engine.similarities import Information
from metafeatures.sparse.seeds import SeedSums
from omicport_core.labelled import Floats

_LEAST_SHARE = 1e-10  # of what the top gene adds to a metagene


class SparseScoutInformation:
    """Each run takes the shorter way to its MI, and genes that would add next to nothing get no weight."""

    def __init__(self, exact: Information, threads: int) -> None:
        self.exact = exact
        self.seed_sums = SeedSums(exact.information.sums, threads)
        self.spans = exact.information.sums.marginals.span.ravel()

    def __call__(self, runs: list[Run], threads: int) -> Floats:
        mi = np.empty((len(runs), len(self.spans)))
        others = []
        for row, run in enumerate(runs):
            if SeedSums.suits(run.metagene):
                mi[row] = self.seed_sums.information(run.metagene, threads)
            else:
                others.append(row)
        if others:
            mi[others] = self.exact([runs[row] for row in others], threads)

        for run, profile in zip(runs, mi, strict=True):
            if run.alpha >= 1:
                # A gene adds MI ** α × span. Roots of those are compared, which cannot underflow.
                added = profile * self.spans ** (1 / run.alpha)
                is_negligible = (added > 0) & (added < added.max() * _LEAST_SHARE ** (1 / run.alpha))
                profile[is_negligible] *= -1  # 0 would mark a constant gene
        return mi
