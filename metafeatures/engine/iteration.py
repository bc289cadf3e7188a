"""The attractor iteration (Cheng, Ou Yang and Anastassiou 2013). Its users differ only in starts and stopping rules."""

from dataclasses import dataclass, field
from typing import Literal, Protocol

import numpy as np

from metafeatures.genes import Genes
from metafeatures.simd.lanes import WIDTH, by_precision, fill, greatest, if_less, load, maximum, store, total, width_of
from omicport_core.compiled import brief_kernel, kernel
from omicport_core.labelled import Floats

State = Literal["running", "converged", "unsettled", "constant", "joined"]

_MOST_RUNS_PER_PASS = 16  # a larger batch saves little more time per run
_MOST_WORK_PER_PASS = 2_000_000_000  # genes × samples × runs; under a second, so that Ctrl-C is answered in time


@dataclass(eq=False, slots=True)
class Run:
    """One start's path towards its attractor."""

    number: int
    alpha: float
    metagene: Floats
    profile: Floats  # what the stopping rule keeps of the last pass, per padded gene: weights or similarities
    trail: list[Floats] | None = None  # the metagene after each pass, where that is wanted
    changes: list[float] = field(default_factory=list)
    state: State = "running"

    def __post_init__(self) -> None:
        if self.metagene.min() == self.metagene.max():
            self.state = "constant"


def metagenes_of(runs: list[Run]) -> Floats:
    return np.array([run.metagene for run in runs])


class Similarity(Protocol):
    def __call__(self, runs: list[Run], threads: int) -> Floats:
        """How closely each padded gene follows each run's metagene, a row per run."""


class StoppingRule(Protocol):
    @property
    def tolerance(self) -> float: ...

    @property
    def most_passes(self) -> int: ...

    def update(self, run: Run, similarities: Floats, weights: Floats, metagene: Floats) -> float:
        """Bring ``run.profile`` up to date with a pass, and return the size of the change."""


@dataclass(frozen=True)
class Iteration:
    """Genes, and what is done with them. A run's arithmetic is the same whichever runs share its passes."""

    genes: Genes
    similarity: Similarity
    rule: StoppingRule
    signed: bool = False  # whether genes that oppose the metagene get negative weights, rather than none

    @property
    def runs_per_pass(self) -> int:
        """How many runs should share a sweep of the genes."""
        return max(min(_MOST_RUNS_PER_PASS, _MOST_WORK_PER_PASS // self.genes.work), 1)

    def advance(self, runs: list[Run], passes: int, threads: int = 1) -> list[Run]:
        """Take ``runs`` up to ``passes`` further, in place, with one sweep of the genes for all of them."""
        for _ in range(passes):
            running = [run for run in runs if run.state == "running"]
            if running:
                self._pass(running, threads)
        return runs

    def _pass(self, runs: list[Run], threads: int) -> None:
        similarities = self.similarity(runs, threads)
        weights = weigh(similarities, np.array([run.alpha for run in runs]), self.genes.rows, self.signed)
        metagenes = self.genes.weighted_sums(weights, threads)
        constant = metagenes.min(axis=1) == metagenes.max(axis=1)

        for row, run in enumerate(runs):
            run.changes.append(self.rule.update(run, similarities[row], weights[row], metagenes[row]))
            run.metagene = metagenes[row].copy()
            if run.trail is not None:
                run.trail.append(run.metagene)
            if constant[row]:
                run.state = "constant"
            elif run.changes[-1] < self.rule.tolerance:
                run.state = "converged"
            elif len(run.changes) >= self.rule.most_passes:
                run.state = "unsettled"


def weigh(similarities: Floats, alphas: Floats, genes: int, signed: bool) -> Floats:
    """Each row's positive similarities to the power α, scaled to sum 1. At α = 0 all ``genes`` weigh the same."""
    weights = np.zeros_like(similarities)
    _weigh(similarities, alphas, genes, signed, weights)
    return weights


@kernel
def _weigh(similarities: Floats, alphas: Floats, genes: int, signed: bool, weights: Floats) -> None:
    width = width_of(weights)
    for run, alpha in enumerate(alphas):
        if alpha == 0:
            weights[run, :genes] = 1 / genes
            continue
        source, result = similarities[run].reshape(-1, width), weights[run].reshape(-1, width)
        opposing = -1.0 if signed else 0.0
        largest = by_precision(fill(0.0, weights), 1e-300, 1e-30)
        for block in range(len(source)):
            largest = maximum(largest, maximum(load(source, (block,)), load(source, (block,)) * opposing))
        unit = 1 / greatest(largest)  # with the top gene at 1, no α makes every weight underflow

        # Weights near the smallest float count for nothing, and are very slow on some processors.
        negligible = np.finfo(weights.dtype).tiny ** (0.7 / alpha)
        sums = fill(0.0, weights)
        for block in range(len(source)):
            value = load(source, (block,)) * unit
            size = maximum(value, value * opposing)
            size = if_less(size, negligible, 0.0, size)
            power = fill(1.0, weights)
            if alpha <= 16 and alpha == int(alpha):
                for _ in range(int(alpha)):
                    power *= size
            else:
                store(result, (block,), size)
                for lane in range(width):
                    result[block, lane] **= alpha
                power = load(result, (block,))
            sums += power
            store(result, (block,), if_less(0.0, value, power, 0.0 - power))
        share = 1 / max(total(sums), 0.5)  # the sum is about 1 or more, unless no gene has any weight
        for block in range(len(result)):
            store(result, (block,), load(result, (block,)) * share)


@brief_kernel
def replace(old: Floats, new: Floats) -> float:
    """Overwrite ``old`` with ``new``, both per padded gene, and return the distance between them."""
    before, after, squares = old.reshape(-1, WIDTH), new.reshape(-1, WIDTH), fill(0.0)
    for block in range(len(before)):
        step = load(after, (block,)) - load(before, (block,))
        squares += step * step
        store(before, (block,), load(after, (block,)))
    return total(squares) ** 0.5
