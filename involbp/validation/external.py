"""A frozen model on a cohort that it has never seen."""

from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from involbp.inputs import Abundances, as_abundances, checked_labels
from involbp.model import InvOLBPModel
from involbp.panel import flagged_scores, matched_panel
from involbp.validation.auc import auc_and_influence, delong_interval
from involbp.validation.baseline import baseline_scores, centred_logs
from involbp.validation.findings import ExternalPerformance, Performance
from involbp.validation.splits import identical_sets
from omicport_core.errors import InputError
from omicport_core.labelled import Flags, Floats
from omicport_core.names import match_names

_NAME = "the external cohort"


def external_performance(
    model: InvOLBPModel, training: Abundances, cases: Flags, external: Any, partial_panel: bool, baseline: bool
) -> ExternalPerformance:
    if not isinstance(external, tuple | list) or len(external) != 2:
        raise InputError("external must be a pair (X, y): a DataFrame of samples × features, and its 0/1 labels.")
    X, y = external
    if not isinstance(X, pd.DataFrame) and training.samples is not None:
        raise InputError("X has feature names, so the external cohort must be a DataFrame with them too.")
    if not isinstance(X, pd.DataFrame):
        X = pd.DataFrame(as_abundances(X, _NAME, training.features).values, columns=training.features, copy=False)
    cohort, order = matched_panel(X, _NAME, model.order_perm, model.hp.floor, partial_panel)
    truth = checked_labels(y, "external[1]", cohort.samples, len(cohort.values), _NAME)
    if min(truth.sum(), (~truth).sum()) < 2:
        raise InputError("An interval needs at least 2 cases and 2 controls in the external cohort. Add samples.")
    labels = pd.Series(truth.astype(int), cohort.samples, name="label")
    scored = flagged_scores(model, cohort, order)

    columns = match_names(training.features, cohort.features)
    shared, test = training.values[:, columns >= 0], cohort.values[:, columns[columns >= 0]]
    identical = identical_sets(chain(shared, test))
    in_training = int(np.isin(identical[len(shared) :], identical[: len(shared)]).sum())
    linear = None
    if baseline:
        linear = _frozen_performance(baseline_scores(centred_logs(shared), cases, centred_logs(test)), labels)
    ours = _frozen_performance(scored["score"].to_numpy(), labels)
    return ExternalPerformance(**vars(ours), flags=scored["flag"], baseline=linear, in_training=in_training)


def _frozen_performance(scores: Floats, labels: pd.Series) -> Performance:
    cases, one_fold = labels.to_numpy(dtype=bool), np.zeros((1, len(labels)), np.intp)
    auc, influence = auc_and_influence(scores[None], cases, one_fold)
    tables = (pd.DataFrame(table, labels.index) for table in (scores, one_fold.T))
    return Performance(auc, delong_interval(auc, influence, cases), labels, *tables)
