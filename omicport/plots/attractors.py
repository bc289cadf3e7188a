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
from metafeatures.expression import as_expression, checked_expression, dense_rows, gene_names, sample_names
from metafeatures.interpretation.traits import batch_columns, matched_traits, typed_traits
from metafeatures.matlab.result import MetafeaturesResult
from omicport.plots.style import BLUE, LINES, SMALL, axes, label, legend_above
from omicport.plots.tracks import draw_tracks
from omicport_core.errors import InputError, counted
from omicport_core.labelled import Floats, Matrix, aligned, as_matrix, is_labelled
from omicport_core.parameters import whole_number

_MEASURES = {"mi": "Mutual information", "correlation": "Correlation"}
_EXTREME = 2.5  # standard deviations at which a heat map's colour is full
_MOST_COLUMNS = 600  # in a heat map; more samples are averaged


def metagene_scatter(metagenes: Any, names: Sequence[str] | None = None, *, ax: Axes | None = None) -> Axes:
    """Draw the samples in the space of three metagenes, as MATLAB's example does with ``plot3``.

    Parameters
    ----------
    metagenes : MetafeaturesResult, or array or DataFrame of shape (3, samples)
        The metagenes.
    names : list of 3 str, optional
        The axes' names. By default the runs' starts, or the DataFrame's index.
    ax : Axes, optional
        Made with ``projection="3d"``. By default, in a new figure.

    Returns
    -------
    Axes
        Those that were drawn in.

    Raises
    ------
    InputError
        If there are not three metagenes and names, or ``ax`` is flat.

    See Also
    --------
    heat_map : One attractor's genes, sample by sample.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> metagenes = np.random.default_rng(0).normal(size=(3, 50))
    >>> space = Figure().add_subplot(projection="3d")
    >>> metagene_scatter(metagenes, ["ERBB2", "ESR1", "PGR"], ax=space).get_zlabel()
    'PGR metagene'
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
    """Draw a bar for each of the genes that follow the metagene most closely.

    Parameters
    ----------
    attractor : Attractor or ConsensusAttractor
        One attractor, such as ``scan[0]``.
    n : int, default 10
        How many genes.
    ax : Axes, optional
        Where to draw. By default, in a new figure.

    Returns
    -------
    Axes
        Those that were drawn in.

    Raises
    ------
    InputError
        If ``attractor`` is not one attractor.

    See Also
    --------
    heat_map : The same genes, sample by sample.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from metafeatures import find_attractor
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(30, 80))
    >>> X[:12] += 3 * rng.normal(size=80)
    >>> attractor = find_attractor(X, "Var1")
    >>> len(top_genes(attractor, 5, ax=Figure().add_subplot()).patches)
    5
    """
    if not isinstance(attractor, Attractor | ConsensusAttractor):
        raise InputError(f"top_genes draws one attractor, such as scan[0], not a {type(attractor).__name__}.")
    top = attractor.top_genes(n)
    ax = axes(ax, _height(len(top)))
    ax.barh(range(len(top)), top, color=BLUE)
    _name_rows(ax, list(top.index), range(len(top)))
    ax.set(xlim=(min(top.min(), 0), 1), xlabel=f"{_MEASURES[top.name]} with the metagene")
    return ax


def heat_map(attractor: Attractor, X: Any, n: int = 10, *, traits: Any = None, ax: Axes | None = None) -> Axes:
    """Draw an attractor's top genes, each standardised, with the samples in the order of the metagene.

    Parameters
    ----------
    attractor : Attractor
        One cohort's attractor, such as ``scan[0]``.
    X : DataFrame, array or sparse matrix of shape (genes, samples), or AnnData
        The values in which it was found. Beyond 600 samples, neighbours are averaged.
    n : int, default 10
        How many genes.
    traits : DataFrame of shape (samples, traits), or Series, optional
        Annotations to draw as tracks above the genes. The five highest groups of each get a colour.
    ax : Axes, optional
        Where to draw. By default, in a new figure.

    Returns
    -------
    Axes
        Those that were drawn in.

    Raises
    ------
    InputError
        If ``X`` has other genes or samples than the attractor.

    See Also
    --------
    trait_heat_map : Many attractors against many traits.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from metafeatures import find_attractor
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(30, 80))
    >>> X[:12] += 3 * rng.normal(size=80)
    >>> attractor = find_attractor(X, "Var1")
    >>> sex = pd.Series(["F", "M"] * 40, name="sex")
    >>> heat_map(attractor, X, traits=sex, ax=Figure().add_subplot()).get_yticklabels()[0].get_text()
    'sex'
    """
    if not isinstance(attractor, Attractor):
        raise InputError(f"heat_map draws one cohort's attractor, such as scan[0], not a {type(attractor).__name__}.")
    matrix = as_expression(X)
    has_same_shape = matrix.values.shape == (len(attractor.genes), len(attractor.samples))
    has_other_genes = is_labelled(matrix.rows) and not gene_names(matrix).equals(attractor.genes)
    if has_other_genes or not has_same_shape:
        raise InputError("X must be the matrix that the attractor was found in, with the same genes in the same rows.")

    rows = top_rows(attractor.mi, whole_number(n, "n", least=1))
    genes = checked_expression(Matrix(dense_rows(matrix, rows), attractor.genes[rows], matrix.columns))
    metagene = aligned(pd.Series(attractor.metagene, attractor.samples), matrix.columns, "attractor", "X")
    samples = sample_names(matrix)
    annotations = pd.DataFrame(index=samples) if traits is None else matched_traits(traits, samples)
    tracks = typed_traits(annotations, batch_columns(annotations, None))
    return draw_genes(genes, metagene.to_numpy(), tracks, ax=ax)


def draw_genes(genes: Matrix, score: Floats, tracks: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """The heat map of a few dense ``genes`` under typed ``tracks``, with the samples in the order of ``score``."""
    order = np.argsort(score, kind="stable")
    z_scores = standardised(genes.values)[:, order] * np.sqrt(len(score) - 1)
    names = gene_names(genes)

    ax = axes(ax, _height(len(names) + 3 * tracks.shape[1]))
    extent = (0, len(score), len(names) - 0.5, -0.5)
    colours: dict[str, Any] = {"cmap": "RdBu_r", "vmin": -_EXTREME, "vmax": _EXTREME}
    # Nearest, because smoothing would blend one gene into the next.
    image = ax.imshow(_fewer_columns(z_scores), extent=extent, aspect="auto", interpolation="nearest", **colours)
    ax.figure.colorbar(image, ax=ax, label="z-score", ticks=(-2, 0, 2), pad=0.02)
    track_rows = draw_tracks(ax, tracks.iloc[order])
    _name_rows(ax, [*tracks.columns, *names], [*track_rows, *range(len(names))])
    ax.set(xticks=[], xlabel=f"{len(score):,} samples, from low to high metagene")
    ax.spines[:].set_visible(False)
    return ax


def convergence(
    result: Attractor | Sequence[Attractor] | Mapping[str, Attractor] | MetafeaturesResult, *, ax: Axes | None = None
) -> Axes:
    """Draw how far each run moved in each iteration.

    Parameters
    ----------
    result : Attractor, Scan, list or dict of Attractor, or MetafeaturesResult
        The runs. Up to four are named, by their start or by their key.
    ax : Axes, optional
        Where to draw. By default, in a new figure.

    Returns
    -------
    Axes
        Those that were drawn in.

    Raises
    ------
    InputError
        If ``result`` holds anything but attractors.

    See Also
    --------
    metafeatures.find_attractor : Sets when a run stops.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from metafeatures import find_attractor
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(30, 80))
    >>> X[:12] += 3 * rng.normal(size=80)
    >>> attractor = find_attractor(X, "Var1")
    >>> convergence(attractor, ax=Figure().add_subplot()).get_yscale()
    'log'
    """
    runs = _named_changes(result)
    ax = axes(ax)
    named = len(runs) <= len(LINES)
    styles = LINES if named else [{"color": BLUE, "alpha": max(0.1, len(runs) ** -0.4), "linewidth": 1}]
    lines = []
    for (name, changes), style in zip(runs, cycle(styles)):
        iterations = np.arange(1, len(changes) + 1)
        above_zero = np.maximum(changes, np.finfo(float).eps)  # for the log scale
        lines += ax.plot(iterations, above_zero, label=label(name), marker="." if named else "", **style)
    ax.set(yscale="log", xlabel="Iteration", ylabel="Change")
    ax.xaxis.set_major_locator(MaxNLocator("auto", steps=(1, 2, 5, 10), integer=True, min_n_ticks=1))
    ax.yaxis.set_major_formatter("{x:.0e}")  # typesetting powers of ten costs more than all the rest
    ax.minorticks_off()
    if named and lines:
        legend_above(ax, lines)
    return ax


def _named_changes(result: Any) -> list[tuple[object, Floats]]:
    if isinstance(result, MetafeaturesResult):
        return list(zip(result.starts, result.changes, strict=True))
    if isinstance(result, Mapping):
        attractors = list(result.values())
    else:
        attractors = list(result) if np.iterable(result) else [result]
    if not all(isinstance(attractor, Attractor) for attractor in attractors):
        raise InputError("convergence draws attractors, a scan or the result of metafeatures. Pass one of those.")
    names = list(result) if isinstance(result, Mapping) else [attractor.seed or "vector" for attractor in attractors]
    return [(name, attractor.changes) for name, attractor in zip(names, attractors, strict=True)]


def _fewer_columns(values: Floats) -> Floats:
    samples = values.shape[1]
    if samples <= _MOST_COLUMNS:
        return values
    edges = np.linspace(0, samples, _MOST_COLUMNS + 1).astype(int)
    return np.add.reduceat(values, edges[:-1], axis=1) / np.diff(edges)


def _height(rows: int) -> float:
    return 1 + 0.2 * max(rows, 5)


def _name_rows(ax: Axes, names: Sequence[object], rows: Sequence[float]) -> None:
    ax.set_yticks(rows, [label(name) for name in names], fontsize=SMALL)
    ax.set_ylim(rows[-1] + 0.5, rows[0] - 0.5)
    ax.tick_params(axis="y", length=0)
