"""Checking an external cohort, and leaving out of it whatever trained the model."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from involbp.head import Head
from involbp.hyperparameters import Hyperparameters
from involbp.inputs import Abundances, as_abundances, checked_labels
from involbp.matching import matched_panel
from involbp.texture import check_values, code_histograms
from involbp.validation.auc import TestSet, frozen_test_set
from involbp.validation.grouping import checked_annotations, levels_of
from involbp.validation.overlap import copies_of_training, relatives_of_training
from involbp.validation.splits import identical_sets, joined
from omicport_core.errors import InputError, OmicportWarning, listed
from omicport_core.labelled import Flags, Integers, is_labelled

_NAME = "the external cohort"
_TOO_FEW_TO_TELL = 5


class ExternalCohortError(InputError):
    """The fault is in the external cohort, and not in the training set."""


@dataclass(frozen=True)
class ExternalCohort:
    abundances: Abundances
    columns: Integers  # of each training feature, or −1
    tested: TestSet
    left_out: pd.Index

    def auc(self, order: Integers, head: Head, hp: Hyperparameters) -> float:
        columns = self.columns[order]
        histograms = code_histograms(self.abundances, columns[columns >= 0], hp.neighbors)
        return self.tested.area(head.score(histograms)[None]).auc


def external_cohort(
    external: Any, training: Abundances, cases: Flags, group_ids: Sequence[pd.Series], floor: int, partial_panel: bool
) -> ExternalCohort:
    """``group_ids`` are the columns that the training set is grouped by. The external annotations may have them too."""
    if not isinstance(external, tuple | list) or len(external) not in (2, 3):
        raise InputError(
            "external must be a pair (X, y): a DataFrame of samples × features, and its 0/1 labels. "
            "Its annotations may follow as a third item."
        )
    X, y, annotations = (*external, None)[:3]
    if not isinstance(X, pd.DataFrame):
        if training.samples is not None:
            raise InputError("X has feature names, so the external cohort must be a DataFrame with them too.")
        X = pd.DataFrame(as_abundances(X, _NAME, training.features).values, columns=training.features, copy=False)
    cohort, columns = matched_panel(X, _NAME, training.features, floor, partial_panel)
    check_values(cohort)
    truth = checked_labels(y, "external[1]", cohort.samples, len(X), _NAME)
    annotations = checked_annotations(annotations, "external[2]", cohort)

    ids = [(column, annotations[column.name]) for column in group_ids if column.name in annotations]
    groups = identical_sets(cohort.values)
    for _, external_ids in ids:
        groups = joined(groups, levels_of(external_ids))
    with threadpool_limits(1):  # scikit-learn would search for neighbours on every core
        seen = _seen_in_training(training, cases, cohort, columns, ids)

    kept = ~seen
    overlap = f"{seen.sum():,} of the {len(X):,} samples of {_NAME} trained the model, or share a patient or batch "
    overlap += f"with samples that did: {listed(X.index[seen], 3)}."
    if min(truth[kept].sum(), (~truth[kept]).sum()) < 2:
        shortage = "An interval needs at least 2 cases and 2 controls in the external cohort. Add new samples."
        raise InputError(f"{overlap} {shortage}" if seen.any() else shortage)
    if seen.any():
        warnings.warn(f"{overlap} They are left out.", OmicportWarning, stacklevel=4)
        cohort = as_abundances(pd.DataFrame(cohort.values[kept], X.index[kept], cohort.features, copy=False), _NAME)
    return ExternalCohort(cohort, columns, frozen_test_set(truth[kept], groups[kept]), X.index[seen])


def _seen_in_training(
    training: Abundances, cases: Flags, cohort: Abundances, columns: Integers, ids: list[tuple[pd.Series, pd.Series]]
) -> Flags:
    found = columns >= 0
    training_values = np.compress(found, training.values, axis=1)
    external_values = np.take(cohort.values, columns[found], axis=1)
    seen = copies_of_training(training_values, external_values)

    if is_labelled(training.samples) and is_labelled(cohort.samples):
        ids = [*ids, (_sample_ids(training), _sample_ids(cohort))]
    relatives, unconfirmed = relatives_of_training(training_values, cases, external_values, ids)
    seen |= relatives
    doubtful = _sample_ids(cohort)[unconfirmed & ~seen] if cohort.samples is not None else ()
    # If the two studies merely number their samples alike, many ids are shared. A few may be real.
    if 0 < len(doubtful) <= _TOO_FEW_TO_TELL:
        warnings.warn(
            f"{_NAME} shares an id, patient or batch with the training set in {listed(doubtful)}, but their values do "
            "not show that they are related. They are counted as external. If they are not, drop them.",
            OmicportWarning,
            stacklevel=5,
        )
    return seen


def _sample_ids(abundances: Abundances) -> pd.Series:
    return pd.Series(abundances.samples).astype(str)
