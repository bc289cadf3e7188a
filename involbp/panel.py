"""Fitting and scoring for callers that are not bound to R: the model remembers its training, and checks its input."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from involbp.decisions import ThresholdRule, checked_threshold, left_out_scores, platt_scaling
from involbp.head import Head, fitted_head
from involbp.hyperparameters import Hyperparameters, checked_hp
from involbp.inputs import Abundances, as_abundances, checked_categories, checked_labels
from involbp.matching import matched_panel
from involbp.method import order_and_histograms
from involbp.model import InvOLBPModel, new_model, require_model
from involbp.quality import (
    Plate,
    measure_plate,
    refuse_reversed_plate,
    refuse_shifted_plate,
    refuse_unusual_plate,
    sample_flags,
    usual_range,
    zero_shift_warning,
)
from involbp.texture import check_values, code_histograms
from involbp.training import CLASSES, Training, UsualRange, checked_classes
from involbp.validation.splits import DEFAULT_FOLDS, identical_sets, joined
from omicport_core.errors import InputError, OmicportWarning, listed, term
from omicport_core.labelled import Flags, Floats, Integers
from omicport_core.parameters import flag


def fit_panel(
    X: Any,
    y: Any,
    *,
    hp: Mapping[str, Any] | Hyperparameters | None = None,
    threshold: float | str = 0,
    groups: Any = None,
    annotations: Any = None,
    classes: Sequence[str] = CLASSES,
    scale: str | None = None,
    feature_names: Iterable[object] | None = None,
) -> InvOLBPModel:
    """Fit the model that :func:`fit_inv_olbp` fits, and have it remember its training set.

    Parameters
    ----------
    X : DataFrame or array, samples × features
        Finite, non-negative, linear abundances.
    y : 0/1 or boolean labels, one per sample
        1 is a case. A Series with ids is paired with the samples by id.
    hp : dict, optional
        See :class:`Hyperparameters`.
    threshold : float or str, default 0
        A number, ``"youden"``, or a target such as ``"sensitivity=0.9"`` or ``"specificity=0.95"``.
    groups : one label per sample, optional
        Each sample's patient. A patient's samples are left out together when the threshold is chosen.
    annotations : DataFrame, a row per sample, optional
        All else that is known of the samples. Patients and batches are found in it as by :func:`validate`.
    classes : two str, default ("control", "case")
        The names of the controls and the cases.
    scale : {"log2", "log10", "ct"}, optional
        What the file behind ``X`` held, if not linear, for ``omicport score`` to expect. ``X`` is not converted.
    feature_names : list of str, optional
        The names of an array's columns.

    Returns
    -------
    InvOLBPModel
        With R's fields, and with ``training`` filled in.

    Raises
    ------
    InputError
        For what :func:`fit_inv_olbp` refuses, and if the model would score every sample 0.

    See Also
    --------
    score_panel : Score, call and check new samples.
    validate : Estimate how well the model does.

    Notes
    -----
    The threshold and the probability are learned from leave-one-out scores: each sample, or group, is scored by a
    head fitted to the others. The probability is Platt's logistic fit to those scores.

    References
    ----------
    Platt J (1999). Probabilistic outputs for support vector machines and comparisons to regularized likelihood
    methods. Advances in Large Margin Classifiers, 61–74.

    Examples
    --------
    >>> X = pd.DataFrame(np.random.default_rng(0).gamma(20, 5, (60, 30)) * 1.5 ** np.arange(30)).add_prefix("miR-")
    >>> X.iloc[30:, ::3] *= 2
    >>> model = fit_panel(X, np.repeat([0, 1], 30), threshold="youden", classes=("healthy", "cancer"))
    >>> model.training.classes, model.training.threshold_rule
    (('healthy', 'cancer'), 'youden')
    """
    abundances = as_abundances(X, "X", feature_names)
    cases = checked_labels(y, "y", abundances.samples, len(abundances.values), "X")
    hp = checked_hp(hp)
    rule = checked_threshold(threshold)
    classes = checked_classes(classes)

    together = identical_sets(abundances.values)
    if groups is not None:
        together = joined(together, checked_categories(groups, "groups", abundances))
    if annotations is not None:
        together = _with_related_samples(together, annotations, abundances, cases, classes)
    model, _ = locked_model(abundances, cases, together, hp, rule, classes, scale)
    return model


def _with_related_samples(
    groups: Integers, annotations: Any, abundances: Abundances, cases: Flags, classes: Sequence[str]
) -> Integers:
    from involbp.validation.grouping import checked_annotations, find_grouping

    check_values(abundances)
    table = checked_annotations(annotations, "annotations", abundances)
    grouping = find_grouping(abundances.values, cases, groups, table, DEFAULT_FOLDS, classes)
    if grouping.confounded:
        message = f"class and {listed(grouping.confounded)} cannot be told apart, so the model may have learned that."
        warnings.warn(message, OmicportWarning, stacklevel=3)
    return grouping.groups


def locked_model(
    abundances: Abundances,
    cases: Flags,
    groups: Integers,
    hp: Hyperparameters,
    rule: ThresholdRule,
    classes: Any,
    scale: str | None = None,
) -> tuple[InvOLBPModel, Floats]:
    """A model that remembers its training, and the histograms that it was trained on."""
    order, histograms = order_and_histograms(abundances, hp)
    head = fitted_head(histograms, cases, hp.eps)
    _require_active_bin(head)
    scores = left_out_scores(head, histograms, cases, groups)
    training = Training(
        classes=classes,
        scale=scale or "linear",
        threshold=rule.threshold(scores, cases),
        threshold_rule=str(rule),
        log_odds=platt_scaling(scores, cases),
        usual_range=usual_range(abundances.values, order, cases),
    )
    return new_model(abundances.features, order, head, hp, training), histograms


def score_panel(
    model: InvOLBPModel, X: Any, *, partial_panel: bool = False, accept_unusual: bool = False
) -> pd.DataFrame:
    """Score samples as :func:`score_inv_olbp` does, call them, and flag those whose score cannot be trusted.

    Parameters
    ----------
    model : InvOLBPModel
        One from :func:`fit_panel` or :func:`validate` has a usual range to check against. R's models have none, so
        fewer faults show, and their threshold is 0.
    X : DataFrame, samples × features
        Names may differ from the model's by letter case or by R's ``make.names``. Other columns are ignored.
    partial_panel : bool, default False
        Score a panel that lacks some features, as R does, with a warning.
    accept_unusual : bool, default False
        Score and flag a plate whose features come in another order than in training, instead of refusing it.

    Returns
    -------
    DataFrame by sample
        ``score``; ``flag``, which is empty for a sound sample; and ``call``, the name of a class.

    Raises
    ------
    InputError
        If features are missing, most samples are outside the usual range of agreement with the frozen order, the
        plate runs against that order as raw Ct values do, or the model scores every sample 0.

    See Also
    --------
    fit_panel : Fit a model that remembers its training.
    score_inv_olbp : R's function, with no checks.

    Notes
    -----
    The flags are "all values equal", "against the order", "more zeros than in training", "fewer zeros than in
    training", "order unlike training" and "far from training". A score and a call depend on their own sample alone.
    A flag may depend on the plate: if its zeros have shifted as a whole, every sample is flagged.

    References
    ----------
    Ojala T, Pietikäinen M, Mäenpää T (2002). Multiresolution gray-scale and rotation invariant texture classification
    with local binary patterns. IEEE Transactions on Pattern Analysis and Machine Intelligence 24(7), 971–987.

    Examples
    --------
    >>> X = pd.DataFrame(np.random.default_rng(0).gamma(20, 5, (60, 30)) * 1.5 ** np.arange(30)).add_prefix("miR-")
    >>> X.iloc[30:, ::3] *= 2
    >>> model = fit_panel(X, np.repeat([0, 1], 30), classes=("healthy", "cancer"))
    >>> score_panel(model, X.iloc[[0, 59]])["call"].tolist()
    ['healthy', 'cancer']
    """
    require_model(model)
    _require_active_bin(model.head)
    abundances, columns = matched_panel(X, term("X"), model.order_perm, model.hp.floor, partial_panel)
    return flagged_scores(model, abundances, columns, accept_unusual)


def flagged_scores(
    model: InvOLBPModel, abundances: Abundances, columns: Integers, accept_unusual: bool
) -> pd.DataFrame:
    training = model.training
    histograms = code_histograms(abundances, columns[columns >= 0], model.hp.neighbors)
    plate = checked_plate(abundances, columns, training.usual_range if training else None, accept_unusual)
    scores = model.head.score(histograms)
    control, case = model.classes
    table = {
        "score": scores,
        "flag": sample_flags(plate, model.head, histograms),
        "call": np.where(scores > model.threshold, case, control),
    }
    return pd.DataFrame(table, index=abundances.samples)


def checked_plate(abundances: Abundances, columns: Integers, usual: UsualRange | None, accept_unusual: bool) -> Plate:
    """Refuse, or warn of, a plate that as a whole is unlike the training set."""
    plate = measure_plate(abundances, columns, usual)
    refuse_reversed_plate(plate)
    warning = zero_shift_warning(plate)
    if warning:
        warnings.warn(warning, OmicportWarning, stacklevel=4)
    if not flag(accept_unusual, "accept_unusual"):
        refuse_shifted_plate(abundances, columns)
        refuse_unusual_plate(plate)
    return plate


def _require_active_bin(head: Head) -> None:
    if not head.active.any():
        raise InputError(
            "the model has no active bin, so it would score every sample 0. Every training sample has its features in "
            "the same order, or at least the same histogram, and inv-olbp sees nothing else. It needs features that "
            "change places between samples: add features of similar abundance, or use another method."
        )
