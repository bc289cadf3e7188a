"""Genome-wide searches on two cores. The yardstick would take hours, so it is timed on a sample and scaled up.

The whole leukemia array is not shipped: it is used when ``OMICPORT_CASES`` names a folder that has it.
"""

import warnings

import numpy as np

from benchmarks.bench_attractors import PARALLEL, described
from benchmarks.cohorts import planted_cohort, real_table
from benchmarks.harness import Row, cost_and_output, seconds
from benchmarks.yardstick import StoredBasis
from metafeatures import find_attractor, metafeatures, scan_attractors

SAMPLE = 200


def searches(name, X):
    rng = np.random.default_rng(0)
    metafeatures(X[:100], Start="robust", Options=PARALLEL)  # loads the kernels
    basis, setting_up = StoredBasis(X), seconds(lambda: StoredBasis(X))
    one_pass = seconds(lambda: [basis.information(np.ones(len(X)) @ X) for _ in range(10)]) / 10

    def row(job, cost, passes, exhaustive, target):
        data = f"{described(name, X)}; {passes:,} passes for the yardstick's {exhaustive:,.0f}"
        return Row(job, data, cost, "yardstick, scaled", setting_up + exhaustive * one_pass, X.nbytes, target)

    # The yardstick makes the same passes as our exhaustive runs, which count them for it much sooner.
    cost, result = cost_and_output(lambda: metafeatures(X, Start="robust", Options=PARALLEL))
    runs = result.runs
    del result
    joined = runs["start"][runs["outcome"] == "joined"]
    to_the_end = metafeatures(X, Start=list(rng.choice(joined, SAMPLE)), ReturnUnique=False, Options=PARALLEL).runs
    exhaustive = runs["iterations"].drop(joined.index).sum() + len(joined) * to_the_end["iterations"].mean()
    yield row('`Start="robust"`', cost, runs["iterations"].sum(), exhaustive, 40)

    cost, scan = cost_and_output(lambda: scan_attractors(X, n_jobs=2))
    ran = scan.seeds.reset_index().query("outcome != 'skipped'")
    passes, stopped = ran["iterations"].sum() + len(ran), ran.index[ran["iterations"] == 0]
    left_out = [find_attractor(X, X[seed], n_jobs=2).iterations for seed in rng.permutation(stopped)[: SAMPLE // 4]]
    yield row("`scan_attractors`", cost, passes, passes + len(stopped) * np.mean(left_out or 0), 20)


def rows(quick):
    warnings.simplefilter("ignore")
    if quick:
        yield from searches("planted 1", planted_cohort(1_000, 200, modules=10, seed=1)[0])
        return
    yield from searches("planted 5", planted_cohort(4_000, seed=5)[0])
    yield from searches("planted 0", planted_cohort()[0])
    if (leukemia := real_table("leukemia_whole")) is not None:
        yield from searches("leukemia", np.ascontiguousarray(leukemia))
