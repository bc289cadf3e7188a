"""The scouts' MI for sparse genes, where nearly every seed stays alone and its first pass is its only one."""

from dataclasses import replace

import numpy as np

from metafeatures.engine.iteration import Iteration, Run
from metafeatures.engine.similarities import Information
from metafeatures.sparse.rows import SparseRows
from metafeatures.sparse.seeds import SeedSums
from omicport_core.labelled import Floats

_LEAST_SHARE = 1e-10  # of what the top gene adds to a metagene


def with_sparse_shortcuts(scouting: Iteration, threads: int) -> Iteration:
    """``scouting``, which takes MI between values with the usual splines, made faster if its genes allow."""
    genes, exact = scouting.genes, scouting.similarity
    if not (isinstance(genes, SparseRows) and isinstance(exact, Information)) or genes.values.data.min(initial=0) < 0:
        return scouting
    return replace(scouting, similarity=_ScoutInformation(exact, threads))


class _ScoutInformation:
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
