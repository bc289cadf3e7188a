"""How good held-out probabilities are: their calibration, and their net benefit. Each is repeats × samples."""

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit, logit

from involbp.decisions import logistic_line
from involbp.validation.proportions import effective_count, wilson_interval
from omicport_core.labelled import Flags, Floats, Integers

_SAMPLES_IN_A_BIN = 20
_NEAREST_EDGE = 1e-12  # keeps the log odds finite
_RISK_THRESHOLDS = np.r_[1:10, 10:1000:10] / 1000


def calibration_table(probabilities: Floats, cases: Flags, groups: Integers) -> pd.DataFrame:
    """The share of cases among samples of similar probability, in 3 to 10 bins of equal size."""
    bins = np.clip(len(cases) // _SAMPLES_IN_A_BIN, 3, 10)
    edges = np.quantile(probabilities, np.arange(1, bins) / bins)
    bin_of = np.searchsorted(edges, probabilities)
    rows = []
    for number in np.unique(bin_of):
        in_bin = bin_of == number
        _, samples = np.nonzero(in_bin)
        observed = cases[samples].mean()
        count = len(samples) / len(probabilities)
        members = np.unique(samples)
        independent_share = effective_count(cases[members].astype(float), groups[members]) / len(members)
        interval = wilson_interval(observed, count * independent_share)
        rows.append((probabilities[in_bin].mean(), observed, *interval, count))
    return pd.DataFrame(rows, columns=["predicted", "observed", "low", "high", "samples"]).rename_axis("bin")


def calibration_metrics(probabilities: Floats, cases: Flags) -> dict[str, float]:
    """Brier's score, and the intercept and slope that would recalibrate the log odds. Ideally those are 0 and 1."""
    outcomes = np.broadcast_to(cases, probabilities.shape).ravel()
    log_odds = _log_odds(probabilities).ravel()

    def excess_of_cases(shift: float) -> float:
        return outcomes.mean() - expit(log_odds + shift).mean()

    # The slope has no estimate if the classes do not overlap.
    of_cases, of_controls = log_odds[outcomes], log_odds[~outcomes]
    overlap = of_cases.min() < of_controls.max() and of_controls.min() < of_cases.max()
    return {
        "brier": float(np.mean((probabilities - cases) ** 2)),
        "calibration_intercept": brentq(excess_of_cases, -60, 60),
        "calibration_slope": logistic_line(log_odds, outcomes.astype(float))[1] if overlap else np.nan,
    }


def decision_curve(probabilities: Floats, cases: Flags, prevalence: float, log_odds_shift: float) -> pd.DataFrame:
    """Vickers and Elkin's net benefit of acting at each risk, beside that of acting on everyone.

    ``log_odds_shift`` moves the probabilities from the training set's share of cases to ``prevalence``.
    """
    risks = expit(_log_odds(probabilities) + log_odds_shift)
    sensitivity = _share_reaching(risks[:, cases])
    false_positive_rate = _share_reaching(risks[:, ~cases])
    harm = (1 - prevalence) * _RISK_THRESHOLDS / (1 - _RISK_THRESHOLDS)
    curves = {"model": prevalence * sensitivity - harm * false_positive_rate, "treat_all": prevalence - harm}
    return pd.DataFrame(curves, pd.Index(_RISK_THRESHOLDS, name="risk_threshold"))


def _share_reaching(risks: Floats) -> Floats:
    return 1 - np.sort(risks, axis=None).searchsorted(_RISK_THRESHOLDS) / risks.size


def _log_odds(probabilities: Floats) -> Floats:
    return logit(probabilities.clip(_NEAREST_EDGE, 1 - _NEAREST_EDGE))
