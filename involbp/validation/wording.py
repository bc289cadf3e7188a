"""A validation in words: its summary, its finding and its Methods paragraph."""

from __future__ import annotations

import platform
from importlib.metadata import version
from typing import TYPE_CHECKING

from omicport_core.errors import counted, listed

if TYPE_CHECKING:
    from involbp.model import InvOLBPModel
    from involbp.validation.findings import Assessment, Performance, Validation

_LIBRARIES = ("numpy", "scipy", "scikit-learn", "statsmodels")
_FEWEST_PERMUTATIONS = 19  # with fewer, p cannot reach 0.05


def interval_text(low: float, high: float) -> str:
    """Two decimals, or as many more as tell the ends apart.

    >>> interval_text(0.651, 0.749), interval_text(0.9971, 1)
    ('0.65 to 0.75', '0.997 to 1.000')
    """
    digits = next((digits for digits in range(2, 16) if f"{low:.{digits}f}" != f"{high:.{digits}f}"), 2)
    return f"{low:z.{digits}f} to {high:z.{digits}f}"


def p_value_text(p_value: float) -> str:
    return "p < 0.0001" if p_value < 0.0001 else f"p = {p_value:.2g}"


def cohort_text(performance: Performance) -> str:
    cases = int(performance.labels.sum())
    return f"{counted(cases, 'case')} and {counted(len(performance.labels) - cases, 'control')}"


def threshold_text(model: InvOLBPModel) -> str:
    """How the threshold was chosen, as the end of a sentence that begins "The threshold was"."""
    rule = model.training.threshold_rule if model.training else "fixed"
    kind, _, target = rule.partition("=")
    if kind == "fixed":
        return f"fixed in advance at {model.threshold:g}"
    aim = f"to reach a {kind} of {100 * float(target):g}%" if target else "to maximise Youden's index"
    return f"chosen within each training set {aim}, and is {model.threshold:.3g} in the locked model"


def figures(performance: Performance) -> str:
    return f"{_area(performance)}, sensitivity {performance.sensitivity:.0%}, specificity {performance.specificity:.0%}"


def summary(validation: Validation) -> str:
    cohort = cohort_text(validation)
    groups = validation.groups.nunique()
    if groups < len(validation.labels):
        cohort += f" in {groups:,} groups"
    if validation.grouped_by:
        cohort += f" by {listed(validation.grouped_by)}"
    if validation.copies:
        cohort += f" ({counted(validation.copies, 'sample is a copy', 'samples are copies')})"
    design = f"{validation.folds} folds × {counted(validation.repeats, 'repeat')}, seed {validation.random_state}"

    rows = [("inv-olbp", figures(validation))]
    permutations = len(validation.permuted_aucs)
    if permutations:
        rows.append(("", f"{p_value_text(validation.p_value)} from {counted(permutations, 'permutation')}"))
    if validation.baseline:
        rows.append(("linear baseline", figures(validation.baseline)))
    external = validation.external
    if external:
        rows.append(("external", figures(external)))
        if external.in_training:
            rows.append(("", f"on {cohort_text(external)}; {external.in_training:,} seen in training are left out"))
        flagged = (external.flags != "").sum()
        if flagged:
            rows.append(("", f"{counted(flagged, 'sample is', 'samples are')} flagged"))
        if external.baseline:
            rows.append(("external baseline", figures(external.baseline)))
    if validation.model.threshold:
        rows.append(("threshold", threshold_text(validation.model)))
    lines = [f"  {name:<18}{text}" for name, text in rows]
    return "\n".join([f"Validation on {cohort}; {design}", *lines])


def finding(validation: Validation) -> str:
    permutations = len(validation.permuted_aucs)
    better = validation.p_value <= 0.05 if permutations >= _FEWEST_PERMUTATIONS else validation.interval[0] > 0.5
    verdict = "told cases from controls" if better else "was not shown to tell cases from controls"
    p_value = f", {p_value_text(validation.p_value)}" if permutations else ""
    sentences = [f"inv-olbp {verdict} better than chance: cross-validated {_area(validation)}{p_value}."]
    if validation.baseline:
        sentences.append(f"An ordinary linear model {_comparison(validation)}, with {_area(validation.baseline)}.")
    external = validation.external
    if external:
        sentences.append(f"On the external cohort, inv-olbp had {_area(external)}.")
        if external.in_training:
            sentences.append(f"That leaves out {counted(external.in_training, 'sample')} seen in training.")
    return " ".join(sentences)


def methods(validation: Validation) -> str:
    model = validation.model
    sentences = [
        f"We evaluated inv-olbp ({model.hp.neighbors} neighbours, {counted(len(model.order_perm), 'feature')}) on "
        f"{cohort_text(validation)}, by stratified {validation.folds}-fold cross-validation with "
        f"{counted(validation.repeats, 'repeat')}."
    ]
    groups = validation.groups.nunique()
    if groups < len(validation.labels):
        sentences.append(f"Related samples formed {groups:,} groups, each kept on one side of every split.")
    sentences += [
        "The feature order and the linear head were learned again in every training set.",
        f"The threshold was {threshold_text(model)}.",
        "Probabilities came from a logistic (Platt) fit to leave-one-out scores within each training set, and were "
        "judged by a calibration curve, the Brier score and a decision curve.",
        "The AUC compares cases with the controls of their own fold. Its 95% interval is a Wilson interval on twice "
        "DeLong's variance.",
        "Sensitivity and specificity have Wilson intervals, and the predictive values, at a prevalence of "
        f"{100 * validation.prevalence:.3g}%, have the logit intervals of Mercaldo, Lau and Zhou.",
    ]
    if len(validation.permuted_aucs):
        sentences.append(f"The p-value rests on {counted(len(validation.permuted_aucs), 'permutation')} of the labels.")
    if validation.baseline:
        sentences.append(
            "A ridge classifier on standardised log values was run on the same folds, and compared by a paired "
            "DeLong test with the variance doubled."
        )
    external = validation.external
    if external:
        sentences.append(
            f"The model fitted on all samples, with its threshold and probabilities locked, was then applied to an "
            f"external cohort of {cohort_text(external)}, with DeLong's interval and predictive values at a prevalence "
            f"of {100 * external.prevalence:.3g}%."
        )
        if external.in_training:
            sentences.append(f"We excluded {counted(external.in_training, 'external sample')} seen in training.")
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    sentences.append(
        f"We used omicport {version('omicport')} (Python {platform.python_version()}, {libraries}), with random seed "
        f"{validation.random_state}."
    )
    return " ".join(sentences)


def _area(performance: Performance) -> str:
    return f"AUC {performance.auc:.2f} (95% interval {interval_text(*performance.interval)})"


def _comparison(assessment: Assessment) -> str:
    low, high = assessment.baseline_lead or (0, 0)
    if low > 0:
        return "did better"
    return "did worse" if high < 0 else "was not clearly better or worse"
