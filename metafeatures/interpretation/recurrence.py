"""Whether an attractor comes back when the samples are drawn again."""

from dataclasses import replace
from typing import Any

import numpy as np

from metafeatures.discovery.attractor import top_rows
from metafeatures.discovery.rule import cafr_iteration
from metafeatures.discovery.scan import Scan
from metafeatures.engine.iteration import Run
from metafeatures.engine.workers import Workers
from metafeatures.expression import checked_expression
from metafeatures.interpretation.cores import CORE_SHARE, Core
from omicport_core.labelled import Floats, Integers, Matrix

_RESAMPLES = 10
_ITERATIONS = 4
_FOLLOWED = 20  # core genes
_NEIGHBOURS = 80  # top genes, which hold nearly all of a small attractor's weight
_MOST_SAMPLES = 20_000


def recurrence(scan: Scan, positions: Integers, matrix: Matrix, threads: int, rng: np.random.Generator) -> Floats:
    """The mean share of each attractor's first k core genes that stay in its core or its top 2k.

    In each bootstrap sample the iteration runs on from the metagene, among the top genes of all these attractors.
    """
    attractors = [scan[position] for position in positions]
    if not attractors:
        return np.empty(0)
    rows = np.unique(np.concatenate([top_rows(each.mi, _NEIGHBOURS) for each in attractors]))
    followed = [np.searchsorted(rows, Core.of(each.mi).rows[:_FOLLOWED]) for each in attractors]
    values: Any = matrix.values[rows]
    if matrix.is_sparse:
        values = values.tocsc()

    settings = replace(scan.settings, max_iter=_ITERATIONS)
    samples = values.shape[1]
    shares = np.zeros((_RESAMPLES, len(attractors)))
    for resample in range(_RESAMPLES):
        drawn = np.sort(rng.integers(samples, size=min(samples, _MOST_SAMPLES)))
        resampled = checked_expression(values[:, drawn]).values
        iteration = cafr_iteration(resampled, "mi", scan.rank_based, threads, settings)
        runs = [
            Run(number, each.alpha, each.metagene[drawn], np.zeros(iteration.genes.padded_rows))
            for number, each in enumerate(attractors)
        ]
        for run, genes in zip(Workers(iteration, threads).finish(runs), followed, strict=True):
            mi = run.profile[: len(rows)]
            lowest_of_top = mi[top_rows(mi, 2 * len(genes))[-1]]
            stayed = (mi[genes] >= min(lowest_of_top, CORE_SHARE * mi.max())) & (mi[genes] > 0)
            shares[resample, run.number] = stayed.mean()
    return shares.mean(axis=0)
