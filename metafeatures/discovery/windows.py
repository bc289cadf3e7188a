"""Runs that are confined to a window of neighbouring genes, each through a series of α."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from metafeatures.discovery.attractor import top_rows
from metafeatures.discovery.rule import CafrRule, Settings
from metafeatures.engine.iteration import Iteration, Run
from metafeatures.engine.outcomes import Outcome
from metafeatures.engine.similarities import Information
from metafeatures.expression import dense_rows
from metafeatures.simd.blocks import Blocks
from omicport_core.labelled import Floats, Integers, Matrix

_SEEDS_AT_ONCE = 32  # neighbours share most of their windows, and so can share sweeps
_NO_CHANGES = np.empty(0)


@dataclass(frozen=True)
class Windows:
    """The measured genes in genome order, each with its window. A seed is a position in that order."""

    matrix: Matrix
    rows: Integers  # of each gene in the matrix
    firsts: Integers  # where each gene's window starts
    stops: Integers  # and where it ends, exclusive
    alphas: tuple[float, ...]
    score_position: int
    settings: Settings

    def batches(self, seeds: Integers) -> list[Integers]:
        """Sorted seeds, in small groups whose windows overlap."""
        apart = self.firsts[seeds[1:]] > seeds[:-1]
        stretches = np.split(seeds, np.flatnonzero(apart) + 1)
        return [
            stretch[start : start + _SEEDS_AT_ONCE]
            for stretch in stretches
            for start in range(0, len(stretch), _SEEDS_AT_ONCE)
        ]

    def score(self, mi: Floats) -> float:
        return float(mi[top_rows(mi, self.score_position)[-1]])

    def outcomes(self, seeds: Integers) -> Iterator[list[Outcome]]:
        """After each α, every seed's best converged result so far. Each α starts where the last ended."""
        offset = self.firsts[seeds[0]]
        expression = dense_rows(self.matrix, self.rows[offset : self.stops[seeds[-1]]])
        windows = [slice(self.firsts[seed] - offset, self.stops[seed] - offset) for seed in seeds]
        iteration = self._iteration(expression, windows)
        padded_rows = iteration.genes.padded_rows

        metagenes = list(expression[seeds - offset])
        best = [Outcome(int(seed), "unsettled", False, -1, _NO_CHANGES) for seed in seeds]
        best_scores = np.full(len(seeds), -np.inf)
        for position, alpha in enumerate(self.alphas):
            runs = [Run(number, alpha, start, np.zeros(padded_rows)) for number, start in enumerate(metagenes)]
            iteration.advance(runs, self.settings.most_passes)
            metagenes = [run.metagene for run in runs]
            for number, run in enumerate(runs):
                mi = run.profile[windows[number]]
                score = self.score(mi)
                if run.state == "converged" and score > best_scores[number]:
                    best_scores[number] = score
                    best[number] = Outcome(int(seeds[number]), "found", True, position, _NO_CHANGES, mi.copy())
            yield best

    def _iteration(self, expression: Floats, windows: list[slice]) -> Iteration:
        genes = Blocks.of(expression)
        information = Information(genes, bins=self.settings.bins, order=self.settings.order)

        def within_windows(runs: list[Run], threads: int) -> Floats:
            mi = information(runs, threads)
            for run, row in zip(runs, mi, strict=True):
                row[: windows[run.number].start] = 0
                row[windows[run.number].stop :] = 0
            return mi

        return Iteration(genes, within_windows, CafrRule(self.settings.tolerance, self.settings.most_passes))


def search_windows(seeds: Any, windows: Windows) -> Iterator[list[tuple[int, Outcome]]]:
    """A task for a pool. An outcome's ``profile`` is the MI in its window, and its ``result`` the position of its α."""
    for best_so_far in windows.outcomes(seeds):
        yield list(enumerate(best_so_far))
