"""The complete scan against its definition, which is brute force.

``OMICPORT_TRIALS=300 pytest tests/attractors/test_complete_scan.py`` is the long version.
"""

import os

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array

from benchmarks.cohorts import planted_cohort
from metafeatures import InputError, MetageneTransformer, OmicportWarning, find_attractor, scan_attractors
from omicport.parity.tolerances import CAFR_STOP

pytestmark = pytest.mark.filterwarnings("ignore::omicport_core.errors.OmicportWarning")

TWINS = 0.9999
BORDERLINE_TRIAL = 167  # has twins on either side of the lead at which one gene dominates
SAMPLES = [6, 128, 40, 12, 600, 20, 60]  # seven, so that each kind of data meets each size


def brute_force(X, **options):
    """Each seed's outcome and end."""
    ends = [find_attractor(X, values, **{"max_iter": 2000} | options) for values in X]
    outcomes = ["unsettled" if not end.converged else "dominated" if end.dominated else "listed" for end in ends]
    return np.array(outcomes), ends


def assert_is_brute_force(X, **options):
    outcomes, ends = brute_force(X, **options)
    scan = scan_attractors(X, n_jobs=2, **options)
    listed = outcomes == "listed"
    # Listed attractor × seed.
    correlations = np.corrcoef([end.metagene for end in (*scan, *ends)])[: len(scan), len(scan) :]

    assert (correlations[:, listed].max(axis=0, initial=0) > TWINS).all(), "an attractor is lost"
    for attractor, nearness in zip(scan, correlations * listed, strict=True):
        assert nearness.max() > TWINS, "an attractor is made up"
        again = find_attractor(X, attractor.metagene, **options)
        assert_allclose(attractor.mi, again.mi, atol=CAFR_STOP, rtol=0)
    among_themselves = np.corrcoef([each.metagene for each in scan]) if len(scan) > 1 else np.zeros((1, 1))
    assert np.triu(among_themselves, 1).max() <= TWINS
    assert sorted((each.strength for each in scan), reverse=True) == [each.strength for each in scan]

    fates = zip(outcomes, scan.seeds["outcome"], scan.seeds["attractor"], strict=True)
    right = [
        correlations[position, seed] > TWINS and expected == "listed" if position >= 0 else outcome == expected
        for seed, (expected, outcome, position) in enumerate(fates)
    ]
    assert np.mean(right) >= 0.99


@pytest.mark.parametrize("trial", [*range(int(os.environ.get("OMICPORT_TRIALS", 10))), BORDERLINE_TRIAL])
def test_it_lists_the_end_of_every_seeds_run(trial, leukemia, myoblasts):
    rng = np.random.default_rng(trial)
    planted = planted_cohort(600, 600, modules=8, seed=trial)[0]
    tied = np.round(leukemia.to_numpy() * 2) / 2
    zero_inflated = np.maximum(planted - np.quantile(planted, 0.6, axis=1, keepdims=True), 0)
    whole = (leukemia.to_numpy(), myoblasts.to_numpy(), tied, zero_inflated, planted)[trial % 5]
    genes = rng.permutation(len(whole))[: rng.integers(100, 400)]
    samples = rng.permutation(whole.shape[1])[: SAMPLES[trial % len(SAMPLES)]]
    X = whole[np.ix_(genes, samples)]
    assert_is_brute_force(X[np.ptp(X, axis=1) > 0], alpha=rng.choice([2, 3, 5, 5, 7.5]))


@pytest.mark.parametrize("alpha", [2, 5])
def test_runs_that_are_joined_by_landmarks_end_where_they_would(leukemia, alpha, monkeypatch):
    monkeypatch.setattr("metafeatures.discovery.complete.complete_scan._FEWEST_SEEDS_TO_JOIN", 0)
    journal = []
    scan_attractors(leukemia, alpha=alpha, journal=journal)
    assert sum(outcome.verdict == "joined" for outcome in journal) >= 10
    assert_is_brute_force(leukemia.to_numpy(), alpha=alpha)


@pytest.mark.parametrize("options", [{"rank_based": True}, {"max_iter": 12}, {"bins": 8, "order": 4}])
def test_other_settings_are_brute_force_too(leukemia, options):
    assert_is_brute_force(leukemia.to_numpy()[:100], alpha=4, **options)


