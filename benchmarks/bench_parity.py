"""What a ported analysis adds to the two methods: imputation, adaptive α and recordings."""

from functools import partial
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import rdata
from scipy.spatial.distance import pdist

from benchmarks.cohorts import planted_cohort
from benchmarks.harness import Row, call_cost, seconds
from metafeatures import find_attractor, knnimpute, project, scan_attractors
from omicport import assert_matches, record

_COLUMNS_TIMED = 600  # pdist is timed on so many, and scaled up by the number of pairs


def rows(quick):
    for genes, samples in [(2_000, 100)] if quick else [(2_000, 59), (2_000, 590), (2_000, 5_900), (17_814, 590)]:
        values, _ = planted_cohort(genes, samples, modules=20, seed=11)
        for share in (0.01, 0.3):
            yield _imputation(values, share)
    for genes, samples in [(500, 60)] if quick else [(500, 60), (5_000, 128), (50_000, 128)]:
        values, modules = planted_cohort(genes, samples, modules=genes // 300, seed=12)
        X = pd.DataFrame(values, [f"gene{row}" for row in range(genes)], copy=False)
        seeds = [X.index[module[0]] for module in modules]
        yield _adaptive_alpha(X, seeds[0])
        yield from _pinning(X, seeds[:20])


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


def _adaptive_alpha(X, seed):
    cost = call_cost(partial(find_attractor, X, seed, alpha="adaptive"))
    fixed = seconds(partial(find_attractor, X, seed))
    return Row('`alpha="adaptive"`', _shape(X), cost, "one run at α = 5", fixed, 8 * X.size, target=0)


def _pinning(X, seeds):
    """A call whose arguments are a matrix and a scan, against saving and loading the same numbers."""
    scan = scan_attractors(X, seeds=seeds)
    numbers = [X.to_numpy(), X.index.to_numpy(dtype=object), *(attractor.mi for attractor in scan)]
    with TemporaryDirectory() as folder:
        path, plain = f"{folder}/run.rds", f"{folder}/plain.rds"
        cost = call_cost(partial(record, path, project, X, scan))
        writing = seconds(partial(rdata.write_rds, plain, numbers))
        yield Row("`record` of `project`", _shape(X), cost, "`rdata.write_rds`", writing, 8 * X.size, target=0)
        cost = call_cost(partial(assert_matches, path, project, X, scan))
        loading = seconds(partial(rdata.read_rds, plain))
        yield Row("`assert_matches` of it", _shape(X), cost, "`rdata.read_rds`", loading, 8 * X.size, target=0)


def _shape(values):
    return f"{values.shape[0]:,} × {values.shape[1]:,}"
