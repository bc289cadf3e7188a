"""``assess`` against the scan that it judges, and ``enrich``, ``associate`` and ``explain`` against plain calls."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.duration.hazard_regression import PHReg

from benchmarks.cohorts import planted_cohort, real_table
from benchmarks.harness import OMICPORT, Row, call_cost, command_cost, seconds
from benchmarks.single_cells import planted_cells
from metafeatures import assess, associate, enrich, scan_attractors

_SAMPLED = 200  # pairs on which the plain enrichment is timed, and scaled up


def rows(quick):
    yield from _assess(quick)
    for sets in (50, 500) if quick else (50, 5_000, 50_000):
        yield _enrich(sets)
    for samples in (100,) if quick else (100, 1_000, 10_000):
        yield _associate(samples)
    yield _explain()


def _assess(quick):
    jobs = [
        ("leukemia", real_table("leukemia"), {}),
        ("leukemia, cafr's method", real_table("leukemia"), {"method": "cafr"}),
        ("planted", planted_cohort(2_000, 100, modules=20, seed=5)[0], {}),
        ("cells", planted_cells(2_000, 2_000, programmes=6, seed=5).values, {"alpha": "adaptive"}),
    ]
    if not quick:
        jobs += [
            ("planted", planted_cohort(20_000, 100, seed=5)[0], {}),
            ("cells", planted_cells(5_000, 20_000, seed=5).values, {"alpha": "adaptive"}),
        ]
    for name, X, options in jobs:
        scan = partial(scan_attractors, X, n_jobs=-1, **options)
        ours = call_cost(partial(assess, scan(), X, n_jobs=-1))
        size = 8 * X.size  # of a sparse matrix, the stored values and their indices
        yield Row("`assess`", f"{name}, {X.shape[0]:,} × {X.shape[1]:,}", ours, "two scans", 2 * seconds(scan), size)


def _enrich(count):
    rng = np.random.default_rng(count)
    genes = np.array([f"gene{number}" for number in range(20_000)], dtype=object)
    lists = {number: list(rng.choice(genes, 40, replace=False)) for number in range(40)}
    sizes = rng.lognormal(4, 1, count).astype(int).clip(5, 2_000)
    sets = {number: list(rng.choice(genes, size, replace=False)) for number, size in enumerate(sizes)}

    def plain():
        for pair in range(_SAMPLED):
            first, second = set(lists[pair % len(lists)]), set(sets[pair % count])
            stats.hypergeom.sf(len(first & second) - 1, len(genes), len(first), len(second))

    ours = call_cost(partial(enrich, lists, sets, background=genes))
    baseline = seconds(plain) * len(lists) * count / _SAMPLED
    return Row("`enrich`", f"40 lists × {count:,} sets", ours, "`hypergeom.sf` a pair", baseline, 8 * int(sizes.sum()))


def _associate(samples):
    rng = np.random.default_rng(samples)
    scores = pd.DataFrame(rng.normal(size=(40, samples)))
    numbers = {f"number{column}": rng.normal(size=samples) for column in range(10)}
    groups = {f"group{column}": rng.choice(list("abcd"), samples) for column in range(10)}
    months, died = np.ceil(rng.exponential(30, samples)), rng.integers(2, size=samples)
    traits = pd.DataFrame(numbers | groups | {"months": months, "died": died})

    def plain():
        for score in scores.to_numpy():
            for values in numbers.values():
                stats.spearmanr(score, values)
            for values in groups.values():
                stats.kruskal(*(score[values == group] for group in "abcd"))
            PHReg(months, score[:, None], status=died, ties="efron").fit()

    ours = call_cost(partial(associate, scores, traits, survival=("months", "died")))
    data = f"40 × 21 traits, {samples:,} samples"
    return Row("`associate`", data, ours, "a library call a pair", seconds(plain), 8 * scores.size)


def _explain():
    X = real_table("leukemia")
    with TemporaryDirectory() as name:
        folder = Path(name)
        table, scan = folder / "leukemia.csv", folder / "scan"
        X.to_csv(table)
        baseline = command_cost(OMICPORT, "scan", table, "-o", scan).seconds
        ours = command_cost(OMICPORT, "explain", scan, table, "-o", folder / "explained")
    return Row("`omicport explain`", f"{X.shape[0]:,} × {X.shape[1]:,}", ours, "`omicport scan`", baseline, 8 * X.size)
