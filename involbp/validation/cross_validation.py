"""Running the folds of a validation. In each, everything is learned again from its training samples."""

from dataclasses import dataclass, replace

import numpy as np
from joblib import Parallel, delayed
from scipy.special import expit
from threadpoolctl import threadpool_limits

from involbp.decisions import ThresholdRule, left_out_scores, platt_scaling
from involbp.head import Head, diagonal_lda, fitted_head
from involbp.hyperparameters import Hyperparameters
from involbp.inputs import Abundances
from involbp.order import canonical_order
from involbp.texture import code_histograms
from involbp.validation.auc import TestSet, concordance, each_fold
from involbp.validation.baseline import baseline_scores
from involbp.validation.external import ExternalCohort
from omicport_core.labelled import Flags, Floats, Integers
from omicport_core.threads import Progress


@dataclass(frozen=True)
class Design:
    """What every fold shares."""

    abundances: Abundances
    tested: TestSet
    hp: Hyperparameters
    rule: ThresholdRule
    permuted: Flags  # permutations × samples
    drops: Integers  # how many features each smaller panel lacks
    logs: Floats | None  # the baseline's input, if it is wanted
    external: ExternalCohort | None


@dataclass(frozen=True)
class OutOfFold:
    """What the folds gave for their held-out samples. Unless noted, as repeats × samples."""

    scores: Floats  # panels × repeats × samples: the whole panel, and then each smaller one
    thresholds: Floats
    probabilities: Floats
    baseline_scores: Floats
    permuted_aucs: Floats  # one for each permutation
    external_aucs: Floats  # one for each fold's model


@dataclass(frozen=True)
class _Fold:
    scores: Floats  # panels × held-out samples
    threshold: float
    probabilities: Floats
    baseline_scores: Floats | float
    permuted_wins: Floats
    permuted_pairs: Floats
    external_auc: float


def cross_validate(
    design: Design, rng: np.random.Generator, n_jobs: int | None, progress: Progress | None
) -> OutOfFold:
    shape = design.tested.folds.shape
    scores = np.empty((1 + len(design.drops), *shape))
    thresholds, probabilities, baseline = np.empty((3, *shape))
    wins, pairs = np.zeros((2, len(design.permuted)))
    external_aucs = []

    splits = list(each_fold(design.tested.folds))
    jobs = [delayed(_run_fold)(design, held_out, rng.spawn(1)[0]) for _, held_out in splits]
    with threadpool_limits(1, "blas"):
        folds = Parallel(n_jobs, prefer="threads", return_as="generator")(jobs)
        for (repeat, held_out), fold in zip(splits, folds, strict=True):
            scores[:, repeat, held_out] = fold.scores
            thresholds[repeat, held_out] = fold.threshold
            probabilities[repeat, held_out] = fold.probabilities
            baseline[repeat, held_out] = fold.baseline_scores
            wins += fold.permuted_wins
            pairs += fold.permuted_pairs
            external_aucs.append(fold.external_auc)
            if progress:
                progress(len(external_aucs), len(splits))
    permuted_aucs = np.divide(wins, pairs, out=np.full(len(pairs), 0.5), where=pairs > 0)
    return OutOfFold(scores, thresholds, probabilities, baseline, permuted_aucs, np.array(external_aucs))


def _run_fold(design: Design, held_out: Flags, rng: np.random.Generator) -> _Fold:
    training = ~held_out
    cases = design.tested.cases[training]
    order = canonical_order(design.abundances.values[training])
    histograms = code_histograms(design.abundances, order, design.hp.neighbors)
    head = fitted_head(histograms[training], cases, design.hp.eps)
    scores = head.score([histograms[held_out], *_smaller_panels(design, order, held_out, rng)])

    inner_scores = left_out_scores(head, histograms[training], cases, design.tested.groups[training])
    intercept, slope = platt_scaling(inner_scores, cases)
    wins, pairs = _under_permutation(head, histograms, design.permuted, held_out)
    logs = design.logs
    return _Fold(
        scores=scores,
        threshold=design.rule.threshold(inner_scores, cases),
        probabilities=expit(intercept + slope * scores[0]),
        baseline_scores=np.nan if logs is None else baseline_scores(logs[training], cases, logs[held_out]),
        permuted_wins=wins,
        permuted_pairs=pairs,
        external_auc=design.external.auc(order, head, design.hp) if design.external else np.nan,
    )


def _smaller_panels(design: Design, order: Integers, held_out: Flags, rng: np.random.Generator) -> list[Floats]:
    """The held-out samples' histograms, with more and more features dropped at random."""
    test = replace(design.abundances, values=design.abundances.values[held_out])
    turn_to_drop = rng.permutation(len(order))
    orders = [order[turn_to_drop >= drop] for drop in design.drops]
    return [code_histograms(test, kept, design.hp.neighbors, others_checked=True) for kept in orders]


def _under_permutation(head: Head, histograms: Floats, permuted: Flags, held_out: Flags) -> tuple[Floats, Floats]:
    """Pairs won, and all pairs. Only the direction depends on the labels, and for histograms it is diagonal LDA's."""
    standardised = head.standardised(histograms)
    with np.errstate(invalid="ignore"):  # a permutation may leave one class in training: then all scores tie
        directions, _ = diagonal_lda(standardised[~held_out], permuted[:, ~held_out])
    # Each distinct histogram is scored once, so that equal ones tie exactly.
    distinct, of_sample = np.unique(standardised[held_out], axis=0, return_inverse=True)
    scores = np.nan_to_num(directions) @ distinct.T
    return concordance(scores[:, of_sample.ravel()], permuted[:, held_out])
