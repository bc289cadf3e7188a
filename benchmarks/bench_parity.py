"""What a ported analysis adds to the two methods: imputation, adaptive α and recordings."""

from functools import partial

import numpy as np
from scipy.spatial.distance import pdist

from benchmarks.cohorts import planted_cohort
from benchmarks.harness import Row, call_cost, seconds
from metafeatures import knnimpute

_COLUMNS_TIMED = 600  # pdist is timed on so many, and scaled up by the number of pairs


def rows(quick):
    for genes, samples in [(2_000, 100)] if quick else [(2_000, 59), (2_000, 590), (2_000, 5_900), (17_814, 590)]:
        values, _ = planted_cohort(genes, samples, modules=20, seed=11)
        for share in (0.01, 0.3):
            yield _imputation(values, share)


def _imputation(values, share):
    """Every tenth row stays complete. The distances between all pairs of columns are work that any method must do."""
    gappy = np.where(np.random.default_rng(0).random(values.shape) < share, np.nan, values)
    gappy[::10] = values[::10]
    points = np.ascontiguousarray(gappy[~np.isnan(gappy).any(axis=1)].T)
    timed = points[:_COLUMNS_TIMED]
    distances = seconds(partial(pdist, timed)) * (len(points) / len(timed)) ** 2
    data = f"{_shape(values)}, {share:.0%} NaN in nine rows of ten"
    cost = call_cost(partial(knnimpute, gappy, 3))
    return Row("`knnimpute`, k = 3", data, cost, "`pdist` alone", distances, values.nbytes, target=0)


def _shape(values):
    return f"{values.shape[0]:,} × {values.shape[1]:,}"
