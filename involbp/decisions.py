"""The threshold and the probability, both learned from scores that the head gives to samples it has not seen."""

import re
from dataclasses import dataclass

import numpy as np

from involbp.head import Head
from involbp.training import Pair
from omicport_core.errors import InputError, term
from omicport_core.labelled import Flags, Floats, Integers
from omicport_core.parameters import real_number

_TARGET = re.compile(r"(sensitivity|specificity)\s*[=: ]\s*(\d*\.?\d+)\s*(%?)")
_NUMBER = re.compile(r"[+-]?\d*\.?\d+(e[+-]?\d+)?")


@dataclass(frozen=True)
class ThresholdRule:
    """``value`` is the threshold itself if the ``kind`` is "fixed", or else the sensitivity or specificity to reach."""

    kind: str
    value: float = 0.0

    def __str__(self) -> str:
        return self.kind if self.kind in ("fixed", "youden") else f"{self.kind}={self.value:g}"

    def threshold(self, scores: Floats, cases: Flags) -> float:
        """Like pROC's, the candidates lie midway between neighbouring scores."""
        if self.kind == "fixed":
            return self.value
        distinct = np.unique(scores)
        spacing = np.ptp(distinct) / len(distinct) or 1.0
        midpoints = (distinct[:-1] + distinct[1:]) / 2
        candidates = np.concatenate([[distinct[0] - spacing], midpoints, [distinct[-1] + spacing]])
        case_scores, control_scores = np.sort(scores[cases]), np.sort(scores[~cases])
        true_positives = len(case_scores) - case_scores.searchsorted(candidates, "right")
        true_negatives = control_scores.searchsorted(candidates, "right")

        if self.kind == "sensitivity":
            return float(candidates[true_positives / len(case_scores) >= self.value].max())
        if self.kind == "specificity":
            return float(candidates[true_negatives / len(control_scores) >= self.value].min())
        # Youden's index times both class sizes is a whole number, so ties are exact. The one nearest 0 wins.
        index = true_positives * len(control_scores) + true_negatives * len(case_scores)
        best = candidates[index == index.max()]
        return float(best[abs(best).argmin()])


def checked_threshold(threshold: object) -> ThresholdRule:
    if not isinstance(threshold, str):
        return ThresholdRule("fixed", real_number(threshold, term("threshold")))
    text = threshold.strip().lower()
    if text == "youden":
        return ThresholdRule(text)
    if _NUMBER.fullmatch(text):
        return checked_threshold(float(text))
    target = _TARGET.fullmatch(text)
    if target:
        kind, number, percent = target.groups()
        share = float(number) / 100 if percent else float(number)
        if 0 < share <= 1:
            return ThresholdRule(kind, share)
    raise InputError(
        f"{term('threshold')} must be a number, 'youden', or a target between 0 and 1 such as 'sensitivity=0.9' or "
        f"'specificity=0.95', not {threshold!r}."
    )


def left_out_scores(head: Head, histograms: Floats, cases: Flags, groups: Integers) -> Floats:
    """Each training sample's score from diagonal LDA on the other groups.

    The feature order and the standardisation use no labels, and stay as they are. Another order would put the scores
    on another scale than the model's own.
    """
    standardised = head.standardised(histograms)
    case_mean = _mean_of_other_groups(standardised, cases, groups)
    control_mean = _mean_of_other_groups(standardised, ~cases, groups)
    midpoint = (case_mean + control_mean) / 2
    return ((case_mean - control_mean) * (standardised - midpoint)).sum(axis=1)


def _mean_of_other_groups(standardised: Floats, members: Flags, groups: Integers) -> Floats:
    sums = np.zeros((groups.max() + 1, standardised.shape[1]))
    np.add.at(sums, groups[members], standardised[members])
    counts = np.bincount(groups, members)
    other_sums = sums.sum(axis=0) - sums
    other_counts = np.maximum(counts.sum() - counts, 1)
    return (other_sums / other_counts[:, None])[groups]


def platt_scaling(scores: Floats, cases: Flags) -> Pair:
    """The intercept and slope of the log odds. Platt's smoothed labels keep both finite when the classes separate."""
    case_count, control_count = cases.sum(), (~cases).sum()
    targets = np.where(cases, (case_count + 1) / (case_count + 2), 1 / (control_count + 2))
    if np.ptp(scores) > 0 and scores[cases].mean() > scores[~cases].mean():
        intercept, slope = logistic_line(scores, targets)
        if slope > 0:
            return intercept, slope
    # Scores that do not favour the cases say nothing, and every sample gets the share of cases.
    return float(np.log(case_count / control_count)), 0.0


def logistic_line(predictor: Floats, targets: Floats) -> Pair:
    """The maximum-likelihood intercept and slope for one predictor that varies. Both are NaN if there are none."""
    from scipy.optimize import root
    from scipy.special import expit

    center, spread = predictor.mean(), predictor.std()
    design = np.column_stack([np.ones(len(predictor)), (predictor - center) / spread])

    def gradient_and_hessian(coefficients: Floats) -> tuple[Floats, Floats]:
        fitted = expit(design @ coefficients)
        return design.T @ (fitted - targets), design.T * (fitted * (1 - fitted)) @ design

    solution = root(gradient_and_hessian, np.zeros(2), jac=True, method="lm", tol=1e-12)
    if abs(solution.fun).max() > 1e-6 * len(targets):
        return np.nan, np.nan
    slope = solution.x[1] / spread
    return float(solution.x[0] - slope * center), float(slope)
