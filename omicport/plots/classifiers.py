"""Pictures of inv-olbp and its validation."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator

from involbp.inputs import checked_labels
from involbp.model import InvOLBPModel, require_model
from involbp.training import CLASSES
from involbp.validation.findings import Assessment, Performance, Validation
from omicport.plots.style import BLUE, GREEN, GREY, ORANGE, SMALL, axes, label, legend_above
from omicport_core.errors import InputError
from omicport_core.labelled import as_matrix
from omicport_core.parameters import whole_number

Classes = tuple[str, str]
_CLASS_COLORS = (BLUE, ORANGE)


def roc(performance: Performance, *, ax: Axes | None = None) -> Axes:
    """Draw the ROC curve beside the linear baseline's, with a dot at each model's threshold.

    Parameters
    ----------
    performance : Performance
        A validation, or its ``external`` cohort.
    ax : Axes, optional
        Where to draw. By default, in a new figure.

    Returns
    -------
    Axes
        The axes that were drawn on.

    Raises
    ------
    InputError
        If it is given something else than a validation's result.

    See Also
    --------
    scores_by_class : The scores behind the curve.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from involbp import validate
    >>> X = np.random.default_rng(0).gamma(20, 5, (40, 12))
    >>> result = validate(X, np.repeat([0, 1], 20), repeats=1)
    >>> ax = roc(result, ax=Figure().add_subplot())
    """
    _require(performance, Performance)
    ax = axes(ax)
    lines = []
    ax.plot((0, 1), (0, 1), color="0.8", linewidth=1)
    for name, part, style in (
        ("inv-olbp", performance, {"color": GREEN, "zorder": 3}),
        ("Linear baseline", getattr(performance, "baseline", None), {"color": "0.25", "linestyle": "--"}),
    ):
        if part is not None:
            lines += ax.plot(*part.roc.to_numpy().T, label=f"{name}, AUC {part.auc:.2f}", **style)
            ax.plot(1 - part.specificity, part.sensitivity, marker="o", **style)
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), xlabel="1 − specificity", ylabel="Sensitivity")
    legend_above(ax, lines)
    return ax


def scores_by_class(performance: Performance, classes: Classes = CLASSES, *, ax: Axes | None = None) -> Axes:
    """Draw each sample's held-out score in the first repeat, with each class's median and the threshold.

    Parameters
    ----------
    performance : Performance
        A validation, or its ``external`` cohort.
    classes : two str, default ("control", "case")
        The names of the controls and the cases.
    ax : Axes, optional
        Where to draw. By default, in a new figure.

    Returns
    -------
    Axes
        The axes that were drawn on.

    Raises
    ------
    InputError
        If it is given something else than a validation's result.

    See Also
    --------
    roc : The same scores at every threshold.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from involbp import validate
    >>> X = np.random.default_rng(0).gamma(20, 5, (40, 12))
    >>> result = validate(X, np.repeat([0, 1], 20), repeats=1)
    >>> ax = scores_by_class(result, ax=Figure().add_subplot())
    """
    _require(performance, Performance)
    ax = axes(ax)
    names = []
    jitter = np.random.default_rng(0)
    for side, (name, color) in enumerate(zip(classes, _CLASS_COLORS, strict=True)):
        scores = performance.scores.to_numpy()[performance.labels == side, 0]
        places = side + jitter.uniform(-0.25, 0.25, len(scores))
        many = len(scores) > 500
        ax.scatter(places, scores, s=4 if many else 14, color=color, alpha=0.6, linewidths=0, rasterized=many)
        median = ax.hlines(np.median(scores), side - 0.32, side + 0.32, color="black", label="Median")
        names.append(f"{label(name)}\nn = {len(scores):,}")
    usual_threshold = performance.thresholds[0].median()  # each fold may have its own
    threshold = ax.axhline(usual_threshold, color=GREY, linestyle=":", label="Threshold")
    ax.set(xticks=(0, 1), xticklabels=names, xlim=(-0.5, 1.5), ylabel="Score")
    legend_above(ax, [median, threshold])
    return ax


def calibration_curve(assessment: Assessment, *, ax: Axes | None = None) -> Axes:
    """Draw the share of cases against the held-out probability, with 95% intervals.

    Parameters
    ----------
    assessment : Assessment
        A validation, or its ``external`` cohort.
    ax : Axes, optional
        Where to draw. By default, in a new figure.

    Returns
    -------
    Axes
        The axes that were drawn on.

    Raises
    ------
    InputError
        If it is given something else than a validation's result.

    See Also
    --------
    decision_curve : What the same probabilities are worth in a decision.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from involbp import validate
    >>> X = np.random.default_rng(0).gamma(20, 5, (40, 12))
    >>> result = validate(X, np.repeat([0, 1], 20), repeats=1)
    >>> ax = calibration_curve(result, ax=Figure().add_subplot())
    """
    _require(assessment, Assessment)
    ax = axes(ax)
    bins = assessment.calibration
    [ideal] = ax.plot((0, 1), (0, 1), color="0.8", linewidth=1, label="Ideal")
    ax.vlines(bins["predicted"], bins["low"], bins["high"], color=GREEN, linewidth=1)
    [observed] = ax.plot(bins["predicted"], bins["observed"], marker="o", color=GREEN, label="inv-olbp")
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), xlabel="Predicted probability", ylabel="Observed share of cases")
    legend_above(ax, [observed, ideal])
    return ax


def decision_curve(assessment: Assessment, *, ax: Axes | None = None) -> Axes:
    """Draw the net benefit of acting on the model at each risk, beside treating everyone and treating no one.

    Parameters
    ----------
    assessment : Assessment
        A validation, or its ``external`` cohort.
    ax : Axes, optional
        Where to draw. By default, in a new figure.

    Returns
    -------
    Axes
        The axes that were drawn on.

    Raises
    ------
    InputError
        If it is given something else than a validation's result.

    See Also
    --------
    calibration_curve : Whether the probabilities are right.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from involbp import validate
    >>> X = np.random.default_rng(0).gamma(20, 5, (40, 12))
    >>> result = validate(X, np.repeat([0, 1], 20), repeats=1)
    >>> ax = decision_curve(result, ax=Figure().add_subplot())
    """
    _require(assessment, Assessment)
    ax = axes(ax)
    prevalence = assessment.prevalence
    # For a rare disease, only low risks are ever reached.
    curves = assessment.decision_curve.loc[: max(0.1, 10 * prevalence)]
    lines = ax.plot(curves["model"], color=GREEN, label="inv-olbp", zorder=3)
    lines += ax.plot(curves["treat_all"], color="0.25", linestyle="--", label="Treat all")
    lines.append(ax.axhline(0, color=GREY, linestyle=":", label="Treat none"))
    ax.set(xlim=(0, curves.index[-1]), ylim=(-0.25 * prevalence, 1.05 * prevalence))
    ax.set(xlabel="Risk at which to act", ylabel="Net benefit")
    legend_above(ax, lines)
    return ax


def driving_comparisons(
    validation: Validation, classes: Classes = CLASSES, count: int = 10, *, ax: Axes | None = None
) -> Axes:
    """Draw the comparisons that add most to the gap between the classes' scores, and how often each holds.

    Parameters
    ----------
    validation : Validation
        The result of :func:`involbp.validate`.
    classes : two str, default ("control", "case")
        The names of the controls and the cases.
    count : int, default 10
        How many comparisons to show.
    ax : Axes, optional
        Where to draw. By default, in a new figure.

    Returns
    -------
    Axes
        The axes that were drawn on.

    Raises
    ------
    InputError
        If it is given something else than a validation's result.

    See Also
    --------
    code_histogram : The same gap, by code.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from involbp import validate
    >>> X = np.random.default_rng(0).gamma(20, 5, (40, 12))
    >>> result = validate(X, np.repeat([0, 1], 20), repeats=1)
    >>> ax = driving_comparisons(result, ax=Figure().add_subplot())
    """
    _require(validation, Validation)
    ax = axes(ax)
    leading = validation.comparisons.head(whole_number(count, "count", least=1))
    shares = 100 * leading[["share_of_controls", "share_of_cases"]].to_numpy().T
    rows = np.arange(len(leading))
    ax.hlines(rows, *shares, color="0.8", zorder=1)
    dots = []
    for share, name, color, marker in zip(shares, classes, _CLASS_COLORS, "ox", strict=True):
        dots += ax.plot(share, rows, marker, color=color, label=label(name))
    names = [f"{label(pair.feature)} ≥ {label(pair.neighbor)}" for pair in leading.itertuples()]
    ax.set_yticks(rows, names, fontsize=SMALL - 1)
    ax.set(xlim=(-4, 104), ylim=(len(rows) - 0.5, -0.5), xlabel="% of samples")
    legend_above(ax, dots)
    return ax


def code_histogram(
    model: InvOLBPModel, histograms: Any, y: Any, classes: Classes = CLASSES, *, ax: Axes | None = None
) -> Axes:
    """Draw each class's mean share of every code, and beneath it what the code adds to the gap in mean scores.

    Parameters
    ----------
    model : InvOLBPModel
        The model whose weights are shown.
    histograms : array or DataFrame, samples × codes
        A validation's ``histograms``, or ``olbp_histograms(X, model.order_perm, model.hp.neighbors)``.
    y : 0/1 or boolean labels, one per sample
        1 is a case.
    classes : two str, default ("control", "case")
        The names of the controls and the cases.
    ax : Axes, optional
        Where to draw. By default, in a new figure.

    Returns
    -------
    Axes
        The axes that were drawn on.

    Raises
    ------
    InputError
        If the histograms do not fit the model, or ``ax`` is not part of a grid that can be split.

    See Also
    --------
    driving_comparisons : The same gap, by feature name.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from involbp import validate
    >>> X = np.random.default_rng(0).gamma(20, 5, (40, 12))
    >>> result = validate(X, np.repeat([0, 1], 20), repeats=1)
    >>> ax = code_histogram(result.model, result.histograms, result.labels, ax=Figure().add_subplot())
    """
    require_model(model)
    matrix = as_matrix(histograms, "histograms")
    samples, codes = matrix.values.shape
    if codes != model.n_codes:
        raise InputError(f"histograms has {codes:,} columns and the model {model.n_codes} codes. Use olbp_histograms.")
    cases = checked_labels(y, "y", matrix.rows, samples, "histograms")
    means = np.array([matrix.values[side].mean(axis=0) for side in (~cases, cases)])

    ax = axes(ax, 4.2)
    place = ax.get_subplotspec()
    if place is None:
        raise InputError("ax is split in two, so it must belong to a grid. Make it with subplots or add_subplot.")
    halves = place.subgridspec(2, 1, height_ratios=(3, 2))
    dots = []
    ax.set_subplotspec(halves[0])
    for mean, name, color, marker in zip(means, classes, _CLASS_COLORS, "ox", strict=True):
        shares = np.where(mean > 0, 100 * mean, np.nan)
        dots += ax.plot(shares, marker, color=color, markersize=6 if codes <= 16 else 3, label=label(name))
    ax.set(yscale="log", ylabel="% of features")  # one code often holds most of them
    ax.yaxis.set(major_locator=LogLocator(subs=(1, 3), numticks=12), major_formatter="{x:g}")
    ax.minorticks_off()
    ax.tick_params(labelbottom=False)
    legend_above(ax, dots)

    beneath = axes(ax.figure.add_subplot(halves[1], sharex=ax))
    beneath.bar(range(codes), np.diff(model.head.contributions(means), axis=0)[0], color=GREY)
    beneath.set(xlabel="Code", xticks=range(0, codes, 1 if codes <= 16 else codes // 8), ylabel="Contribution")
    return ax


def _require(result: object, kind: type) -> None:
    if not isinstance(result, kind):
        raise InputError(f"This plot needs the result of involbp.validate, not a {type(result).__name__}.")
