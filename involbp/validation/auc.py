"""The area under the ROC curve, and its intervals.

A case is only ever compared with the controls of its own fold. Each fold has its own feature order and head, so scores
from different folds are not on one scale, and pooling them biases the area.
"""

from collections.abc import Iterator
from statistics import NormalDist

import numpy as np
from scipy.stats import rankdata

from omicport_core.labelled import Flags, Floats, Integers

Z = NormalDist().inv_cdf(0.975)


def concordance(scores: Floats, cases: Flags) -> tuple[Floats, Floats]:
    """Along the last axis: the case–control pairs that the case wins, with a half for a tie, and all pairs."""
    count = cases.sum(axis=-1)
    wins = (rankdata(scores, axis=-1) * cases).sum(axis=-1) - count * (count + 1) / 2
    return wins, count * (cases.shape[-1] - count)


def each_fold(folds: Integers) -> Iterator[tuple[int, Flags]]:
    """The repeat and the held-out samples of every fold."""
    for repeat, fold_of_sample in enumerate(folds):
        for fold in range(fold_of_sample.max() + 1):
            yield repeat, fold_of_sample == fold


def auc_and_influence(scores: Floats, cases: Flags, folds: Integers) -> tuple[float, Floats]:
    """The AUC of repeats × samples, and DeLong's components: how far each sample moves it."""
    wins, pairs = np.zeros(len(cases)), np.zeros(len(cases))
    for repeat, held_out in each_fold(folds):
        for sign, side, other in ((1, held_out & cases, held_out & ~cases), (-1, held_out & ~cases, held_out & cases)):
            own, opponents = sign * scores[repeat, side], np.sort(sign * scores[repeat, other])
            wins[side] += (opponents.searchsorted(own, "left") + opponents.searchsorted(own, "right")) / 2
            pairs[side] += len(opponents)
    total = pairs[cases].sum()
    auc = wins[cases].sum() / total
    return float(auc), (wins - auc * pairs) / total


def delong_interval(auc: float, influence: Floats, cases: Flags) -> tuple[float, float]:
    """The 95% interval for a frozen model, as pROC's ``ci.auc`` gives it."""
    half_width = Z * sum(side.sum() * influence[side].var(ddof=1) for side in (cases, ~cases)) ** 0.5
    return max(float(auc - half_width), 0.0), min(float(auc + half_width), 1.0)


def cross_validated_variance(influence: Floats, groups: Integers) -> float:
    """DeLong's variance over independent groups, doubled.

    DeLong counts a sample as a test of the others' model. In cross-validation it also trains the models that test the
    others, which on noise adds up to as much again.
    """
    by_group = np.bincount(groups, influence)
    return 2 * float(max(by_group @ by_group * len(by_group) / (len(by_group) - 1), influence @ influence))


def wilson_interval(auc: float, variance: float, smaller_class: int) -> tuple[float, float]:
    """A 95% interval that stays within [0, 1], and keeps a width when every pair is won or every score is tied."""
    trials = auc * (1 - auc) / variance if variance > 0 else smaller_class
    pull = Z**2 / trials
    middle = (auc + pull / 2) / (1 + pull)
    half_width = (pull * auc * (1 - auc) + pull**2 / 4) ** 0.5 / (1 + pull)
    return max(min(middle - half_width, auc), 0.0), min(max(middle + half_width, auc), 1.0)
