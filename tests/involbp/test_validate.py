import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from sklearn.metrics import roc_auc_score

from involbp import fit_inv_olbp, score_inv_olbp, validate
from omicport_core.errors import InputError, OmicportWarning

QUICK = {"repeats": 2, "permutations": 39}


@pytest.fixture
def noise(X):
    return X.where(X < 0, np.random.default_rng(1).random(X.shape))


def test_every_fold_is_a_fresh_fit_and_the_figures_follow_from_its_scores(noise, y):
    result, areas = validate(noise, y, hp={"neighbors": 2}, **QUICK), []
    for repeat, folds in result.fold_of_sample.items():
        for fold in range(5):
            test = folds == fold
            scores = score_inv_olbp(fit_inv_olbp(noise[~test], y[~test], hp={"neighbors": 2}), noise[test])
            np.testing.assert_array_equal(result.scores[repeat][test], scores)
            assert y[test].value_counts().tolist() == [6, 6]
            areas.append(roc_auc_score(y[test], scores))
    assert result.auc == pytest.approx(np.mean(areas))
    assert np.trapezoid(*result.roc.to_numpy().T[::-1]) == pytest.approx(result.auc, abs=0.002)
    assert result.sensitivity == (result.scores[y == 1] > 0).to_numpy().mean()
    assert result.specificity == (result.scores[y == 0] <= 0).to_numpy().mean()
    assert "was not shown" in result.finding


def test_a_permutation_costs_no_refit_yet_gives_the_refits_auc(noise, y, monkeypatch):
    monkeypatch.setattr("involbp.validation.workflow.permuted_labels", lambda groups, copies, cases, *_: cases[None])
    result = validate(noise, y, repeats=2, permutations=1)
    assert result.permuted_aucs.tolist() == [result.auc]
    assert result.p_value == 1


def test_a_real_signal_is_found(X, y):
    calls = []
    result = validate(X, y, progress=lambda *call: calls.append(call), **QUICK)
    assert 0.5 < result.interval[0] < result.auc <= result.interval[1] <= 1
    assert result.p_value == 1 / 40
    assert result.baseline.auc == 1
    assert result.model == fit_inv_olbp(X, y)
    assert calls == [(done, 10) for done in range(1, 11)]
    assert result.finding.startswith("inv-olbp told cases from controls")
    assert "30 cases and 30 controls" in repr(result)
    assert result.stability.index.tolist() == [0, 1, 2, 3, 8, 15]
    assert result.stability.loc[0].tolist() == [result.auc, 0, 0]
    assert result.stability.loc[15, "score_shift"] > result.stability.loc[1, "score_shift"]


def test_copies_and_groups_stay_on_one_side(noise, y):
    X, labels = pd.concat([noise] * 3, ignore_index=True), np.tile(y, 3)
    honest = validate(X, labels, **QUICK)
    assert (honest.fold_of_sample.groupby(X.index % 60).nunique() == 1).all(axis=None)
    assert honest.copies == 120
    assert validate(X, labels, keep_identical_together=False, **QUICK).baseline.auc > honest.baseline.auc + 0.1
    # Each copy is in another batch, which ties those batches together.
    batches = pd.Series(X.index // 6).astype(str)
    folds = validate(X, labels, groups=batches, **QUICK).fold_of_sample
    assert (folds.groupby(X.index % 60 // 6).nunique() == 1).all(axis=None)


def test_groups_are_paired_by_id(X, y):
    patients = pd.Series(np.arange(60) // 4, y.index)
    folds = validate(X, y, groups=patients.sample(frac=1, random_state=0), **QUICK).fold_of_sample
    assert (folds.groupby(patients).nunique() == 1).all(axis=None)


def test_a_batch_effect_that_goes_with_the_labels_is_not_significant(X, y):
    # Batches of two kinds, one mostly of cases. Within a batch, the labels mean nothing.
    X = pd.concat([X[y == 0], X[y == 1]])
    labels = np.r_[np.tile([1, 0, 0, 0, 0], 6), np.tile([0, 1, 1, 1, 1], 6)]
    assert validate(X, labels, **QUICK).p_value < 0.05 < validate(X, labels, groups=np.arange(60) // 5, **QUICK).p_value


def test_the_seed_alone_decides_the_result(noise, y):
    first, second = (validate(noise, y, n_jobs=jobs, **QUICK) for jobs in (1, 2))
    assert first.scores.equals(second.scores)
    assert first.stability.equals(second.stability)
    np.testing.assert_array_equal(first.permuted_aucs, second.permuted_aucs)
    assert not validate(noise, y, random_state=1, **QUICK).scores.equals(first.scores)


def test_folds_run_on_a_cluster(noise, y):
    distributed = pytest.importorskip("dask.distributed")
    local = {"processes": False, "host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with distributed.Client(**local), parallel_config(backend="dask"):
        remote = validate(noise, y, n_jobs=-1, **QUICK)
    assert remote.scores.equals(validate(noise, y, **QUICK).scores)


def test_an_external_cohort_is_scored_by_the_frozen_model(X, y):
    other = X[40:].rename(columns=str.upper).assign(note="text")
    external = validate(X[:40], y[:40], external=(other, y[40:][::-1]), **QUICK).external
    np.testing.assert_array_equal(external.scores[0], score_inv_olbp(fit_inv_olbp(X[:40], y[:40]), X[40:]))
    assert external.auc == pytest.approx(roc_auc_score(y[40:], external.scores[0]))
    with pytest.raises(InputError, match="the external cohort lacks 1"):
        validate(X[:40], y[:40], external=(other.iloc[:, 1:], y[40:]))
    with pytest.warns(OmicportWarning, match="lacks 1"):
        result = validate(X[:40], y[:40], external=(other.iloc[:, 1:], y[40:]), partial_panel=True, **QUICK)
    assert result.external.baseline.auc == 1
    assert "AUC 1.00 (95% interval 0.72 to 1.00)" in repr(result.external.baseline)


def test_the_smallest_study_gives_an_answer(X, y):
    assert 0 <= validate(X.iloc[:4, :9], y[:4], folds=2).auc <= 1


def test_a_study_with_no_active_bin_is_refused(X, y):
    with pytest.raises(InputError, match="no active bin"):
        validate(0 * X, y, keep_identical_together=False, **QUICK)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 31}, "Too few cases for 31 folds: there are 30 cases"),
        ({"groups": np.arange(60) // 20}, "30 cases in 3 groups.*at most 3 folds"),
        ({"groups": [None, *range(59)]}, "groups is empty or NaN for 1 sample: 's0'"),
        ({"groups": "patient"}, "one value for each"),
        ({"folds": 1}, "folds"),
        ({"random_state": None}, "random_state"),
        ({"external": np.ones((3, 3))}, "must be a pair"),
        ({"threshold": "sensitivity=90"}, "between 0 and 1"),
        ({"prevalence": 2}, "such as 0.02 for 2%"),
        ({"annotations": ["site"]}, "a row for each of the 60 samples"),
        ({"classes": "ab"}, "two different names"),
    ],
)
def test_bad_input_is_refused(X, y, options, message):
    with pytest.raises(InputError, match=message):
        validate(X, y, **options)