def test_genes_on_very_different_scales(leukemia):
    X = leukemia.to_numpy()[:100]
    assert_is_brute_force(X * np.logspace(-30, 30, len(X))[:, None])


def test_the_order_of_rows_and_columns_and_the_threads_change_no_bit(leukemia):
    scan = scan_attractors(leukemia, alpha=3)
    shuffled = leukemia.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=1)
    other = scan_attractors(shuffled, alpha=3, n_jobs=2)
    assert len(scan) > 5
    for ours, theirs in zip(scan, other, strict=True):
        assert ours.seeds == theirs.seeds
        assert_array_equal(pd.Series(theirs.mi, other.genes)[scan.genes], ours.mi)
        assert_array_equal(pd.Series(theirs.metagene, other.samples)[scan.samples], ours.metagene)
    pd.testing.assert_frame_equal(other.seeds.loc[scan.genes], scan.seeds)


def test_sparse_rows_and_columns_in_any_order(myoblasts):
    X = myoblasts.to_numpy()[:150]
    ours, theirs = scan_attractors(csr_array(X), alpha=3), scan_attractors(csr_array(X[::-1, ::-1]), alpha=3)
    assert len(ours) > 0
    assert_array_equal([each.mi for each in ours], [each.mi[::-1] for each in theirs])


def test_each_attractor_knows_its_seeds(two_modules):
    steps = []
    scan = scan_attractors(two_modules, progress=lambda *step: steps.append(step))
    assert {frozenset(each.seeds) for each in scan} == {
        frozenset(two_modules.index[:12]),
        frozenset(two_modules.index[30:45]),
    }
    for position, attractor in enumerate(scan):
        assert attractor.seed == attractor.top_genes(1).index[0]
        assert (scan.seeds.loc[list(attractor.seeds), "attractor"] == position).all()
    assert scan.seeds["outcome"].value_counts().to_dict() == {"dominated": 33, "duplicate": 25, "found": 2}
    assert steps == sorted(steps)
    assert steps[-1] == (60, 60)


@pytest.mark.parametrize("method", ["complete", "cafr"])
def test_seeds_limit_a_scan(two_modules, method):
    scan = scan_attractors(two_modules, seeds=["g31", "g20"], method=method)
    assert [each.seeds for each in scan] == [("g31",)]
    assert set(scan[0].top_genes(15).index) == set(two_modules.index[30:45])
    assert scan.seeds["outcome"].value_counts().to_dict() == {"untried": 58, "dominated": 1, "found": 1}


def test_runs_that_never_settle_are_told(two_modules):
    with pytest.warns(OmicportWarning, match="did not converge within 2 iterations"):
        scan = scan_attractors(two_modules, max_iter=2)
    assert (scan.seeds["outcome"] == "unsettled").sum() >= 27


def test_the_transformer_scans_completely_unless_told_otherwise(leukemia):
    assert len(MetageneTransformer().fit(leukemia.T).attractors_) == len(scan_attractors(leukemia))
    cafr = MetageneTransformer(method="cafr").fit(leukemia.T)
    assert len(cafr.attractors_) == len(scan_attractors(leukemia, method="cafr")) < len(scan_attractors(leukemia))


@pytest.mark.parametrize(
    ("options", "message"),
    [({"method": "all"}, "'complete' or 'cafr'"), ({"seeds": []}, "is empty"), ({"seeds": ["G3"]}, "nearest.*'g3'")],
)
def test_refusals(two_modules, options, message):
    with pytest.raises(InputError, match=message):
        scan_attractors(two_modules, **options)


def test_a_partner_that_does_not_correlate_is_not_missed_among_lone_seeds():
    # Two genes share their outliers, with opposite signs in half of them. Only MI can see that.
    X = np.random.default_rng(0).normal(size=(300, 400))
    X[:2, :40] = 12
    X[0, 20:39] = -12
    assert abs(np.corrcoef(X[:2])[0, 1]) < 0.1
    assert len(scan_attractors(X, alpha=8)) > 0
    assert_is_brute_force(X, alpha=8)
