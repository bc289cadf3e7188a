"""The iteration as cafr sets it up and stops it."""

from dataclasses import dataclass

import numpy as np

from metafeatures.engine.iteration import Iteration, Run, replace
from metafeatures.engine.similarities import Correlation, Information, RankInformation
from metafeatures.genes import genes_of
from metafeatures.information.splines import checked_splines
from omicport_core.errors import InputError
from omicport_core.labelled import Floats, Sparse
from omicport_core.parameters import flag, real_number, whole_number


@dataclass(frozen=True)
class Settings:
    """When a run stops, and the splines of its mutual information. The defaults are cafr's."""

    max_iter: int = 100
    tolerance: float = 1e-7  # the square root of cafr's `epsilon`
    bins: int = 6
    order: int = 3

    @classmethod
    def checked(cls, max_iter: object, tolerance: object, bins: object, order: object) -> "Settings":
        splines = checked_splines(bins, order)
        return cls(
            whole_number(max_iter, "max_iter", least=1),
            real_number(tolerance, "tolerance", least=0),
            splines.bins,
            splines.order,
        )

    @property
    def most_passes(self) -> int:
        """The first pass measures the genes against the seed, and cafr does not count it as an iteration."""
        return self.max_iter + 1


DEFAULT_SETTINGS = Settings()


@dataclass(frozen=True)
class CafrRule:
    """A run has converged when its signed MI, a vector over the genes, moves by less than ``tolerance``."""

    tolerance: float = DEFAULT_SETTINGS.tolerance
    most_passes: int = DEFAULT_SETTINGS.most_passes

    def update(self, run: Run, similarities: Floats, weights: Floats, metagene: Floats) -> float:
        change = replace(run.profile, similarities)
        return change if run.changes else np.inf


def cafr_iteration(
    expression: Floats | Sparse, similarity: str, rank_based: bool, threads: int, settings: Settings = DEFAULT_SETTINGS
) -> Iteration:
    if similarity not in ("mi", "correlation"):
        raise InputError(f"similarity must be 'mi' or 'correlation', not {similarity!r}.")
    if flag(rank_based, "rank_based") and similarity == "correlation":
        raise InputError("rank_based applies to mutual information only. Drop it, or use similarity='mi'.")
    genes = genes_of(expression, threads)
    rule = CafrRule(settings.tolerance, settings.most_passes)
    if similarity == "correlation":
        return Iteration(genes, Correlation(expression, threads), rule, signed=True)
    if rank_based:
        return Iteration(genes, RankInformation(expression, threads, settings.bins, settings.order), rule)
    return Iteration(genes, Information(genes, threads, settings.bins, settings.order), rule)
