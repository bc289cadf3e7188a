"""The 2 × 2 table, and the proportions that follow from it, with their intervals."""

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import expit, logit
from statsmodels.stats.proportion import proportion_confint

from involbp.training import Pair
from omicport_core.labelled import Flags, Floats, Integers

Z = float(stats.norm.ppf(0.975))

Estimate = tuple[float, float, float]  # with the low and high ends of its 95% interval


def wilson_interval(share: float, trials: float) -> Pair:
    """A 95% interval that stays within [0, 1], and keeps a width at a share of 0 or 1."""
    low, high = proportion_confint(share * trials, trials, method="wilson")
    return float(min(low, share)), float(max(high, share))  # rounding can leave out a share of 1


def confusion_table(calls: Flags, cases: Flags) -> pd.DataFrame:
    """The counts, as means over the repeats. ``calls`` is repeats × samples."""
    counts = [[np.sum(called & side) / len(calls) for side in (cases, ~cases)] for called in (calls, ~calls)]
    return pd.DataFrame(counts, pd.Index(["case", "control"], name="call"), ["cases", "controls"])


def call_metrics(calls: Flags, cases: Flags, groups: Integers, prevalence: float) -> dict[str, Estimate]:
    """Sensitivity and specificity with Wilson's intervals, and the predictive values at ``prevalence``."""
    called = calls.mean(axis=0)
    sensitivity = float(calls[:, cases].mean())
    specificity = float((~calls[:, ~cases]).mean())
    case_count = effective_count(called[cases], groups[cases])
    control_count = effective_count(called[~cases], groups[~cases])
    return {
        "sensitivity": (sensitivity, *wilson_interval(sensitivity, case_count)),
        "specificity": (specificity, *wilson_interval(specificity, control_count)),
        "ppv": _predictive_value(prevalence, sensitivity, case_count, 1 - specificity, control_count),
        "npv": _predictive_value(1 - prevalence, specificity, control_count, 1 - sensitivity, case_count),
    }


def effective_count(outcomes: Floats, groups: Integers) -> float:
    """How many independent samples these are worth, given that those of one group tend to come out alike."""
    residuals = outcomes - outcomes.mean()
    group_count = len(np.unique(groups))
    if group_count == len(groups) or np.ptp(outcomes) == 0:
        return group_count
    by_group = np.bincount(groups, residuals)
    design_effect = by_group @ by_group / (residuals @ residuals)
    return len(outcomes) / max(design_effect, 1) if group_count > 1 else 1


def _predictive_value(prior: float, true_rate: float, count: float, false_rate: float, other_count: float) -> Estimate:
    """Bayes' rule for one kind of call, with the logit interval of Mercaldo, Lau and Zhou (2007)."""
    calls = prior * true_rate + (1 - prior) * false_rate
    if calls == 0:
        return np.nan, np.nan, np.nan
    estimate = prior * true_rate / calls
    if {true_rate, false_rate} & {0, 1}:
        # Their adjustment for an empty cell adds z² / 2 samples to every cell.
        true_rate = (true_rate * count + Z**2 / 2) / (count + Z**2)
        false_rate = (false_rate * other_count + Z**2 / 2) / (other_count + Z**2)
        count, other_count = count + Z**2, other_count + Z**2
    log_odds = logit(prior) + np.log(true_rate / false_rate)
    variance = (1 - true_rate) / (true_rate * count) + (1 - false_rate) / (false_rate * other_count)
    low, high = expit(log_odds + np.array([-Z, Z]) * variance**0.5)
    return estimate, float(min(low, estimate)), float(max(high, estimate))
