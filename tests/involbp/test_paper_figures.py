"""What a paper reports. The live checks in conformance/ compare the same figures with R's."""

import re

import numpy as np
import pandas as pd
import pytest

from involbp import fit_panel, score_inv_olbp, score_panel, validate

QUICK = {"repeats": 2, "permutations": 0}


def cohort(samples, seed, effect=0.5):
    y = np.arange(samples) % 3 == 0
    logs = np.linspace(0, 10, 40) + np.random.default_rng(seed).normal(0, 0.3, (samples, 40))
    logs[y, ::3] += effect
    return pd.DataFrame(np.exp(logs)).add_prefix("f"), y


@pytest.fixture(scope="module")
def result():
    return validate(*cohort(90, 0), threshold="youden", prevalence=0.02, external=cohort(60, 1), **QUICK)


def test_each_fold_chooses_its_threshold_and_probability_from_its_training_set(result):
    X, y = cohort(90, 0)
    for fold in range(5):
        test = (result.fold_of_sample[1] == fold).to_numpy()
        model = fit_panel(X[~test], y[~test], threshold="youden")
        np.testing.assert_allclose(result.thresholds[1][test], model.threshold)
        np.testing.assert_allclose(result.probabilities[1][test], model.training.probability(result.scores[1][test]))


def test_the_external_cohort_gets_the_locked_threshold(result):
    X, y = cohort(60, 1)
    assert result.model.training == fit_panel(*cohort(90, 0), threshold="youden").training
    calls = score_panel(result.model, X)["call"]
    assert result.external.confusion.to_numpy().tolist() == pd.crosstab(calls, ~y).to_numpy().tolist()
    assert result.external.sensitivity == np.mean(score_inv_olbp(result.model, X)[y] > result.model.threshold)


@pytest.mark.parametrize("metric", ["sensitivity", "specificity"])
def test_a_target_is_met_on_new_samples(metric):
    model = fit_panel(*cohort(600, 0), threshold=f"{metric}=90%")
    X, y = cohort(6000, 1)
    correct = (score_inv_olbp(model, X) > model.threshold) == y
    assert correct[y if metric == "sensitivity" else ~y].mean() == pytest.approx(0.9, abs=0.04)


def test_predictive_values_follow_bayes_rule_at_the_stated_prevalence(result):
    for part in (result, result.baseline, result.external):
        true_positives, false_positives = 0.02 * part.sensitivity, 0.98 * (1 - part.specificity)
        true_negatives = 0.98 * part.specificity
        estimate, low, high = (part.metrics[column] for column in ("estimate", "low", "high"))
        assert estimate["ppv"] == pytest.approx(true_positives / (true_positives + false_positives))
        assert estimate["npv"] == pytest.approx(true_negatives / (1 - true_positives - false_positives))
        assert ((low <= estimate) & (estimate <= high) & (low < high)).all()


def test_repeated_samples_do_not_narrow_an_interval():
    X, y = cohort(45, 0)
    once = validate(X, y, **QUICK).metrics
    thrice = validate(pd.concat([X] * 3, ignore_index=True), np.tile(y, 3), **QUICK).metrics
    np.testing.assert_allclose(thrice["high"] - thrice["low"], once["high"] - once["low"], rtol=0.1)


def test_the_decision_curve_counts_true_less_weighted_false_positives():
    result = validate(*cohort(90, 0), **QUICK)
    acts, cases = result.probabilities.to_numpy() >= 0.2, result.labels.to_numpy()[:, None] == 1
    expected = np.mean(acts & cases) - np.mean(acts & ~cases) * 0.2 / 0.8
    assert result.decision_curve.loc[0.2].tolist() == pytest.approx([expected, 1 / 3 - 2 / 3 * 0.2 / 0.8])
    assert np.average(result.calibration["observed"], weights=result.calibration["samples"]) == pytest.approx(1 / 3)


@pytest.mark.parametrize("neighbors", [2, 4, 8])
def test_the_comparisons_name_the_features_that_swap_and_add_up_to_the_gap(neighbors):
    y = np.arange(60) % 2 == 1
    logs = np.arange(20.0) + np.random.default_rng(0).normal(0, 0.25, (60, 20))
    logs[y, 7] += 1.8
    X = pd.DataFrame(np.exp(logs / 10)).add_prefix("f")
    result = validate(X, y, hp={"neighbors": neighbors}, repeats=1, permutations=0, baseline=False)
    comparisons, scores = result.comparisons, score_inv_olbp(result.model, X)
    assert {comparisons["feature"][0], comparisons["neighbor"][0]} == {"f7", "f8"}
    assert comparisons["contribution"].sum() == pytest.approx(scores[y].mean() - scores[~y].mean())
    for pair in comparisons.itertuples():
        holds = X[pair.feature] >= X[pair.neighbor]
        assert (pair.share_of_cases, pair.share_of_controls) == pytest.approx((holds[y].mean(), holds[~y].mean()))
        assert holds.nunique() == 2 or pair.contribution == 0


def test_a_perfect_result_keeps_the_width_of_its_intervals():
    result = validate(*cohort(900, 0, effect=1.3), external=cohort(1500, 1, effect=1.3), repeats=1, permutations=0)
    assert result.external.baseline.auc == 1
    intervals = re.findall(r"([\d.]+) to ([\d.]+\d)", repr(result) + result.finding)
    assert len(intervals) == 7
    assert all(low != high for low, high in intervals)
    assert result.baseline_lead[0] < result.baseline_lead[1]


def test_the_methods_give_the_design_the_versions_and_the_seed(result):
    for words in ("30 cases and 60 controls", "Youden", "prevalence of 2%", f"numpy {np.__version__}", "seed 0"):
        assert words in result.methods
