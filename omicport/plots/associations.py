"""Pictures of what attractors go with."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from metafeatures.interpretation.association import SIGNIFICANT, scores_of
from metafeatures.interpretation.carriers import rare_samples
from metafeatures.interpretation.traits import matched_traits, survival_of
from omicport.plots.style import LINES, SMALL, axes, label, legend_above
from omicport_core.errors import InputError, counted
from omicport_core.labelled import Floats


def trait_heat_map(associations: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Draw how much of each attractor each trait explains, with a dot where the FDR is 5% or less.

    Parameters
    ----------
    associations : DataFrame
        The result of ``associate``, or some of its rows. The trait that explains most of any attractor comes first.
    ax : Axes, optional
        Where to draw. By default, in a new figure.

    Returns
    -------
    Axes
        Those that were drawn in.

    Raises
    ------
    InputError
        If ``associations`` is empty, or is another table.

    See Also
    --------
    metafeatures.associate : Makes the table.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from metafeatures import associate
    >>> scores = pd.DataFrame([[1, 3, 2, 4, 7, 9, 8, 6]], index=["T cells"])
    >>> associations = associate(scores, pd.DataFrame({"lineage": list("BBBBTTTT")}))
    >>> trait_heat_map(associations, ax=Figure().add_subplot()).get_xticklabels()[0].get_text()
    'lineage'
    """
    needed = {"attractor", "trait", "explained", "fdr"}
    if not isinstance(associations, pd.DataFrame) or associations.empty or not needed <= set(associations):
        raise InputError("trait_heat_map draws the result of associate, with at least one row.")
    rows, attractors = pd.factorize(associations["attractor"])
    traits = pd.Index(associations.sort_values("explained", ascending=False, kind="stable")["trait"].unique())
    columns = traits.get_indexer(associations["trait"])
    explained = np.full((len(attractors), len(traits)), np.nan)
    explained[rows, columns] = associations["explained"]

    ax = axes(ax, 1.6 + 0.18 * len(attractors))
    image = ax.imshow(explained, cmap="Blues", vmin=0, vmax=1, aspect="auto", interpolation="nearest")
    significant = (associations["fdr"] <= SIGNIFICANT).to_numpy()
    ax.scatter(columns[significant], rows[significant], s=14, color="black", edgecolors="white", linewidths=0.6)
    bar_length = min(12 / len(attractors), 1)
    ax.figure.colorbar(image, ax=ax, label="Share explained", pad=0.02, shrink=bar_length, anchor=(0, 1), aspect=14)

    ax.set_yticks(range(len(attractors)), [label(name) for name in attractors], fontsize=SMALL)
    ax.xaxis.tick_top()
    ax.set_xticks(range(len(traits)), [label(name) for name in traits], fontsize=SMALL, rotation=90)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    return ax


def kaplan_meier(attractor: Any, traits: pd.DataFrame, survival: Any, *, ax: Axes | None = None) -> Axes:
    """Draw the survival of the samples in which an attractor is high, and of the rest.

    Parameters
    ----------
    attractor : Attractor, or Series of scores by sample
        High is above the median or, for a rare attractor, among the few samples that stand apart.
    traits : DataFrame of shape (samples, traits)
        Matched to the samples by id.
    survival : tuple of str
        The columns of ``traits`` that hold the time and the event, as for ``associate``.
    ax : Axes, optional
        Where to draw. By default, in a new figure.

    Returns
    -------
    Axes
        Those that were drawn in. Ticks on a curve mark censored samples.

    Raises
    ------
    InputError
        If there is not one attractor, or ``survival`` does not name usable columns.

    See Also
    --------
    metafeatures.associate : Tests the score itself by Cox regression, with no cut.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> traits = pd.DataFrame({"months": [30, 24, 40, 5, 9, 12], "died": [0, 1, 0, 1, 1, 1]})
    >>> ax = kaplan_meier(pd.Series([1, 2, 3, 4, 5, 6]), traits, ("months", "died"), ax=Figure().add_subplot())
    >>> [text.get_text() for text in ax.get_legend().texts]
    ['Low: 3 samples, 1 event', 'High: 3 samples, 3 events']
    """
    scores = scores_of(attractor)
    if len(scores) != 1:
        raise InputError(f"kaplan_meier draws one attractor, such as scan[0], and got {len(scores):,}.")
    outcome = survival_of(matched_traits(traits, scores.columns), survival)
    known = outcome.notna().all(axis=1).to_numpy()
    times, events = outcome.to_numpy()[known].T
    score = scores.to_numpy()[0, known]
    is_high = rare_samples(score[None])[0]
    if not is_high.any():
        is_high = score > np.median(score)

    ax = axes(ax)
    lines = []
    for name, members, style in (("Low", ~is_high, LINES[0]), ("High", is_high, LINES[1])):
        if members.any():
            name += f": {counted(members.sum(), 'sample')}, {counted(events[members].sum(), 'event')}"
            lines.append(_draw_curve(ax, times[members], events[members], label=name, **style))
    ax.set(xlabel=label(outcome.columns[0]), ylabel="Share without the event", xlim=(0, None), ylim=(0, 1.03))
    legend_above(ax, lines)
    return ax


def _draw_curve(ax: Axes, times: Floats, events: Floats, **style: Any) -> Any:
    from statsmodels.duration.survfunc import SurvfuncRight

    with np.errstate(invalid="ignore", divide="ignore"):  # in the standard errors, which are not drawn
        curve = SurvfuncRight(times, events)
    steps, shares = np.append(0, curve.surv_times), np.append(1, curve.surv_prob)
    [line] = ax.step(np.append(steps, times.max()), np.append(shares, shares[-1]), where="post", **style)
    censored = np.unique(times[events == 0])
    at_censoring = shares[np.searchsorted(steps, censored, "right") - 1]
    ax.plot(censored, at_censoring, "|", color=style["color"], markersize=5)
    return line
