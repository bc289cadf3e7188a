"""Each kernel beside what one core could do at best. A ratio of 1 is the limit."""

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import involbp
from benchmarks.bench_attractors import described
from benchmarks.cohorts import planted_cohort
from benchmarks.harness import Row, call_cost, seconds
from metafeatures.discovery.rule import cafr_iteration
from metafeatures.engine.iteration import Run

MULTIPLY_ADDS = 11  # per value and run: two for each of five powers, and one for the metagene


def passes(X, count, seconds_per_multiply_add):
    iteration = cafr_iteration(X, "mi", rank_based=False, threads=1)
    runs = [Run(row, 5.0, X[row], np.zeros(iteration.genes.padded_rows)) for row in range(count)]

    def one_pass():
        for run in runs:
            run.state = "running"
        iteration.advance(runs, 1)

    limits = {
        "two reads of the matrix": 2 * seconds(X.max),
        "its multiply-adds": MULTIPLY_ADDS * count * X.size * seconds_per_multiply_add,
    }
    name = max(limits, key=limits.get)
    return Row(
        f"A pass, {count} at once", described("planted", X), call_cost(one_pass), name, limits[name], X.nbytes, 0
    )


def rows(quick):
    with threadpool_limits(1):
        square = np.ones((1500, 1500))
        seconds_per_multiply_add = seconds(lambda: square @ square.copy()) / len(square) ** 3
        for shape in [(2_000, 200)] if quick else [(12_625, 128), (17_814, 590)]:
            X = planted_cohort(*shape)[0]
            yield from (passes(X, count, seconds_per_multiply_add) for count in (1, 16))

        table, labels = pd.DataFrame(np.exp2(X).T, copy=False).add_prefix("f"), np.arange(X.shape[1]) % 2
        model, data, one_read = involbp.fit_inv_olbp(table, labels), described("planted", table), seconds(X.max)
        fit = call_cost(lambda: involbp.fit_inv_olbp(table, labels))
        yield Row("`fit_inv_olbp`", data, fit, "two reads of the matrix", 2 * one_read, X.nbytes, 0)
        score = call_cost(lambda: involbp.score_inv_olbp(model, table))
        yield Row("`score_inv_olbp`", data, score, "one read of the matrix", one_read, X.nbytes, 0)
