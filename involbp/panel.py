"""Scoring for callers that are not bound to R: it finds respelled names, and refuses what R would score wrongly."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from involbp.head import Head
from involbp.inputs import Abundances, as_abundances, checked_names
from involbp.model import InvOLBPModel, require_model
from involbp.texture import code_histograms
from omicport_core.errors import InputError, OmicportWarning, counted, listed, term
from omicport_core.labelled import Flags, Floats, Integers
from omicport_core.names import match_names

_FAR = 4.0  # times the training histograms' root-mean-square distance from their center
_REVERSED = -0.3  # a rank correlation with the frozen order; sound samples have about +0.6 or more
_CHANCE = 3.0  # standard errors, which a small panel can reach by luck
_PROBES = 100  # positions enough to estimate that correlation


def score_panel(model: InvOLBPModel, X: Any, *, partial_panel: bool = False) -> pd.DataFrame:
    """Score samples as :func:`score_inv_olbp` does, with safeguards that R lacks.

    Names may differ from the model's by letter case or by R's ``make.names``. A panel that lacks features is refused
    unless ``partial_panel`` is set, and one below the model's floor always. So is a plate that runs against the frozen
    order, as raw Ct values do.

    Parameters
    ----------
    model : InvOLBPModel
    X : DataFrame, samples × features
    partial_panel : bool
        Score a panel that lacks some features, as R does, with a warning.

    Returns
    -------
    DataFrame by sample
        ``score``, and ``flag``: empty for a sound sample, or else "all values equal", "against the order" or
        "far from training".
    """
    require_model(model)
    return flagged_scores(model, *matched_panel(X, term("X"), model.order_perm, model.hp.floor, partial_panel))


def flagged_scores(model: InvOLBPModel, abundances: Abundances, order: Integers) -> pd.DataFrame:
    histograms = code_histograms(abundances, order, model.hp.neighbors)
    # On a circle, every feature is at least as high as its neighbours only if all are equal.
    all_equal = histograms[:, -1] == 1
    agreement, probes = _agreement(abundances.values, order)
    if not all_equal.all():
        typical = np.median(agreement[~all_equal])
        if _is_reversed(typical, probes, int(np.sum(~all_equal))):
            raise InputError(
                f"{abundances.name} runs against the model's feature order: its most abundant features have the lowest "
                f"values (median rank correlation {typical:+.2f}). Raw qPCR Ct values do that; if so, use "
                f"{term('2 ** -Ct')}. If the model was fitted on raw Ct values, refit it in that way."
            )
    flags = {
        "all values equal": all_equal,
        "against the order": _is_reversed(agreement, probes, 1),
        "far from training": _is_far(model.head, histograms),
    }
    flag = np.select(list(flags.values()), list(flags), "")
    return pd.DataFrame({"score": model.head.score(histograms), "flag": flag}, index=abundances.samples)


def matched_panel(
    X: Any, name: str, order_perm: pd.Index, floor: int, partial_panel: bool
) -> tuple[Abundances, Integers]:
    """The abundances, and their columns in the order of ``order_perm``. A table's other columns may hold anything."""
    if not isinstance(X, pd.DataFrame):
        abundances = as_abundances(X, name)
        return abundances, _matched_columns(order_perm, floor, abundances.features, name, partial_panel)
    columns = _matched_columns(order_perm, floor, checked_names(X.columns, name), name, partial_panel)
    if len(columns) < X.shape[1]:
        kept = np.sort(columns)
        X, columns = X.iloc[:, kept], np.searchsorted(kept, columns)
    return as_abundances(X, name), columns


def _matched_columns(order_perm: pd.Index, floor: int, features: pd.Index, name: str, partial_panel: bool) -> Integers:
    columns = match_names(order_perm, features)
    if not len(missing := order_perm[columns < 0]):
        return columns
    found = len(columns) - len(missing)
    fault = f"{name} lacks {len(missing):,} of the model's {len(columns):,} features: {listed(missing, 10)}."
    if found < floor:
        raise InputError(
            f"{fault} That leaves {counted(found, 'feature')}, and no score can be made from fewer than {floor}. "
            "Check that it is the model's panel, with a sample in each row."
        )
    if not partial_panel:
        raise InputError(
            f"{fault} Dropping features changes scores and calls, so refit on the shared ones, with "
            f"{term('fit_inv_olbp(X[shared], y)')}. To score it anyway, as R does, use {term('partial_panel=True')}."
        )
    warnings.warn(f"{fault} Its scores are not comparable with the full panel's.", OmicportWarning, stacklevel=4)
    return columns[columns >= 0]


def _agreement(values: Floats, order: Integers) -> tuple[Floats, int]:
    """Each sample's rank correlation with the frozen order, and the number of evenly spaced positions behind it."""
    probes = order[:: -(-len(order) // _PROBES)]
    expected = (len(probes) - 1) / 2 - np.arange(len(probes))
    ranks = pd.DataFrame(values[:, probes]).rank(axis=1).to_numpy() - (len(probes) + 1) / 2
    lengths = np.linalg.norm(ranks, axis=1) * np.linalg.norm(expected)
    return ranks @ expected / np.where(lengths > 0, lengths, 1), len(probes)


def _is_reversed(agreement: Any, probes: int, samples: int) -> Any:
    return agreement < min(_REVERSED, -_CHANCE / np.sqrt((probes - 1) * samples))


def _is_far(head: Head, histograms: Floats) -> Flags:
    # Pooled over the bins, because a rare code's own standard deviation says little.
    return np.linalg.norm(histograms - head.center, axis=1) > _FAR * np.linalg.norm(head.scale)
