"""The iteration as cafr sets it up and stops it."""

import numpy as np

from metafeatures.engine.iteration import Iteration, Run, replace
from metafeatures.engine.similarities import Correlation, Information, RankInformation
from metafeatures.simd.blocks import Blocks
from omicport_core.errors import InputError
from omicport_core.labelled import Floats
from omicport_core.parameters import flag


class CafrRule:
    """Stop when the summed squared change of the signed MI is under 1e-14, within 100 passes after the seed's own."""

    tolerance = 1e-7
    most_passes = 101

    def update(self, run: Run, similarities: Floats, weights: Floats, metagene: Floats) -> float:
        change = replace(run.profile, similarities)
        return change if run.changes else np.inf


def cafr_iteration(expression: Floats, similarity: str, rank_based: bool, threads: int) -> Iteration:
    if similarity not in ("mi", "correlation"):
        raise InputError(f"similarity must be 'mi' or 'correlation', not {similarity!r}.")
    if flag(rank_based, "rank_based") and similarity == "correlation":
        raise InputError("rank_based applies to mutual information only. Drop it, or use similarity='mi'.")
    genes = Blocks.of(expression, threads)
    if similarity == "correlation":
        return Iteration(genes, Correlation(expression, threads), CafrRule(), signed=True)
    measure = RankInformation(expression, threads) if rank_based else Information(genes, threads)
    return Iteration(genes, measure, CafrRule())
