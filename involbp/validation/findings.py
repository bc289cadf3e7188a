"""What a validation gives."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from involbp.model import InvOLBPModel
from involbp.validation import wording
from involbp.validation.auc import each_fold
from omicport_core.labelled import Floats


@dataclass(frozen=True, eq=False, repr=False)
class Performance:
    """How well one model told cases from controls, among samples that it was not trained on.

    Attributes
    ----------
    auc : float
        The share of case–control pairs, within a fold, in which the case scored higher.
    interval : (float, float)
        Its 95% interval.
    metrics : DataFrame
        The ``estimate`` and the 95% interval (``low``, ``high``) of ``auc``, ``sensitivity``, ``specificity``, ``ppv``
        and ``npv``. A predictive value is NaN if that call was never made.
    prevalence : float
        The share of cases at which the predictive values hold.
    confusion : DataFrame, 2 × 2
        How many ``cases`` and ``controls`` got each call, as a mean over the repeats.
    labels : Series by sample
        1 for a case and 0 for a control.
    scores : DataFrame, samples × repeats
        An external cohort has one repeat.
    thresholds : DataFrame, samples × repeats
        The threshold of the model that gave each score.
    fold_of_sample : DataFrame, samples × repeats
        An external cohort has one fold.

    See Also
    --------
    validate : Returns these figures for inv-olbp and for its baseline.
    """

    auc: float
    interval: tuple[float, float]
    metrics: pd.DataFrame
    prevalence: float
    confusion: pd.DataFrame
    labels: pd.Series
    scores: pd.DataFrame
    thresholds: pd.DataFrame
    fold_of_sample: pd.DataFrame

    @property
    def sensitivity(self) -> float:
        """The share of cases' scores that are above the threshold."""
        return float(self.metrics.loc["sensitivity", "estimate"])

    @property
    def specificity(self) -> float:
        """The share of controls' scores that are not."""
        return float(self.metrics.loc["specificity", "estimate"])

    @cached_property
    def roc(self) -> pd.DataFrame:
        """``false_positive_rate`` and ``true_positive_rate``: the folds' curves, averaged as their areas are."""
        from sklearn.metrics import roc_curve

        labels, scores = self.labels.to_numpy(), self.scores.to_numpy().T
        rates = np.linspace(0, 1, 1001)
        curves, pairs = [], []
        for repeat, held_out in each_fold(self.fold_of_sample.to_numpy().T):
            false_positive_rate, true_positive_rate, _ = roc_curve(labels[held_out], scores[repeat, held_out])
            curves.append(np.interp(rates, false_positive_rate, true_positive_rate))
            pairs.append(np.bincount(labels[held_out]).prod())
        average = np.average(curves, axis=0, weights=pairs)
        return pd.DataFrame({"false_positive_rate": np.r_[0, rates], "true_positive_rate": np.r_[0, average]})

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {wording.figures(self)}>"


@dataclass(frozen=True, eq=False, repr=False)
class Assessment(Performance):
    """inv-olbp's :class:`Performance`, with its probabilities and its comparison with the baseline.

    Attributes
    ----------
    probabilities : DataFrame, samples × repeats
        The probability of a case, from a fit that did not see the sample.
    calibration : DataFrame
        By bin of probability: the mean ``predicted``, the ``observed`` share of cases with its 95% interval (``low``,
        ``high``), and the number of ``samples``.
    brier : float
        The probabilities' mean squared error.
    calibration_intercept : float
        Above 0 if the probabilities are too low on the whole.
    calibration_slope : float
        Below 1 if they are too extreme. NaN if the classes' probabilities do not overlap.
    decision_curve : DataFrame, by risk threshold
        The net benefit, at ``prevalence``, of acting on the ``model`` and of ``treat_all``.
    single_model_aucs : array, folds × repeats in all
        The AUC of each fold's model: on its held-out samples, or on the external cohort.
    single_model_sd : float
        How much those models differ, as a standard deviation, without the noise of testing each on other samples.
        In a small cross-validation it is a rough estimate, which may be 0 or NaN.
    baseline : Performance or None
        A ridge classifier on log values, on the same samples and at its own threshold.
    baseline_lead : (float, float) or None
        The 95% interval of the baseline's AUC less inv-olbp's.
    baseline_p_value : float
        From DeLong's paired test of that difference. NaN without a baseline.

    See Also
    --------
    Validation, ExternalPerformance : The two kinds of assessment.
    """

    probabilities: pd.DataFrame
    calibration: pd.DataFrame
    brier: float
    calibration_intercept: float
    calibration_slope: float
    decision_curve: pd.DataFrame
    single_model_aucs: Floats
    single_model_sd: float
    baseline: Performance | None
    baseline_lead: tuple[float, float] | None
    baseline_p_value: float


@dataclass(frozen=True, eq=False, repr=False)
class ExternalPerformance(Assessment):
    """The :class:`Assessment` of the locked model on another cohort.

    Attributes
    ----------
    flags : Series by sample
        As :func:`score_panel` gives them.
    left_out : Index
        The samples that count in no figure, because they, or their patient or batch, trained the model.

    See Also
    --------
    validate : Takes the cohort as ``external``.
    """

    flags: pd.Series
    left_out: pd.Index

    @property
    def in_training(self) -> int:
        """How many samples were left out."""
        return len(self.left_out)


@dataclass(frozen=True, eq=False, repr=False)
class Validation(Assessment):
    """inv-olbp's cross-validated :class:`Assessment`, and what is needed to judge it.

    Attributes
    ----------
    p_value : float
        How often shuffled labels did at least as well, counting the real ones. NaN without permutations.
    permuted_aucs : array
        One for each permutation.
    external : ExternalPerformance or None
        The same figures for the external cohort.
    stability : DataFrame, by the number of features ``dropped`` at random when scoring held-out samples
        ``auc``, the share of ``calls_changed``, and the median ``score_shift`` in standard deviations of the scores.
    model : InvOLBPModel
        Fitted on all the samples, with its threshold locked.
    comparisons : DataFrame, a row for each pair of neighbours in ``model``, the most important first
        The ``share_of_cases`` and ``share_of_controls`` in which ``feature`` is at least as abundant as ``neighbor``,
        and the pair's ``contribution`` to the gap between the classes' mean scores.
    histograms : DataFrame, samples × codes
        What ``model`` was trained on.
    groups : Series by sample
        Samples with the same number were kept on one side of every split.
    grouped_by : tuple of str
        The annotations that were found to make samples alike, and so were grouped by.
    copies : int
        How many samples are identical to an earlier one.
    folds : int
        As given.
    repeats : int
        As given.
    random_state : int
        As given.

    See Also
    --------
    validate : Returns this.
    omicport.reports.save_validation : Write its tables, figures and report.
    """

    p_value: float
    permuted_aucs: Floats
    external: ExternalPerformance | None
    stability: pd.DataFrame
    model: InvOLBPModel
    comparisons: pd.DataFrame
    histograms: pd.DataFrame
    groups: pd.Series
    grouped_by: tuple[str, ...]
    copies: int
    folds: int
    repeats: int
    random_state: int

    @property
    def finding(self) -> str:
        """The result in plain words."""
        return wording.finding(self)

    @property
    def methods(self) -> str:
        """A paragraph for a paper's Methods, with the versions and the seed."""
        return wording.methods(self)

    def __repr__(self) -> str:
        return wording.summary(self)
