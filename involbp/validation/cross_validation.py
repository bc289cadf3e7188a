"""Running the folds of a validation. In each, everything is learned again from its training samples."""

from dataclasses import dataclass, replace

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from involbp.head import Head, diagonal_lda, fitted_head
from involbp.hyperparameters import Hyperparameters
from involbp.inputs import Abundances
from involbp.order import canonical_order
from involbp.texture import code_histograms
from involbp.validation.auc import concordance, each_fold
from involbp.validation.baseline import baseline_scores
from omicport_core.labelled import Flags, Floats, Integers
from omicport_core.threads import Progress


@dataclass(frozen=True)
class Design:
    """What every fold shares."""

    abundances: Abundances
    cases: Flags
    hp: Hyperparameters
    permuted: Flags  # permutations × samples
    drops: Integers  # how many features each smaller panel lacks
    logs: Floats | None  # the baseline's input, if it is wanted


@dataclass(frozen=True)
class OutOfFold:
    scores: Floats  # panels × repeats × samples: the whole panel, and then each smaller one
    baseline: Floats  # repeats × samples
    permuted_aucs: Floats


def cross_validate(
    design: Design,
    folds: Integers,
    rng: np.random.Generator,
    n_jobs: int | None,
    progress: Progress | None,
) -> OutOfFold:
    """``folds`` has each sample's fold, as repeats × samples."""
    splits = list(each_fold(folds))
    jobs = [delayed(_fold)(design, held_out, rng.spawn(1)[0]) for _, held_out in splits]
    scores, baseline = np.empty((1 + len(design.drops), *folds.shape)), np.empty(folds.shape)
    tally = np.zeros((2, len(design.permuted)))
    with threadpool_limits(1, "blas"):
        results = Parallel(n_jobs, prefer="threads", return_as="generator")(jobs)
        for done, ((repeat, held_out), result) in enumerate(zip(splits, results, strict=True), start=1):
            scores[:, repeat, held_out], baseline[repeat, held_out], permuted = result
            tally += permuted
            if progress:
                progress(done, len(splits))
    wins, pairs = tally
    return OutOfFold(scores, baseline, np.divide(wins, pairs, out=np.full(len(pairs), 0.5), where=pairs > 0))


def _fold(design: Design, held_out: Flags, rng: np.random.Generator) -> tuple[Floats, Floats | float, Floats]:
    abundances, hp, logs, training = design.abundances, design.hp, design.logs, ~held_out
    order = canonical_order(abundances.values[training])
    histograms = code_histograms(abundances, order, hp.neighbors)
    head = fitted_head(histograms[training], design.cases[training], hp.eps)

    test, turns = replace(abundances, values=abundances.values[held_out]), rng.permutation(len(order))
    smaller = [code_histograms(test, order[turns >= drop], hp.neighbors, others_checked=True) for drop in design.drops]
    return (
        head.score([histograms[held_out], *smaller]),
        np.nan if logs is None else baseline_scores(logs[training], design.cases[training], logs[held_out]),
        _under_permutation(head, histograms, design.permuted, held_out),
    )


def _under_permutation(head: Head, histograms: Floats, permuted: Flags, held_out: Flags) -> Floats:
    """Pairs won, and all pairs. Only the direction depends on the labels, and for histograms it is diagonal LDA's."""
    standardised = ((histograms - head.center) / head.scale)[:, head.active]
    with np.errstate(invalid="ignore"):  # a permutation may leave one class in training: then all scores tie
        directions = np.nan_to_num(diagonal_lda(standardised[~held_out], permuted[:, ~held_out])[0])
    # Each distinct histogram is scored once, so that equal ones tie exactly.
    distinct, of_sample = np.unique(standardised[held_out], axis=0, return_inverse=True)
    return np.array(concordance((directions @ distinct.T)[:, of_sample.ravel()], permuted[:, held_out]))
