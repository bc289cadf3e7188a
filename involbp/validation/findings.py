"""What a validation gives."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from involbp.model import InvOLBPModel
from involbp.validation.auc import each_fold
from omicport_core.errors import counted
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
    labels : Series by sample
        1 for a case and 0 for a control.
    scores, fold_of_sample : DataFrame, samples × repeats
        An external cohort has one repeat of one fold.
    """

    auc: float
    interval: tuple[float, float]
    labels: pd.Series
    scores: pd.DataFrame
    fold_of_sample: pd.DataFrame

    @property
    def sensitivity(self) -> float:
        """The share of cases' scores that are above 0, the model's threshold."""
        return float(np.mean(self.scores.to_numpy()[self.labels == 1] > 0))

    @property
    def specificity(self) -> float:
        """The share of controls' scores that are not."""
        return float(np.mean(self.scores.to_numpy()[self.labels == 0] <= 0))

    @cached_property
    def roc(self) -> pd.DataFrame:
        """``false_positive_rate`` and ``true_positive_rate``: the folds' curves, averaged as their areas are."""
        from sklearn.metrics import roc_curve

        labels, scores, rates = self.labels.to_numpy(), self.scores.to_numpy().T, np.linspace(0, 1, 1001)
        curves, pairs = [], []
        for repeat, held_out in each_fold(self.fold_of_sample.to_numpy().T):
            curves.append(np.interp(rates, *roc_curve(labels[held_out], scores[repeat, held_out])[:2]))
            pairs.append(np.bincount(labels[held_out]).prod())
        average = np.average(curves, axis=0, weights=pairs)
        return pd.DataFrame({"false_positive_rate": np.r_[0, rates], "true_positive_rate": np.r_[0, average]})

    def _area(self) -> str:
        low, high = self.interval
        # DeLong's variance is 0 when every pair is won, lost or tied, and that is no certainty.
        bounds = f"95% interval {low:.2f} to {high:.2f}" if low < high else "no interval: every pair came out alike"
        return f"AUC {self.auc:.2f} ({bounds})"

    def _figures(self) -> str:
        return f"{self._area()}, sensitivity {self.sensitivity:.0%}, specificity {self.specificity:.0%}"

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self._figures()}>"


@dataclass(frozen=True, eq=False, repr=False)
class ExternalPerformance(Performance):
    """The model fitted on all the training samples, on another cohort. The interval is DeLong's.

    Attributes
    ----------
    flags : Series by sample
        As :func:`score_panel` gives them.
    baseline : Performance or None
        Fitted on the features that both cohorts have.
    in_training : int
        How many of its samples are identical to a training sample.
    """

    flags: pd.Series
    baseline: Performance | None
    in_training: int


@dataclass(frozen=True, eq=False, repr=False)
class Validation(Performance):
    """inv-olbp's cross-validated :class:`Performance`, and what is needed to judge it.

    Attributes
    ----------
    p_value : float
        How often shuffled labels did at least as well, counting the real ones. NaN without permutations.
    permuted_aucs : array
    baseline : Performance or None
        A ridge classifier on log values, on the same folds.
    baseline_lead : (float, float) or None
        The 95% interval of the baseline's AUC less ours.
    external : ExternalPerformance or None
    stability : DataFrame, by the number of features ``dropped`` at random when scoring held-out samples
        ``auc``, the share of ``calls_changed``, and the median ``score_shift`` in standard deviations of the scores.
    model : InvOLBPModel
        Fitted on all the samples.
    histograms : DataFrame, samples × codes
        What ``model`` was trained on.
    groups : Series by sample
        Samples with the same number were kept on one side of every split.
    copies : int
        How many samples are identical to an earlier one.
    folds, repeats, random_state : int
    """

    p_value: float
    permuted_aucs: Floats
    baseline: Performance | None
    baseline_lead: tuple[float, float] | None
    external: ExternalPerformance | None
    stability: pd.DataFrame
    model: InvOLBPModel
    histograms: pd.DataFrame
    groups: pd.Series
    copies: int
    folds: int
    repeats: int
    random_state: int

    @property
    def finding(self) -> str:
        """The result in plain words."""
        # Too few permutations cannot reach 0.05, and then the interval decides.
        better = self.p_value <= 0.05 if len(self.permuted_aucs) >= 19 else self.interval[0] > 0.5
        verdict = "told cases from controls" if better else "was not shown to tell cases from controls"
        p_value = f", p = {self.p_value:.2g}" if len(self.permuted_aucs) else ""
        sentences = [f"inv-olbp {verdict} better than chance: cross-validated {self._area()}{p_value}."]
        if self.baseline and self.baseline_lead:
            low, high = self.baseline_lead
            comparison = "did better" if low > 0 else "did worse" if high < 0 else "was not clearly better or worse"
            sentences.append(f"An ordinary linear model {comparison}, with {self.baseline._area()}.")
        if self.external:
            sentences.append(f"On the external cohort, inv-olbp had {self.external._area()}.")
            if seen := self.external.in_training:
                sentences.append(f"That is no independent test: the model was trained on {seen:,} of its samples.")
        return " ".join(sentences)

    def __repr__(self) -> str:
        cases, groups = int(self.labels.sum()), self.groups.nunique()
        cohort = f"{counted(cases, 'case')} and {counted(len(self.labels) - cases, 'control')}"
        cohort += f" in {groups:,} groups" if groups < len(self.labels) else ""
        cohort += f" ({counted(self.copies, 'sample is a copy', 'samples are copies')})" if self.copies else ""
        parts = {"inv-olbp": self, "linear baseline": self.baseline, "external": self.external}
        parts["external baseline"] = self.external.baseline if self.external else None
        lines = [f"{name:<18}{part._figures()}" for name, part in parts.items() if part]
        if count := len(self.permuted_aucs):
            lines.insert(1, f"{'':<18}p = {self.p_value:.2g} from {counted(count, 'permutation')}")
        design = f"{self.folds} folds × {counted(self.repeats, 'repeat')}, seed {self.random_state}"
        return "\n  ".join([f"Validation on {cohort}; {design}", *lines])
