"""The area under the ROC curve, its intervals, and the comparison of two areas.

A case is only ever compared with the controls of its own fold. Each fold has its own feature order and head, so scores
from different folds are not on one scale, and pooling them biases the area.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import stats

from involbp.training import Pair
from involbp.validation.proportions import Z, wilson_interval
from involbp.validation.splits import groups_in_smaller_class
from omicport_core.labelled import Flags, Floats, Integers


@dataclass(frozen=True)
class Area:
    """An AUC, and DeLong's components: how far each sample moves it."""

    auc: float
    influence: Floats


@dataclass(frozen=True)
class TestSet:
    """The samples on which models are judged: in cross-validation, or once, by a frozen model."""

    cases: Flags
    groups: Integers
    folds: Integers  # repeats × samples

    @property
    def cross_validated(self) -> bool:
        return bool(self.folds.any())

    def area(self, scores: Floats) -> Area:
        """``scores`` is repeats × samples."""
        wins = np.zeros(len(self.cases))
        pairs = np.zeros(len(self.cases))
        for repeat, held_out in each_fold(self.folds):
            cases, controls = held_out & self.cases, held_out & ~self.cases
            wins[cases] += _count_below(scores[repeat, cases], scores[repeat, controls])
            wins[controls] += _count_below(-scores[repeat, controls], -scores[repeat, cases])
            pairs[cases] += controls.sum()
            pairs[controls] += cases.sum()
        total = pairs[self.cases].sum()
        auc = wins[self.cases].sum() / total
        return Area(float(auc), (wins - auc * pairs) / total)

    def variance(self, influence: Floats) -> float:
        """DeLong's variance, over groups if those make it larger.

        DeLong counts a sample as a test of the others' model. In cross-validation it also trains the models that test
        the others, which on noise adds up to as much again. So there it is doubled.
        """
        by_group = np.bincount(self.groups, influence)
        group_count = len(np.unique(self.groups))
        clustered = by_group @ by_group * group_count / max(group_count - 1, 1)
        if self.cross_validated:
            return 2 * float(max(clustered, influence @ influence))
        delong = sum(side.sum() * influence[side].var(ddof=1) for side in (self.cases, ~self.cases))
        return float(delong if group_count == len(self.groups) else max(clustered, delong))

    def interval(self, area: Area) -> Pair:
        """For a frozen model, DeLong's interval as pROC gives it. Otherwise, or where that has no width, Wilson's."""
        variance = self.variance(area.influence)
        if variance == 0:
            return wilson_interval(area.auc, groups_in_smaller_class(self.groups, self.cases))
        if self.cross_validated:
            return wilson_interval(area.auc, area.auc * (1 - area.auc) / variance)
        half_width = Z * variance**0.5
        return max(area.auc - half_width, 0.0), min(area.auc + half_width, 1.0)

    def paired_test(self, first: Area, second: Area) -> tuple[Pair, float]:
        """DeLong's test: the 95% interval of the first AUC less the second, and the two-sided p-value."""
        lead = first.auc - second.auc
        standard_error = self.variance(first.influence - second.influence) ** 0.5
        if standard_error == 0:
            # Both models won, or lost, every pair. Their separate intervals still have a width.
            standard_error = float(np.hypot(np.ptp(self.interval(first)), np.ptp(self.interval(second)))) / (2 * Z)
        interval = max(lead - Z * standard_error, -1.0), min(lead + Z * standard_error, 1.0)
        return interval, float(2 * stats.norm.sf(abs(lead) / standard_error))


def frozen_test_set(cases: Flags, groups: Integers) -> TestSet:
    return TestSet(cases, groups, np.zeros((1, len(cases)), np.intp))


def each_fold(folds: Integers) -> Iterator[tuple[int, Flags]]:
    """The repeat and the held-out samples of every fold."""
    for repeat, fold_of_sample in enumerate(folds):
        for fold in range(fold_of_sample.max() + 1):
            yield repeat, fold_of_sample == fold


def concordance(scores: Floats, cases: Flags) -> tuple[Floats, Floats]:
    """Along the last axis: the case–control pairs that the case wins, with a half for a tie, and all pairs."""
    count = cases.sum(axis=-1)
    rank_sum = (stats.rankdata(scores, axis=-1) * cases).sum(axis=-1)
    return rank_sum - count * (count + 1) / 2, count * (cases.shape[-1] - count)


def single_model_aucs(scores: Floats, tested: TestSet) -> tuple[Floats, float]:
    """Each fold's AUC, and the standard deviation that is left once the noise of its few test samples is taken out."""
    aucs, noise = [], []
    for repeat, held_out in each_fold(tested.folds):
        fold = frozen_test_set(tested.cases[held_out], tested.groups[held_out])
        area = fold.area(scores[repeat, held_out][None])
        aucs.append(area.auc)
        if groups_in_smaller_class(fold.groups, fold.cases) > 1:
            noise.append(fold.variance(area.influence) - _delong_bias(scores[repeat, held_out], area, fold))
    if not noise:
        return np.array(aucs), np.nan
    # The folds of one repeat have separate test samples, so their variance is the models' plus the noise.
    observed = np.reshape(aucs, (len(scores), -1)).var(axis=1, ddof=1).mean()
    return np.array(aucs), float(max(observed - np.mean(noise), 0) ** 0.5)


def _delong_bias(scores: Floats, area: Area, tested: TestSet) -> float:
    """DeLong's variance counts the case × control interaction twice. That matters only in a few samples."""
    cases, controls = tested.cases, ~tested.cases
    ordered = np.sort(scores[controls])
    ties = ordered.searchsorted(scores[cases], "right") - ordered.searchsorted(scores[cases], "left")
    total = area.auc * (1 - area.auc) - ties.mean() / len(ordered) / 4
    main_effects = sum(np.var(area.influence[side] * side.sum()) for side in (cases, controls))
    case_groups, control_groups = (len(np.unique(tested.groups[side])) for side in (cases, controls))
    return float(total - main_effects) / ((case_groups - 1) * (control_groups - 1))


def _count_below(scores: Floats, others: Floats) -> Floats:
    """How many of ``others`` lie below each score, with a half for a tie."""
    ordered = np.sort(others)
    return (ordered.searchsorted(scores, "left") + ordered.searchsorted(scores, "right")) / 2
