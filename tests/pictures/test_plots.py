from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import zscore

from metafeatures import metafeatures
from omicport import plots
from omicport.parity.tolerances import DIRECT
from omicport_core.errors import InputError

CLASSES = ("_healthy volunteers, matched by age", "DUCTAL ADENOCARCINOMA, $^$ STAGE III")


def drawn(plot, *arguments, projection=None):
    """Draw, and check that every label lies within the figure and clear of the others."""
    figure = Figure(figsize=(4.8, 3.6), layout="constrained")
    ax = figure.add_subplot(projection=projection)
    assert plot(*arguments, ax=ax) is ax
    figure.draw_without_rendering()
    boxes = []
    for each in [] if projection else figure.axes:
        texts = [each.xaxis.label, each.yaxis.label, *(each.get_legend().texts if each.get_legend() else ())]
        for axis in (each.xaxis, each.yaxis):
            low, high = sorted(axis.get_view_interval())
            texts += [
                text for text, at in zip(axis.get_ticklabels(), axis.get_ticklocs(), strict=False) if low <= at <= high
            ]
        boxes += [text.get_window_extent() for text in texts if text.get_text()]
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    return ax


def test_top_genes(scan):
    ax, top = drawn(plots.top_genes, scan[0], 8), scan[0].top_genes(8)
    assert [bar.get_width() for bar in ax.patches] == top.tolist()
    assert [text.get_text().split("|")[1] for text in ax.get_yticklabels()] == [
        name.split("|")[1] for name in top.index
    ]
    assert ax.yaxis_inverted()


def test_heat_map_orders_samples_by_the_metagene_and_matches_them_by_id(scan, expression):
    named = expression.add_prefix("s")
    attractor = replace(scan[1], samples=named.columns)
    expected = zscore(named.loc[attractor.top_genes().index].to_numpy(), axis=1, ddof=1)[
        :, attractor.metagene.argsort()
    ]
    ax = drawn(plots.heat_map, attractor, named.iloc[:, ::-1])
    assert_allclose(ax.images[0].get_array(), expected, rtol=0, atol=DIRECT)
    with pytest.raises(InputError, match="same genes"):
        plots.heat_map(attractor, named[::-1])
    for draw in (plots.top_genes, lambda many: plots.heat_map(many, named)):
        with pytest.raises(InputError, match="not a list"):
            draw([attractor])


def test_convergence_names_a_few_runs_only(scan):
    ax = drawn(plots.convergence, scan)
    assert_array_equal(ax.lines[2].get_ydata(), scan[2].changes)
    assert len(ax.get_legend().texts) == 3
    assert drawn(plots.convergence, list(scan) * 2).get_legend() is None
    assert len(drawn(plots.convergence, scan[0]).lines) == 1
    assert drawn(plots.convergence, {"mine": scan[0]}).get_legend().texts[0].get_text() == "mine"


def test_a_metafeatures_result(expression):
    result = metafeatures(expression.to_numpy(), Start=["Var1", "Var13", "Var25"])
    assert drawn(plots.metagene_scatter, result, projection="3d").get_zlabel() == "Var25 metagene"
    assert_array_equal(drawn(plots.convergence, result).lines[0].get_ydata(), result.changes[0])
    with pytest.raises(InputError, match="2 metagenes"):
        plots.metagene_scatter(result.M[:2])
    with pytest.raises(InputError, match="projection='3d'"):
        plots.metagene_scatter(result, ax=Figure().add_subplot())


def test_new_axes_are_made_when_none_are_given(scan):
    from matplotlib import pyplot

    with pyplot.rc_context({"backend": "agg"}):
        assert plots.top_genes(scan[0]) is pyplot.gca()
        pyplot.close()


def test_roc_encloses_the_auc(validation):
    curves = drawn(plots.roc, validation).lines[1::2]
    areas = [np.trapezoid(curve.get_ydata(), curve.get_xdata()) for curve in curves]
    assert areas == pytest.approx([part.auc for part in (validation, validation.baseline) if part], abs=0.002)


def test_scores_by_class(validation):
    controls, _, cases, _ = drawn(plots.scores_by_class, validation, CLASSES).collections
    for label, dots in enumerate((controls, cases)):
        assert_array_equal(dots.get_offsets()[:, 1], validation.scores[0][validation.labels == label])


def test_contributions_add_up_to_the_gap_in_scores(validation):
    model, histograms, labels = validation.model, validation.histograms, validation.labels
    ax = drawn(plots.code_histogram, model, histograms, labels, CLASSES)
    assert_allclose(np.nan_to_num(ax.lines[1].get_ydata()) / 100, histograms[labels == 1].mean(), rtol=0, atol=DIRECT)
    scores = model.head.score(histograms)
    gap = scores[labels == 1].mean() - scores[labels == 0].mean()
    assert abs(sum(bar.get_height() for bar in ax.figure.axes[1].patches) - gap) < DIRECT
    with pytest.raises(InputError, match="3 columns"):
        plots.code_histogram(model, histograms.iloc[:, :3], labels)


def test_the_plots_of_a_paper_draw_the_validations_own_tables(validation):
    observed = drawn(plots.calibration_curve, validation).lines[1]
    assert_array_equal(observed.get_xydata(), validation.calibration[["predicted", "observed"]])
    assert_array_equal(drawn(plots.decision_curve, validation).lines[0].get_ydata(), validation.decision_curve["model"])
    leader = validation.comparisons.iloc[0]
    ax = drawn(plots.driving_comparisons, validation)
    assert ax.get_yticklabels()[0].get_text() == f"{leader.feature} ≥ {leader.neighbor}"
    assert ax.lines[1].get_xdata()[0] == 100 * leader.share_of_cases
