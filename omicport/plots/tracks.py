"""Annotations of the samples, as coloured strips above a heat map."""

from collections.abc import Iterator
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba, to_rgba_array
from matplotlib.patches import Patch

from metafeatures.interpretation.traits import has_groups
from omicport.plots.style import SMALL, label
from omicport_core.labelled import Floats

# Okabe and Ito's colours, and then Tol's: both sets stay distinct under the common kinds of colour blindness.
_COLOURS = ("#E69F00", "#009E73", "#0072B2", "#CC79A7", "#F0E442", "#000000", "#56B4E9", "#D55E00")
_MORE_COLOURS = ("#332288", "#999933", "#882255", "#44AA99", "#AA4499", "#117733", "#DDCC77")
_OTHER = "#D0D0D0"
_GROUPS_COLOURED = 5
_GAP = 0.4  # of a row, between the tracks and the genes


def draw_tracks(ax: Axes, tracks: pd.DataFrame) -> list[float]:
    """Draw each typed trait above row 0, with a legend under the axes, and return their rows. A gap stays white."""
    count = tracks.shape[1]
    if not count:
        return []
    palette = cycle(_COLOURS + _MORE_COLOURS)
    strips, keys = [], []
    for _, trait in tracks.items():
        strip, key = _group_colours(trait, palette) if has_groups(trait) else _shades(trait)
        strips.append(strip)
        keys.append(key)

    extent = (0, len(tracks), -0.5 - _GAP, -0.5 - _GAP - count)
    ax.imshow(np.array(strips), extent=extent, aspect="auto", interpolation="nearest")
    _draw_legend(ax, list(tracks.columns), keys)
    return [row - count - _GAP for row in range(count)]


def _group_colours(trait: pd.Series, palette: Iterator[str]) -> tuple[Floats, list[Patch]]:
    """The groups that lie furthest to the right get the colours."""
    mean_places = pd.Series(np.arange(len(trait))).groupby(trait.array, observed=True).mean()
    coloured = mean_places.nlargest(_GROUPS_COLOURED).index.sort_values()
    colour_of = {group: next(palette) for group in coloured}
    by_code = [colour_of.get(group, _OTHER) for group in trait.cat.categories]
    strip = to_rgba_array([*by_code, "white"])[trait.cat.codes]  # a gap's code is -1

    key = [Patch(color=colour, label=label(group)) for group, colour in colour_of.items()]
    if len(mean_places) > len(coloured):
        key.append(Patch(color=_OTHER, label="others"))
    return strip, key


def _shades(trait: pd.Series) -> tuple[Floats, list[Patch]]:
    shades = colormaps["Purples"].with_extremes(bad=to_rgba("white"))
    ranks = trait.rank(pct=True).to_numpy(float)
    ends = [f"{end:.3g}" if isinstance(end, float) else end for end in (trait.min(), trait.max())]
    key = [Patch(color=shades(shade), label=label(end)) for shade, end in zip((0.2, 1.0), ends, strict=True)]
    return shades(0.2 + 0.8 * ranks), key


def _draw_legend(ax: Axes, names: list[object], keys: list[list[Patch]]) -> None:
    """A column for each track, under its name."""
    longest = max(map(len, keys))
    handles = []
    for name, key in zip(names, keys, strict=True):
        padding = [Patch(visible=False, label=" ")] * (longest - len(key))
        handles += [Patch(visible=False, label=label(name)), *key, *padding]
    legend = ax.legend(
        handles,
        [str(handle.get_label()) for handle in handles],
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        borderaxespad=2.2,  # room for the axis label
        borderpad=0,
        ncols=len(keys),
        frameon=False,
        fontsize=SMALL - 1,
        handlelength=0.9,
        handletextpad=0.4,
        labelspacing=0.15,
        columnspacing=1,
    )
    for heading in legend.get_texts()[:: longest + 1]:
        heading.set_fontweight("bold")
