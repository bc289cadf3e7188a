"""Pictures of attractors and metagenes."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from metafeatures.cohorts.agreement import ConsensusAttractor
from metafeatures.discovery.attractor import Attractor, top_rows
from metafeatures.engine.similarities import standardised
from metafeatures.expression import checked_expression, gene_names
from metafeatures.matlab.result import MetafeaturesResult
from omicport.plots.style import BLUE, LINES, SMALL, axes, label, legend_above
from omicport_core.errors import InputError, counted
from omicport_core.labelled import Matrix, aligned, as_matrix, is_labelled
from omicport_core.parameters import whole_number

_MEASURES = {"mi": "Mutual information", "correlation": "Correlation"}
_EXTREME = 2.5  # standard deviations at which a heat map's colour is full


def metagene_scatter(metagenes: Any, names: Sequence[str] | None = None, *, ax: Axes | None = None) -> Axes:
    """The samples in the space of three metagenes, as MATLAB's example draws them with ``plot3``.

    Parameters
    ----------
    metagenes : MetafeaturesResult, or an array or DataFrame of 3 metagenes × samples
    names : three str, optional
        By default the runs' starts, or the DataFrame's index.
    ax : Axes, optional
        Made with ``projection="3d"``.
    """
    if isinstance(metagenes, MetafeaturesResult):
        metagenes = pd.DataFrame(metagenes.M, metagenes.starts)
    matrix = as_matrix(metagenes, "metagenes")
    if len(matrix.values) != 3:
        raise InputError(
            f"The scatter has 3 axes, and got {counted(len(matrix.values), 'metagene')}. Pass 3 rows of M."
        )
    if names is None:
        names = list(gene_names(matrix)) if is_labelled(matrix.rows) else ["First", "Second", "Third"]
    if len(names) != 3 or (ax is not None and ax.name != "3d"):
        raise InputError("The scatter needs 3 names, and axes made with projection='3d'.")
    space = axes(ax, 4.6, projection="3d")
    space.scatter(*matrix.values, s=14, color=BLUE, linewidths=0)
    for axis, name in zip((space.xaxis, space.yaxis, space.zaxis), names, strict=True):
        axis.set_label_text(f"{label(name)} metagene")
        axis.set_major_locator(MaxNLocator(4))
    space.set_box_aspect(None, zoom=0.85)  # the layout engine leaves no room for the third label
    return space


def top_genes(attractor: Attractor | ConsensusAttractor, n: int = 10, *, ax: Axes | None = None) -> Axes:
    """A bar for each of the ``n`` genes that follow the metagene most closely."""
    if not isinstance(attractor, Attractor | ConsensusAttractor):
        raise InputError(f"top_genes draws one attractor, such as scan[0], not a {type(attractor).__name__}.")
    top = attractor.top_genes(n)
    ax = axes(ax, _height(len(top)))
    ax.barh(range(len(top)), top, color=BLUE)
    _name_rows(ax, top.index)
    ax.set(xlim=(min(top.min(), 0), 1), xlabel=f"{_MEASURES[top.name]} with the metagene")
    return ax


def heat_map(attractor: Attractor, X: Any, n: int = 10, *, ax: Axes | None = None) -> Axes:
    """The ``n`` top genes, each standardised, with the samples in the order of the metagene.

    ``X`` is the matrix (genes × samples) in which the attractor was found.
    """
    if not isinstance(attractor, Attractor):
        raise InputError(f"heat_map draws one cohort's attractor, such as scan[0], not a {type(attractor).__name__}.")
    matrix = as_matrix(X, "X")
    if matrix.values.shape != (len(attractor.genes), len(attractor.samples)) or (
        is_labelled(matrix.rows) and not gene_names(matrix).equals(attractor.genes)
    ):
        raise InputError("X must be the matrix that the attractor was found in, with the same genes in the same rows.")
    rows = top_rows(attractor.mi, whole_number(n, "n", least=1))
    values = checked_expression(Matrix(matrix.values[rows], attractor.genes[rows], matrix.columns)).values
    metagene = aligned(pd.Series(attractor.metagene, attractor.samples), matrix.columns, "attractor", "X")
    scores = standardised(values)[:, np.argsort(metagene.to_numpy(), kind="stable")] * np.sqrt(len(metagene) - 1)

    ax = axes(ax, _height(len(rows)))
    # Nearest, because smoothing would blend one gene into the next.
    image = ax.imshow(scores, cmap="RdBu_r", vmin=-_EXTREME, vmax=_EXTREME, aspect="auto", interpolation="nearest")
    ax.figure.colorbar(image, ax=ax, label="z-score", ticks=(-2, 0, 2), pad=0.02)
    _name_rows(ax, attractor.genes[rows])
    ax.set(xticks=[], xlabel=f"{len(metagene):,} samples, from low to high metagene")
    ax.spines[:].set_visible(False)
    return ax


def convergence(
    result: Attractor | Sequence[Attractor] | Mapping[str, Attractor] | MetafeaturesResult, *, ax: Axes | None = None
) -> Axes:
    """How far each run moved in each iteration. Up to four runs are named, by their start or by their key."""
    if isinstance(result, MetafeaturesResult):
        runs = list(zip(result.starts, result.changes, strict=True))
    elif isinstance(result, Mapping):
        runs = [(name, each.changes) for name, each in result.items()]
    else:
        runs = [
            (each.seed or "vector", each.changes) for each in ([result] if isinstance(result, Attractor) else result)
        ]
    ax = axes(ax)
    named = len(runs) <= len(LINES)
    styles = LINES if named else [{"color": BLUE, "alpha": max(0.1, len(runs) ** -0.4), "linewidth": 1}]
    lines = []
    for (name, changes), style in zip(runs, cycle(styles)):
        # A change of exactly 0 has no place on a log scale.
        steps = np.arange(1, len(changes) + 1), np.maximum(changes, np.finfo(float).eps)
        lines += ax.plot(*steps, label=label(name), marker="." if named else "", **style)
    ax.set(yscale="log", xlabel="Iteration", ylabel="Change")
    ax.xaxis.set_major_locator(MaxNLocator("auto", steps=(1, 2, 5, 10), integer=True, min_n_ticks=1))
    ax.yaxis.set_major_formatter("{x:.0e}")  # typesetting powers of ten costs more than all the rest
    ax.minorticks_off()
    if named and lines:
        legend_above(ax, lines)
    return ax


def _height(rows: int) -> float:
    return 1 + 0.2 * max(rows, 5)


def _name_rows(ax: Axes, genes: pd.Index) -> None:
    ax.set_yticks(range(len(genes)), [label(gene) for gene in genes], fontsize=SMALL)
    ax.set_ylim(len(genes) - 0.5, -0.5)
    ax.tick_params(axis="y", length=0)
