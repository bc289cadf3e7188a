"""What the pictures have in common."""

from typing import Any

from matplotlib.axes import Axes

# From the palette of Okabe and Ito, which stays distinct under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, PURPLE = "#0072B2", "#D55E00", "#009E73", "#CC79A7"
GREY = "#666666"
LINES = tuple(
    {"color": color, "linestyle": dashes}
    for color, dashes in zip((BLUE, ORANGE, GREEN, PURPLE), ("-", "--", "-.", ":"), strict=True)
)
SMALL = 8.5

_LONGEST_LABEL = 22


def axes(ax: Axes | None, height: float = 3.6, **options: Any) -> Any:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(figsize=(5.2, height), layout="constrained").add_subplot(**options)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def label(name: object) -> str:
    r"""A user's name as one short line. Both ends are kept, and matplotlib does not read it as a formula.

    >>> label("ENSG00000141736.14|ERBB2|protein_coding"), label("$5 to $9")
    ('ENSG0000014…ein_coding', '\\$5 to \\$9')
    """
    text = "".join(letter if letter.isprintable() else " " for letter in str(name))
    half = _LONGEST_LABEL // 2
    if len(text) > _LONGEST_LABEL:
        text = f"{text[:half]}…{text[1 - half :]}"
    return text.replace("$", r"\$")


def legend_above(ax: Axes, handles: list[Any]) -> None:
    """Outside the axes, where it covers no data."""
    names = [handle.get_label() for handle in handles]
    ax.legend(
        handles,
        names,
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=2 if max(map(len, names)) <= 14 else 1,
        frameon=False,
        fontsize=SMALL,
        borderaxespad=0.2,
        borderpad=0,
    )
