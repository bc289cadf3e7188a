"""Whether inv-olbp works on a cohort, in one call."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from involbp.hyperparameters import Hyperparameters, checked_hp
from involbp.inputs import as_abundances, checked_categories, checked_labels
from involbp.method import fitted_model
from involbp.validation.auc import Z, auc_and_influence, cross_validated_variance, wilson_interval
from involbp.validation.baseline import centred_logs
from involbp.validation.cross_validation import Design, cross_validate
from involbp.validation.external import external_performance
from involbp.validation.findings import Performance, Validation
from involbp.validation.splits import deal_folds, identical_sets, joined, permuted_labels
from omicport_core.labelled import Flags, Floats, Integers, as_floats
from omicport_core.memory import require_memory
from omicport_core.parameters import flag, whole_number
from omicport_core.threads import Progress, thread_count

_DROPPED_SHARES = (0.01, 0.05, 0.1, 0.25, 0.5)


def validate(
    X: Any,
    y: Any,
    *,
    groups: Any = None,
    hp: Mapping[str, Any] | Hyperparameters | None = None,
    folds: int = 5,
    repeats: int = 10,
    permutations: int = 200,
    baseline: bool = True,
    external: tuple[Any, Any] | None = None,
    partial_panel: bool = False,
    keep_identical_together: bool = True,
    feature_names: Iterable[object] | None = None,
    random_state: int = 0,
    n_jobs: int | None = 1,
    progress: Progress | None = None,
) -> Validation:
    """Estimate how well inv-olbp classifies new samples, by repeated stratified cross-validation.

    The feature order and the head are learned again in every fold.

    Parameters
    ----------
    X, y, hp, feature_names
        As in :func:`fit_inv_olbp`, but an array needs no names.
    groups : one label per sample, optional
        A patient or batch, which is kept on one side of every split.
    folds, repeats : int
    permutations : int
        How many shuffled labellings the p-value rests on.
    baseline : bool
        Also run a regularised linear model on the same folds.
    external : (X, y), optional
        Another cohort, to be scored by the model fitted on all of ``X``. It may be an array only if ``X`` is one.
    partial_panel : bool
        Accept an external cohort that lacks some features.
    keep_identical_together : bool
        Treat copies of a sample as a group. Otherwise, oversampled data is tested on what it was trained on.
    random_state : int
    n_jobs : int
        Folds run through joblib. The result is the same for any number.
    progress : callable, optional
        Called as ``progress(done, total)`` after each fold.

    Examples
    --------
    >>> X = np.random.default_rng(0).gamma(20, 5, (60, 30)) * 1.5 ** np.arange(30)
    >>> X[30:, ::3] *= 2
    >>> result = validate(X, np.repeat([0, 1], 30))
    >>> result.auc > 0.9, result.p_value < 0.01
    (True, True)
    """
    abundances, hp = as_abundances(X, "X", feature_names, named=False), checked_hp(hp)
    samples, (count, features) = abundances.samples, abundances.values.shape
    cases = checked_labels(y, "y", samples, count, "X")
    folds, repeats = whole_number(folds, "folds", least=2), whole_number(repeats, "repeats", 1, 1000)
    permutations = whole_number(permutations, "permutations", 0, 100_000)
    random_state = whole_number(random_state, "random_state", least=0)
    baseline, partial_panel = flag(baseline, "baseline"), flag(partial_panel, "partial_panel")
    need = (2 + 3 * baseline) * abundances.values.nbytes + 20 * permutations * count
    require_memory(need * thread_count(n_jobs), "The validation", "Use fewer jobs or permutations, or no baseline.")

    by_row = as_floats(np.ascontiguousarray(abundances.values), "X")  # every fold copies rows
    abundances = replace(abundances, values=by_row)
    model, histograms = fitted_model(abundances, cases, hp)
    identical = identical_sets(abundances.values)
    together = copies = identical if flag(keep_identical_together, "keep_identical_together") else np.arange(count)
    if groups is not None:
        together = joined(copies, checked_categories(groups, "groups", abundances))
    for_folds, for_labels, for_panels = np.random.default_rng(random_state).spawn(3)
    fold_of_sample = deal_folds(together, cases, folds, repeats, for_folds)
    permuted = permuted_labels(together, copies, cases, permutations, for_labels)
    other_cohort = None
    if external is not None:  # first, so that a fault in it does not cost the whole run
        other_cohort = external_performance(model, abundances, cases, external, partial_panel, baseline)

    drops = np.unique(np.ceil([1, *np.multiply(_DROPPED_SHARES, features)])).astype(np.intp)
    drops = drops[features - drops >= hp.floor]
    design = Design(abundances, cases, hp, permuted, drops, centred_logs(abundances.values) if baseline else None)
    held_out = cross_validate(design, fold_of_sample, for_panels, n_jobs, progress)

    labels = pd.Series(cases.astype(int), samples, name="label")
    ours, influence = _performance(held_out.scores[0], labels, fold_of_sample, together)
    linear, lead = None, None
    if baseline:
        linear, linear_influence = _performance(held_out.baseline, labels, fold_of_sample, together)
        half_width = Z * cross_validated_variance(linear_influence - influence, together) ** 0.5
        lead = linear.auc - ours.auc - half_width, linear.auc - ours.auc + half_width
    return Validation(
        **vars(ours),
        p_value=float(np.mean(np.append(held_out.permuted_aucs, ours.auc) >= ours.auc)) if permutations else np.nan,
        permuted_aucs=held_out.permuted_aucs,
        baseline=linear,
        baseline_lead=lead,
        external=other_cohort,
        stability=_stability(held_out.scores, drops, cases, fold_of_sample),
        model=model,
        histograms=pd.DataFrame(histograms, samples),
        groups=pd.Series(together, samples, name="group"),
        copies=count - int(identical.max()) - 1,
        folds=folds,
        repeats=repeats,
        random_state=random_state,
    )


def _performance(scores: Floats, labels: pd.Series, folds: Integers, groups: Integers) -> tuple[Performance, Floats]:
    cases = labels.to_numpy(dtype=bool)
    auc, influence = auc_and_influence(scores, cases, folds)
    smaller_class = min(len(np.unique(groups[side])) for side in (cases, ~cases))
    interval = wilson_interval(auc, cross_validated_variance(influence, groups), smaller_class)
    tables = (pd.DataFrame(table.T, labels.index).rename_axis(columns="repeat") for table in (scores, folds))
    return Performance(auc, interval, labels, *tables), influence


def _stability(scores: Floats, drops: Integers, cases: Flags, folds: Integers) -> pd.DataFrame:
    whole = scores[0]
    columns = {
        "auc": [auc_and_influence(panel, cases, folds)[0] for panel in scores],
        "calls_changed": ((scores > 0) != (whole > 0)).mean(axis=(1, 2)),
        "score_shift": np.median(abs(scores - whole), axis=(1, 2)) / (whole.std() or 1),
    }
    return pd.DataFrame(columns, pd.Index([0, *drops], name="dropped"))
