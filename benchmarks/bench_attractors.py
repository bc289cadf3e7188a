"""The attractor functions against the yardstick, on two cores. ``bench_genome`` has the full-size searches."""

import warnings

import numpy as np
import pandas as pd

from benchmarks.cohorts import planted_cohort, real_table
from benchmarks.harness import Row, call_cost, seconds
from benchmarks.yardstick import StoredBasis
from metafeatures import find_attractor, metafeatures, mutual_information, scan_attractors, scan_local_attractors

PARALLEL = {"UseParallel": True}


def described(name, X):
    return f"{name}, {X.shape[0]:,} × {X.shape[1]:,}"


def three_seeds(name, X, seeds, target=1):
    def yardstick():
        basis = StoredBasis(np.asarray(X))
        return [basis.matlab_run(seed) for seed in seeds]

    start = np.zeros((len(X), 3))
    start[seeds, range(3)] = 1
    ours = call_cost(lambda: metafeatures(X, Start=start, Options=PARALLEL))
    return Row(
        "`metafeatures`, three seeds", described(name, X), ours, "yardstick", seconds(yardstick), 8 * X.size, target
    )


def scan(name, X):
    ours, theirs = (
        call_cost(lambda: scan_attractors(X, method="cafr", n_jobs=2)),
        seconds(lambda: StoredBasis(X).scan()),
    )
    return Row('`method="cafr"`', described(name, X), ours, "yardstick", theirs, X.nbytes, 25)


def single_calls(name, X):
    data = described(name, X)
    for bins, order in ((6, 3), (10, 4)):
        ours = call_cost(lambda splines=(bins, order): mutual_information(X, X[0], bins=splines[0], order=splines[1]))
        theirs = seconds(lambda splines=(bins, order): StoredBasis(X, *splines).information(X[0]))
        yield Row(f"`mutual_information`, {bins} bins of order {order}", data, ours, "yardstick", theirs, X.nbytes)
    theirs = seconds(lambda: StoredBasis(X).cafr_run(X[0]))
    for kind, options in (("MI", {}), ("ranks", {"rank_based": True}), ("correlation", {"similarity": "correlation"})):
        ours = call_cost(lambda options=options: find_attractor(X, X[0], n_jobs=2, **options))
        yield Row(f"`find_attractor`, {kind}", data, ours, "yardstick with MI", theirs, X.nbytes)


def local(X):
    table = pd.DataFrame(X, [f"g{row}" for row in range(len(X))])
    genome = pd.DataFrame({"chromosome": "chr1", "start": range(len(X))}, table.index)
    seeds = range(25, len(X) - 25, len(X) // 8)

    def yardstick():
        for seed in seeds:
            basis = StoredBasis(X[seed - 25 : seed + 26])
            metagene = X[seed]
            for alpha in np.arange(1, 6.5, 0.5):
                metagene = basis.cafr_run(metagene, alpha)[0].clip(min=0) ** alpha @ basis.expression

    ours, theirs = call_cost(lambda: scan_local_attractors(table, genome, n_jobs=2)), seconds(yardstick)
    return Row(
        "`scan_local_attractors`",
        described("leukemia", X),
        ours,
        "yardstick, scaled",
        theirs * len(X) / len(seeds),
        X.nbytes,
    )


def rows(quick):
    warnings.simplefilter("ignore")
    leukemia = np.ascontiguousarray(real_table("leukemia"))
    yield scan("leukemia", leukemia[:300])
    yield from single_calls("leukemia", leukemia)
    yield local(leukemia[: 100 if quick else 500])
    for genes, samples, seed in (
        ((2_000, 200, 1),) if quick else ((17_814, 590, 0), (17_814, 590, 7), (1_000, 6_000, 2), (100_000, 60, 3))
    ):
        X, modules = planted_cohort(genes, samples, seed=seed)
        seeds, target = [module[0] for module in modules[:3]], 50 if genes == 17_814 else 1
        yield three_seeds(f"planted {seed}", X, seeds, target)
        if seed == 7:
            yield three_seeds("the same, column-major", pd.DataFrame(np.asfortranarray(X)), seeds, target)
            yield three_seeds("the same, as counts", np.round(np.exp2(X - 8)), seeds)
            yield from single_calls("planted 7", X)
    if not quick:
        yield scan("planted 4", planted_cohort(1_000, 590, modules=10, seed=4)[0])
