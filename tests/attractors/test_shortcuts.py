"""Each shortcut against the exhaustive search, on random parts of real and planted data.

``OMICPORT_TRIALS=300 pytest tests/attractors/test_shortcuts.py`` is the long version.
"""

import os

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from benchmarks.cohorts import planted_cohort
from metafeatures import find_attractor, metafeatures, scan_attractors

pytestmark = pytest.mark.filterwarnings("ignore::omicport_core.errors.OmicportWarning")


@pytest.fixture(params=range(int(os.environ.get("OMICPORT_TRIALS", 9))))
def trial(request, leukemia, myoblasts):
    rng = np.random.default_rng(request.param)
    planted = planted_cohort(600, 300, modules=8, seed=request.param)[0]
    whole = (leukemia.to_numpy(), myoblasts.to_numpy(), planted)[request.param % 3]
    genes, samples = rng.integers(40, 300), rng.integers(10, whole.shape[1])
    X = whole[np.ix_(rng.permutation(len(whole))[:genes], rng.permutation(whole.shape[1])[:samples])]
    return X[np.ptp(X, axis=1) > 0], rng.choice([2, 3, 5, 5, 7.5]), rng


def test_joining_keeps_the_results_of_running_every_start_to_its_end(trial):
    X, alpha, rng = trial
    tolerance = rng.choice([0.8, 0.98, 0.98, 0.999])
    every = metafeatures(X, Alpha=alpha, Start="robust", ReturnUnique=False)
    correlations, kept = np.corrcoef(every.M), []
    for run in range(len(X)):
        if (correlations[run, kept] < tolerance).all():
            kept.append(run)
    assert_array_equal(metafeatures(X, Alpha=alpha, Start="robust", UniqueTolerance=tolerance).W, every.W[:, kept])


def test_cafrs_scan_equals_one_seed_after_another(trial):
    X, alpha, _ = trial
    skipped, found = np.zeros(len(X), dtype=bool), []
    for seed, values in enumerate(X):
        if not skipped[seed] and (result := find_attractor(X, values, alpha=alpha)).converged:
            skipped[seed + 1 :] |= (result.mi >= result.mi[seed])[seed + 1 :]
            if not result.dominated and all(np.abs(result.mi - known).max() > 1e-4 for known in found):
                found.append(result.mi)
    scan = scan_attractors(X, alpha=alpha, method="cafr", n_jobs=2)
    assert_array_equal(scan.seeds["outcome"] == "skipped", skipped)
    assert_array_equal([attractor.mi for attractor in scan], found)
