"""One fold of a validation: everything is learned again from its training samples."""

from dataclasses import dataclass, replace

import numpy as np

from involbp.auc import concordance
from involbp.baseline import baseline_scores
from involbp.head import Head, diagonal_lda, fitted_head
from involbp.hyperparameters import Hyperparameters
from involbp.inputs import Abundances
from involbp.order import canonical_order
from involbp.texture import code_histograms
from omicport_core.labelled import Flags, Floats, Integers


@dataclass(frozen=True)
class Fold:
    """What a fold gives for its held-out samples."""

    scores: Floats  # panels × samples: the whole panel, and then each smaller one
    baseline: Floats | None
    permuted: Floats  # 2 × permutations: pairs won, and all pairs


def run_fold(
    abundances: Abundances,
    logs: Floats | None,
    cases: Flags,
    permuted: Flags,
    held_out: Flags,
    hp: Hyperparameters,
    drops: Integers,
    rng: np.random.Generator,
) -> Fold:
    """``logs`` are the baseline's input, if it is wanted. ``drops`` has how many features each smaller panel lacks."""
    order = canonical_order(abundances.values[~held_out])
    histograms = code_histograms(abundances, order, hp.neighbors)
    head = fitted_head(histograms[~held_out], cases[~held_out], hp.eps)

    test, turns = replace(abundances, values=abundances.values[held_out]), rng.permutation(len(order))
    smaller = [code_histograms(test, order[turns >= drop], hp.neighbors, others_checked=True) for drop in drops]
    return Fold(
        head.score([histograms[held_out], *smaller]),
        None if logs is None else baseline_scores(logs[~held_out], cases[~held_out], logs[held_out]),
        _under_permutation(head, histograms, permuted, held_out),
    )


def _under_permutation(head: Head, histograms: Floats, permuted: Flags, held_out: Flags) -> Floats:
    """Only the direction depends on the labels, and for histograms it is always diagonal LDA's."""
    standardised = ((histograms - head.center) / head.scale)[:, head.active]
    with np.errstate(invalid="ignore"):  # a permutation may leave one class in training: then all scores tie
        directions = np.nan_to_num(diagonal_lda(standardised[~held_out], permuted[:, ~held_out])[0])
    # Each distinct histogram is scored once, so that equal ones tie exactly.
    distinct, of_sample = np.unique(standardised[held_out], axis=0, return_inverse=True)
    return np.array(concordance((directions @ distinct.T)[:, of_sample.ravel()], permuted[:, held_out]))
