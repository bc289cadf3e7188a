"""Whether inv-olbp works on a cohort, in one call."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from involbp.decisions import checked_threshold
from involbp.hyperparameters import Hyperparameters, checked_hp
from involbp.inputs import Abundances, as_abundances, checked_categories, checked_labels
from involbp.model import InvOLBPModel
from involbp.panel import flagged_scores, locked_model
from involbp.texture import check_values
from involbp.training import CLASSES, checked_classes
from involbp.validation.auc import TestSet, single_model_aucs
from involbp.validation.baseline import baseline_scores, centred_logs
from involbp.validation.cross_validation import Design, cross_validate
from involbp.validation.drivers import driving_comparisons
from involbp.validation.external import ExternalCohort, ExternalCohortError, external_cohort
from involbp.validation.findings import ExternalPerformance, Validation
from involbp.validation.grouping import checked_annotations, find_grouping
from involbp.validation.performance import Predictions, assess, stability_table
from involbp.validation.splits import DEFAULT_FOLDS, deal_folds, identical_sets, joined, permuted_labels
from omicport_core.errors import InputError, term
from omicport_core.labelled import Flags, Floats, Integers, as_floats
from omicport_core.memory import require_memory
from omicport_core.parameters import flag, real_number, whole_number
from omicport_core.threads import Progress, thread_count

_DROPPED_SHARES = (0.01, 0.05, 0.1, 0.25, 0.5)


def validate(
    X: Any,
    y: Any,
    *,
    groups: Any = None,
    annotations: Any = None,
    hp: Mapping[str, Any] | Hyperparameters | None = None,
    threshold: float | str = 0,
    prevalence: float | None = None,
    folds: int = DEFAULT_FOLDS,
    repeats: int = 10,
    permutations: int = 200,
    baseline: bool = True,
    external: tuple[Any, ...] | None = None,
    partial_panel: bool = False,
    accept_unusual: bool = False,
    keep_identical_together: bool = True,
    classes: Sequence[str] = CLASSES,
    scale: str | None = None,
    feature_names: Iterable[object] | None = None,
    random_state: int = 0,
    n_jobs: int | None = 1,
    progress: Progress | None = None,
) -> Validation:
    """Estimate how well inv-olbp classifies new samples, by repeated stratified cross-validation.

    The feature order, the head, the threshold and the probability are learned again in every fold.

    Parameters
    ----------
    X : DataFrame or array, samples × features
        Finite, non-negative, linear abundances. An array needs no names.
    y : 0/1 or boolean labels, one per sample
        1 is a case. A Series with ids is paired with the samples by id.
    groups : one label per sample, optional
        A patient or batch, which is kept on one side of every split.
    annotations : DataFrame, a row per sample, optional
        All else that is known of the samples. A column whose samples are much more alike than others of their class
        is grouped by, whatever its name. One that cannot be told from the class is refused.
    hp : dict, optional
        See :class:`Hyperparameters`.
    threshold : float or str, default 0
        A number, ``"youden"``, or a target such as ``"sensitivity=0.9"`` or ``"specificity=0.95"``.
    prevalence : float, optional
        The share of cases where the test would be used, for the predictive values and the decision curve. By default,
        each cohort's own.
    folds : int, default 5
        Each class must be in at least this many groups.
    repeats : int, default 10
        How often the folds are dealt anew.
    permutations : int, default 200
        How many shuffled labellings the p-value rests on.
    baseline : bool, default True
        Also run a regularised linear model on the same folds.
    external : (X, y) or (X, y, annotations), optional
        Another cohort, to be scored by the locked model. It may be an array only if ``X`` is one. Samples that trained
        the model are left out, with a warning, and so are those of a training patient, if the annotations name them.
    partial_panel : bool, default False
        Accept an external cohort that lacks some features.
    accept_unusual : bool, default False
        Accept an external cohort whose features come in another order than in training.
    keep_identical_together : bool, default True
        Treat copies of a sample as a group. Otherwise, oversampled data is tested on what it was trained on.
    classes : two str, default ("control", "case")
        The names of the controls and the cases, for the model to remember.
    scale : {"log2", "log10", "ct"}, optional
        What the file behind ``X`` held, if not linear, for the model to remember. ``X`` is not converted.
    feature_names : list of str, optional
        The names of an array's columns.
    random_state : int, default 0
        The same seed gives the same result.
    n_jobs : int, default 1
        Folds run through joblib. The result is the same for any number.
    progress : callable, optional
        Called as ``progress(done, total)`` after each fold.

    Returns
    -------
    Validation
        The figures, their intervals, and the locked ``model``.

    Raises
    ------
    InputError
        For what :func:`fit_panel` refuses, if a class has too few groups for the folds, if an annotation is confounded
        with the class, or if :func:`score_panel` would refuse the external cohort.

    See Also
    --------
    fit_panel : Fit the same model without validating it.
    omicport.reports.save_validation : Write the tables, figures and report.

    Notes
    -----
    The AUC is the share of case–control pairs, formed within a fold, in which the case scores higher. Its interval is
    Wilson's, on twice DeLong's variance. With ``b`` of ``m`` permutations doing as well, ``p = (b + 1) / (m + 1)``.

    References
    ----------
    DeLong ER, DeLong DM, Clarke-Pearson DL (1988). Comparing the areas under two or more correlated receiver operating
    characteristic curves: a nonparametric approach. Biometrics 44(3), 837–845.

    Mercaldo ND, Lau KF, Zhou XH (2007). Confidence intervals for predictive values with an emphasis to case–control
    studies. Statistics in Medicine 26(10), 2170–2183.

    Vickers AJ, Elkin EB (2006). Decision curve analysis: a novel method for evaluating prediction models. Medical
    Decision Making 26(6), 565–574.

    Examples
    --------
    >>> X = np.random.default_rng(0).gamma(20, 5, (60, 30)) * 1.5 ** np.arange(30)
    >>> X[30:, ::3] *= 2
    >>> result = validate(X, np.repeat([0, 1], 30))
    >>> result.auc > 0.9, result.p_value < 0.01
    (True, True)
    """
    hp = checked_hp(hp)
    rule = checked_threshold(threshold)
    prevalence = _checked_prevalence(prevalence)
    classes = checked_classes(classes)
    folds = whole_number(folds, "folds", least=2)
    repeats = whole_number(repeats, "repeats", 1, 1000)
    permutations = whole_number(permutations, "permutations", 0, 100_000)
    random_state = whole_number(random_state, "random_state", least=0)
    baseline = flag(baseline, "baseline")
    partial_panel = flag(partial_panel, "partial_panel")
    abundances = _training_set(X, feature_names, baseline, permutations, n_jobs)
    samples, count = abundances.samples, len(abundances.values)
    cases = checked_labels(y, "y", samples, count, "X")
    annotations = checked_annotations(annotations, "annotations", abundances)

    identical = identical_sets(abundances.values)
    copies = identical if flag(keep_identical_together, "keep_identical_together") else np.arange(count)
    stated = copies if groups is None else joined(copies, checked_categories(groups, "groups", abundances))
    grouping = find_grouping(abundances.values, cases, stated, annotations, folds, classes)
    grouping.require_no_confounding()
    model, histograms = locked_model(abundances, cases, grouping.groups, hp, rule, classes, scale)

    for_folds, for_labels, for_panels = np.random.default_rng(random_state).spawn(3)
    tested = TestSet(cases, grouping.groups, deal_folds(grouping.groups, cases, folds, repeats, for_folds))
    cohort = None
    if external is not None:  # before the folds, so that a fault in it does not cost the whole run
        group_ids = [annotations[name] for name in grouping.columns]
        if isinstance(groups, pd.Series):
            group_ids += [column for _, column in checked_annotations(groups, "groups", abundances).items()]
        with _about_external_cohort():
            cohort = external_cohort(external, abundances, cases, group_ids, hp.floor, partial_panel)
            columns = cohort.columns[model.columns_in(abundances.features)]
            scored = flagged_scores(model, cohort.abundances, columns, accept_unusual)

    design = Design(
        abundances=abundances,
        tested=tested,
        hp=hp,
        rule=rule,
        permuted=permuted_labels(grouping.groups, copies, cases, grouping.strata, permutations, for_labels),
        drops=_features_to_drop(len(abundances.features), hp.floor),
        logs=centred_logs(abundances.values) if baseline else None,
        external=cohort,
    )
    held_out = cross_validate(design, for_panels, n_jobs, progress)
    predictions = Predictions(
        held_out.scores[0],
        held_out.thresholds,
        held_out.probabilities,
        held_out.baseline_scores if baseline else None,
        *single_model_aucs(held_out.scores[0], tested),
    )
    assessment = assess(predictions, tested, samples, cases.mean(), prevalence)

    external_performance = None
    if cohort:
        linear_scores = _external_baseline(abundances, cases, cohort) if baseline else None
        locked = _locked_predictions(model, scored["score"].to_numpy(), linear_scores, held_out.external_aucs)
        on_external = assess(locked, cohort.tested, scored.index, cases.mean(), prevalence)
        external_performance = ExternalPerformance(**vars(on_external), flags=scored["flag"], left_out=cohort.left_out)

    as_good = np.sum(held_out.permuted_aucs >= assessment.auc)
    return Validation(
        **vars(assessment),
        p_value=float(as_good + 1) / (permutations + 1) if permutations else np.nan,
        permuted_aucs=held_out.permuted_aucs,
        external=external_performance,
        stability=stability_table(held_out.scores, held_out.thresholds, design.drops, tested),
        model=model,
        comparisons=driving_comparisons(model, abundances, cases),
        histograms=pd.DataFrame(histograms, samples),
        groups=pd.Series(grouping.groups, samples, name="group"),
        grouped_by=grouping.columns,
        copies=count - int(identical.max()) - 1,
        folds=folds,
        repeats=repeats,
        random_state=random_state,
    )


def _training_set(X: Any, feature_names: Any, baseline: bool, permutations: int, n_jobs: int | None) -> Abundances:
    abundances = as_abundances(X, "X", feature_names, named=False)
    copies_per_job = 5 if baseline else 2
    need = copies_per_job * abundances.values.nbytes + 20 * permutations * len(abundances.values)
    require_memory(need * thread_count(n_jobs), "The validation", "Use fewer jobs or permutations, or no baseline.")
    check_values(abundances)
    by_row = np.ascontiguousarray(abundances.values)  # every fold copies rows
    return replace(abundances, values=as_floats(by_row, "X"))


def _checked_prevalence(prevalence: object) -> float | None:
    if prevalence is None:
        return None
    share = real_number(prevalence, term("prevalence"))
    if not 0 < share < 1:
        raise InputError(f"{term('prevalence')} must be a share between 0 and 1, such as 0.02 for 2%, not {share:g}.")
    return share


def _features_to_drop(features: int, floor: int) -> Integers:
    shares = np.ceil(np.multiply(_DROPPED_SHARES, features))
    drops = np.unique([1, *shares]).astype(np.intp)
    return drops[features - drops >= floor]


@contextmanager
def _about_external_cohort() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise ExternalCohortError(str(error)) from None


def _external_baseline(training: Abundances, cases: Flags, cohort: ExternalCohort) -> Floats:
    """The baseline is fitted on the features that both cohorts have."""
    found = cohort.columns >= 0
    training_logs = centred_logs(training.values[:, found])
    external_logs = centred_logs(cohort.abundances.values[:, cohort.columns[found]])
    return baseline_scores(training_logs, cases, external_logs)


def _locked_predictions(
    model: InvOLBPModel, scores: Floats, linear_scores: Floats | None, fold_model_aucs: Floats
) -> Predictions:
    assert model.training is not None
    return Predictions(
        scores=scores[None],
        thresholds=np.full((1, len(scores)), model.threshold),
        probabilities=model.training.probability(scores)[None],
        baseline_scores=None if linear_scores is None else linear_scores[None],
        fold_model_aucs=fold_model_aucs,
        fold_model_sd=float(fold_model_aucs.std(ddof=1)),
    )
