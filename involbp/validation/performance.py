"""From held-out scores to the figures of a paper, in the same way for cross-validation and an external cohort."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

from involbp.validation.auc import Area, TestSet
from involbp.validation.findings import Assessment, Performance
from involbp.validation.probabilities import calibration_metrics, calibration_table, decision_curve
from involbp.validation.proportions import call_metrics, confusion_table
from omicport_core.labelled import Floats


@dataclass(frozen=True)
class Predictions:
    """What inv-olbp and the baseline gave for the test samples, each as repeats × samples."""

    scores: Floats
    thresholds: Floats
    probabilities: Floats
    baseline_scores: Floats | None
    fold_model_aucs: Floats
    fold_model_sd: float


def assess(
    predictions: Predictions, tested: TestSet, samples: pd.Index | None, training_share: float, prevalence: float | None
) -> Assessment:
    """``training_share`` is the training set's share of cases, for which the probabilities were fitted."""
    log_odds_shift = 0.0 if prevalence is None else logit(prevalence) - logit(training_share)
    prevalence = float(tested.cases.mean()) if prevalence is None else prevalence
    area = tested.area(predictions.scores)
    ours = _performance(area, predictions.scores, predictions.thresholds, tested, samples, prevalence)

    baseline = lead = None
    p_value = np.nan
    if predictions.baseline_scores is not None:
        baseline_area = tested.area(predictions.baseline_scores)
        at_zero = np.zeros_like(predictions.baseline_scores)
        baseline = _performance(baseline_area, predictions.baseline_scores, at_zero, tested, samples, prevalence)
        lead, p_value = tested.paired_test(baseline_area, area)

    calibration: dict[str, Any] = calibration_metrics(predictions.probabilities, tested.cases)
    return Assessment(
        **vars(ours),
        **calibration,
        probabilities=_by_sample(predictions.probabilities, samples),
        calibration=calibration_table(predictions.probabilities, tested.cases, tested.groups),
        decision_curve=decision_curve(predictions.probabilities, tested.cases, prevalence, log_odds_shift),
        single_model_aucs=predictions.fold_model_aucs,
        single_model_sd=predictions.fold_model_sd,
        baseline=baseline,
        baseline_lead=lead,
        baseline_p_value=p_value,
    )


def stability_table(scores: Floats, thresholds: Floats, drops: Any, tested: TestSet) -> pd.DataFrame:
    """``scores`` is panels × repeats × samples, and the first panel is the whole one."""
    calls = scores > thresholds
    shifts = abs(scores - scores[0]) / (scores[0].std() or 1)
    columns = {
        "auc": [tested.area(panel).auc for panel in scores],
        "calls_changed": (calls != calls[0]).mean(axis=(1, 2)),
        "score_shift": np.median(shifts, axis=(1, 2)),
    }
    return pd.DataFrame(columns, pd.Index([0, *drops], name="dropped"))


def _performance(
    area: Area, scores: Floats, thresholds: Floats, tested: TestSet, samples: pd.Index | None, prevalence: float
) -> Performance:
    calls = scores > thresholds
    interval = tested.interval(area)
    estimates = {"auc": (area.auc, *interval)} | call_metrics(calls, tested.cases, tested.groups, prevalence)
    metrics = pd.DataFrame.from_dict(estimates, orient="index", columns=["estimate", "low", "high"])
    return Performance(
        auc=area.auc,
        interval=interval,
        metrics=metrics.rename_axis("metric"),
        prevalence=prevalence,
        confusion=confusion_table(calls, tested.cases),
        labels=pd.Series(tested.cases.astype(int), samples, name="label"),
        scores=_by_sample(scores, samples),
        thresholds=_by_sample(thresholds, samples),
        fold_of_sample=_by_sample(tested.folds, samples),
    )


def _by_sample(table: Any, samples: pd.Index | None) -> pd.DataFrame:
    return pd.DataFrame(table.T, samples).rename_axis(columns="repeat")
