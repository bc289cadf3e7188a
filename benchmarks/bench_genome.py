"""Genome-wide searches on two cores. The yardstick would take hours, so it is timed on a sample and scaled up.

The whole leukemia array is not shipped: it is used when ``OMICPORT_CASES`` names a folder that has it.
"""

import json
import warnings

import numpy as np

from benchmarks.bench_attractors import PARALLEL, described
from benchmarks.cohorts import case_file, planted_cohort, real_table
from benchmarks.harness import Row, cost_and_output, seconds
from benchmarks.yardstick import StoredBasis
from metafeatures import find_attractor, metafeatures, scan_attractors

SAMPLE = 200
TWINS_DIFFER_BY = 0.02  # in MI


class Yardstick:
    """It makes the same passes as our exhaustive runs, which count them for it much sooner."""

    def __init__(self, name, X):
        self.name, self.X = name, X
        basis = StoredBasis(X)
        self.one_pass = seconds(lambda: basis.information(np.ones(len(X)) @ X))

    def row(self, job, cost, passes, target):
        data = f"{described(self.name, self.X)}; {passes:,.0f} passes of the yardstick"
        return Row(job, data, cost, "yardstick, scaled", passes * self.one_pass, self.X.nbytes, target)


def passes_to_the_end(X, seeds, max_iter):
    """The passes of all ``seeds``, estimated from a sample of them."""
    sample = np.random.default_rng(0).permutation(seeds)[:SAMPLE]
    iterations = [find_attractor(X, X[seed], max_iter=max_iter, n_jobs=2).iterations for seed in sample]
    return len(seeds) * (1 + np.mean(iterations or 0))


def complete(yardstick, target):
    X = yardstick.X
    cost, _ = cost_and_output(lambda: scan_attractors(X, n_jobs=2))
    return yardstick.row("`scan_attractors`", cost, passes_to_the_end(X, range(len(X)), 2000), target)


def complete_leukemia(yardstick, table):
    """The time counts only if the list is that of the recorded brute force."""
    recorded = json.loads(case_file("complete_scan/leukemia_whole.json").read_text())
    cost, scan = cost_and_output(lambda: scan_attractors(table, n_jobs=2))
    profiles = np.array([attractor.mi for attractor in scan])
    matched = set()
    for attractor in recorded["attractors"]:
        rows = table.index.get_indexer(attractor["genes"])
        differences = np.abs(profiles[:, rows] - attractor["mi"]).max(axis=1)
        assert differences.min() < TWINS_DIFFER_BY, f"the attractor of {attractor['genes'][0]} is lost"
        if differences.min() < 1e-6:
            matched.add(differences.argmin())
    assert len(matched) == len(scan), "an attractor is not among those recorded"
    return yardstick.row(f"`scan_attractors`, all {len(scan)}", cost, recorded["passes"], 800)


def cafr(yardstick):
    X = yardstick.X
    cost, scan = cost_and_output(lambda: scan_attractors(X, method="cafr", n_jobs=2))
    ran = scan.seeds.reset_index().query("outcome != 'skipped'")
    followed = ran[ran["iterations"] > 0]
    cut_short = ran.index.difference(followed.index)
    passes = (followed["iterations"] + 1).sum() + passes_to_the_end(X, cut_short, 100)
    return yardstick.row('`method="cafr"`', cost, passes, 25)


def robust(yardstick):
    X = yardstick.X
    cost, runs = cost_and_output(lambda: metafeatures(X, Start="robust", Options=PARALLEL))
    runs = runs.runs
    joined = runs["start"][runs["outcome"] == "joined"]
    sample = list(np.random.default_rng(0).choice(joined, SAMPLE))
    to_the_end = metafeatures(X, Start=sample, ReturnUnique=False, Options=PARALLEL).runs
    passes = runs["iterations"].drop(joined.index).sum() + len(joined) * to_the_end["iterations"].mean()
    return yardstick.row('`Start="robust"`', cost, passes, 80)


def rows(quick):
    warnings.simplefilter("ignore")
    small = planted_cohort(1_000, 200, modules=10, seed=1)[0]
    for search in (scan_attractors, metafeatures):  # loads the kernels
        search(small)
    cohorts = {"planted 1": small} if quick else {"planted 5": planted_cohort(4_000, seed=5)[0]}
    leukemia = None if quick else real_table("leukemia_whole")
    if not quick:
        cohorts["planted 0"] = planted_cohort()[0]
    if leukemia is not None:
        yardstick = Yardstick("leukemia", np.ascontiguousarray(leukemia))
        yield from (complete_leukemia(yardstick, leukemia), cafr(yardstick), robust(yardstick))
    for name, X in cohorts.items():
        yardstick = Yardstick(name, X)
        yield from (complete(yardstick, 200 if name == "planted 0" else 1), cafr(yardstick), robust(yardstick))
