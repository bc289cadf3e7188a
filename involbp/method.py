"""R's two functions."""

import warnings
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from involbp.head import fitted_head
from involbp.hyperparameters import Hyperparameters, checked_hp
from involbp.inputs import Abundances, as_abundances, check_meta, checked_labels
from involbp.model import InvOLBPModel, new_model, require_model
from involbp.order import canonical_order
from involbp.texture import check_values, code_histograms
from omicport_core.errors import InputError, OmicportWarning, counted, listed, term
from omicport_core.labelled import Floats, Integers
from omicport_core.names import match_names


def fit_inv_olbp(
    X_train: Any,
    y_train: Any,
    meta_train: Any = None,
    hp: Mapping[str, Any] | Hyperparameters | None = None,
    *,
    feature_names: Iterable[object] | None = None,
) -> InvOLBPModel:
    """Learn a classifier that can score one sample at a time, from the order of its abundances alone.

    The features are put on a circle by their training means. In each sample, every feature gets a code that says
    which of its neighbours it equals or exceeds. A linear head is fitted to the histograms of those codes.

    Parameters
    ----------
    X_train : DataFrame or array, samples × features
        Finite, non-negative abundances, with unique feature names.
    y_train : 0/1 or boolean labels
        1 is a case. A Series with ids is paired with the samples by id.
    meta_train : table, optional
        Not used. As in R, it must have a row per sample.
    hp : dict, optional
        Any of ``neighbors``, ``min_features`` and ``eps``: see :class:`Hyperparameters`.
    feature_names : list of str, optional
        The names of an array's columns.

    Returns
    -------
    InvOLBPModel
        With R's six fields, and nothing else.

    Raises
    ------
    InputError
        If a value is negative or not finite, a name is empty or repeated, a class is absent, or there are too few
        features.

    See Also
    --------
    score_inv_olbp : Score new samples as R does.
    fit_panel : The same fit, with class names, a threshold and the range that sound samples fall in.
    validate : Estimate how well the model does.

    Notes
    -----
    The code at position ``j`` is ``sum(2**k * (x[j] >= x[j + offsets[k]]))``, with positions wrapping round. A
    histogram holds the share of positions that have each code. :func:`fit_head` describes the head.

    References
    ----------
    Ojala T, Pietikäinen M, Mäenpää T (2002). Multiresolution gray-scale and rotation invariant texture classification
    with local binary patterns. IEEE Transactions on Pattern Analysis and Machine Intelligence 24(7), 971–987.

    Examples
    --------
    >>> X = pd.DataFrame(np.random.default_rng(1).gamma(20, 5, (60, 30))).add_prefix("miR-")
    >>> y = np.repeat([0, 1], 30)
    >>> X.iloc[30:, 10:16] += 150
    >>> model = fit_inv_olbp(X, y, hp={"neighbors": 2})
    >>> model.neighbor_offsets, model.n_codes, model.head.type
    ((-1, 1), 4, 'diag_lda')
    """
    abundances = as_abundances(X_train, "X_train", feature_names)
    cases = checked_labels(y_train, "y_train", abundances.samples, len(abundances.values), "X_train")
    check_meta(meta_train, "meta_train", abundances)
    hp = checked_hp(hp)

    order, histograms = order_and_histograms(abundances, hp)
    head = fitted_head(histograms, cases, hp.eps)
    return new_model(abundances.features, order, head, hp)


def order_and_histograms(abundances: Abundances, hp: Hyperparameters) -> tuple[Integers, Floats]:
    """The stages that need no labels."""
    count = len(abundances.features)
    if count < hp.floor:
        raise InputError(
            f"{term(abundances.name)} has {counted(count, 'feature')} (columns), but a fit needs at least {hp.floor}: "
            f"{term('min_features')} is {hp.min_features}, and there must be more than {term('neighbors')}, which is "
            f"{hp.neighbors}. Add features, or lower those settings."
        )
    order = canonical_order(abundances.values)
    return order, code_histograms(abundances, order, hp.neighbors)


def score_inv_olbp(
    model: InvOLBPModel, X: Any, meta: Any = None, *, feature_names: Iterable[object] | None = None
) -> pd.Series | Floats:
    """Score each sample on its own. Larger is more case-like, and the threshold is 0. It is not a probability.

    Features are found by their exact names, and other columns are ignored. If some are missing, the circle closes
    over the gaps, as in R, and a warning says so. With fewer than ``hp.min_features``, or no more than
    ``hp.neighbors``, every score is 0.

    Parameters
    ----------
    model : InvOLBPModel
        From a fit, or from a file.
    X : DataFrame or array, samples × features
        A Series or a vector is one sample.
    meta : table, optional
        Not used. As in R, it must have a row per sample.
    feature_names : list of str, optional
        The names of an array's columns.

    Returns
    -------
    Series or array, one score per sample
        A Series for a DataFrame or a Series, and otherwise an array.

    Raises
    ------
    InputError
        If a value is negative or not finite, or a name is empty or repeated.

    See Also
    --------
    score_panel : The same scores, with calls, flags and checks of the plate.

    Notes
    -----
    For a sample with the histogram ``h``, the score is ``intercept + sum(coef * (h - center) / scale)`` over the active
    bins. No increasing transform of the sample changes it.

    References
    ----------
    Ojala T, Pietikäinen M, Mäenpää T (2002). Multiresolution gray-scale and rotation invariant texture classification
    with local binary patterns. IEEE Transactions on Pattern Analysis and Machine Intelligence 24(7), 971–987.

    Examples
    --------
    >>> X = pd.DataFrame([[5, 4, 3, 2, 1], [9, 1, 8, 2, 3]], index=["control", "case"], columns=list("abcde"))
    >>> model = fit_inv_olbp(X, [0, 1])
    >>> (score_inv_olbp(model, X * 1000) > 0).to_dict()
    {'control': False, 'case': True}
    """
    require_model(model)
    abundances = as_abundances(X, "X", feature_names)
    check_meta(meta, "meta", abundances)
    columns = model.columns_in(abundances.features)
    order = columns[columns >= 0]
    if len(order) >= model.hp.floor:
        scores = model.head.score(code_histograms(abundances, order, model.hp.neighbors))
    else:
        check_values(abundances)
        scores = np.zeros(len(abundances.values))
    if len(order) < len(columns):
        warnings.warn(_missing_features_warning(model, abundances.features, columns), OmicportWarning, stacklevel=2)
    if abundances.samples is None:
        return scores
    return pd.Series(scores, abundances.samples, name="score", copy=False)


def _missing_features_warning(model: InvOLBPModel, features: pd.Index, columns: Integers) -> str:
    missing = model.order_perm[columns < 0]
    others = features.delete(columns[columns >= 0])
    message = f"{len(missing):,} of the model's {len(columns):,} features are missing from X: {listed(missing, 3)}. "
    if len(columns) - len(missing) < model.hp.floor:
        message += f"It needs at least {model.hp.floor}, so every score is 0, as in R. "
    else:
        message += "The rest were scored, as in R, but such scores are not comparable with the full panel's. "
    matches = match_names(missing, others)
    respelled = np.flatnonzero(matches >= 0)
    if not len(respelled):
        return message + "Refit on the features that both have."
    theirs, ours = others[matches[respelled[0]]], missing[respelled[0]]
    return message + (
        f"Spelling is the likely cause for {len(respelled):,} of them: X has {theirs!r} for {ours!r}. "
        "Rename those columns."
    )
