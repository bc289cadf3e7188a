"""Pictures of inv-olbp and its validation."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator

from involbp.inputs import checked_labels
from involbp.model import InvOLBPModel, require_model
from involbp.validation.findings import Performance
from omicport.plots.style import BLUE, GREEN, GREY, ORANGE, axes, label, legend_above
from omicport_core.errors import InputError
from omicport_core.labelled import as_matrix

Classes = tuple[str, str]
CLASSES = ("control", "case")
_CLASS_COLORS = (BLUE, ORANGE)


def roc(performance: Performance, *, ax: Axes | None = None) -> Axes:
    """The ROC curve of a validation, or of its ``external`` cohort, beside the linear baseline's.

    A dot marks each model's own threshold.
    """
    ax, lines = axes(ax), []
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
    """Each sample's held-out score, from the first repeat, with each class's median and the threshold.

    ``classes`` names the controls and the cases.
    """
    ax, names = axes(ax), []
    jitter = np.random.default_rng(0)
    for side, (name, color) in enumerate(zip(classes, _CLASS_COLORS, strict=True)):
        scores = performance.scores.to_numpy()[performance.labels == side, 0]
        places, many = side + jitter.uniform(-0.25, 0.25, len(scores)), len(scores) > 500
        ax.scatter(places, scores, s=4 if many else 14, color=color, alpha=0.6, linewidths=0, rasterized=many)
        median = ax.hlines(np.median(scores), side - 0.32, side + 0.32, color="black", label="Median")
        names.append(f"{label(name)}\nn = {len(scores):,}")
    threshold = ax.axhline(0, color=GREY, linestyle=":", label="Threshold")
    ax.set(xticks=(0, 1), xticklabels=names, xlim=(-0.5, 1.5), ylabel="Score")
    legend_above(ax, [median, threshold])
    return ax


def code_histogram(
    model: InvOLBPModel, histograms: Any, y: Any, classes: Classes = CLASSES, *, ax: Axes | None = None
) -> Axes:
    """Each class's mean share of every code, and beneath it what the code adds to the gap between their mean scores.

    Parameters
    ----------
    model : InvOLBPModel
    histograms : array or DataFrame, samples × codes
        A validation's ``histograms``, or ``olbp_histograms(X, model.order_perm, model.hp.neighbors)``.
    y : 0/1 or boolean labels, one per sample
    classes : two str
        The names of the controls and the cases.
    ax : Axes, optional
        Keeps the upper part of its place, for the shares.
    """
    require_model(model)
    matrix = as_matrix(histograms, "histograms")
    samples, codes = matrix.values.shape
    if codes != model.n_codes:
        raise InputError(f"histograms has {codes:,} columns and the model {model.n_codes} codes. Use olbp_histograms.")
    cases = checked_labels(y, "y", matrix.rows, samples, "histograms")
    means = np.array([matrix.values[side].mean(axis=0) for side in (~cases, cases)])

    ax = axes(ax, 4.2)
    if (place := ax.get_subplotspec()) is None:
        raise InputError("ax is split in two, so it must belong to a grid. Make it with subplots or add_subplot.")
    halves, dots = place.subgridspec(2, 1, height_ratios=(3, 2)), []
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
