"""Filling a report's template, with its pictures inside it."""

import warnings
from base64 import b64encode
from collections.abc import Callable, Mapping
from functools import cache
from importlib.metadata import version
from io import BytesIO
from typing import Any

import jinja2
import matplotlib.style
from matplotlib.figure import Figure

from omicport_core.errors import counted

Record = Mapping[str, object]

# The browser sets the text, so that names in any script show. The salt makes a report repeat byte for byte.
# Journals ask for TrueType fonts (type 42) in a PDF.
_STYLE: Any = ["default", {"svg.fonttype": "none", "pdf.fonttype": 42, "svg.hashsalt": "omicport", "font.size": 9}]


def picture(draw: Callable[..., object], *arguments: Any, **options: Any) -> str:
    """A plotting function's picture, as a data URI. As an image, an SVG can run no script and load nothing."""
    return "data:image/svg+xml;base64," + b64encode(figure_file(draw, "svg", *arguments, **options)).decode()


def figure_file(
    draw: Callable[..., object],
    file_format: str,
    *arguments: Any,
    width: float = 4.8,
    height: float = 3.2,
    **options: Any,
) -> bytes:
    """A plotting function's picture as "svg" or "pdf". It has no date, so the same picture gives the same bytes."""
    file = BytesIO()
    metadata = {"Date" if file_format == "svg" else "CreationDate": None, "Creator": None}
    with matplotlib.style.context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = Figure(figsize=(width, height), layout="constrained")
        draw(*arguments, ax=figure.add_subplot(), **options)
        figure.savefig(file, format=file_format, dpi=200, metadata=metadata)
    return file.getvalue()


def render(template: str, inputs: Record | None, options: Record | None, **values: Any) -> str:
    """Every value is escaped."""
    page = _environment().get_template(template)
    return page.render(inputs=inputs or {}, options=options or {}, version=version("omicport"), **values)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("omicport.reports", ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"counted": counted, "as": format, "probability": _probability}
    return environment


def _probability(value: float) -> str:
    """
    >>> _probability(0.0312), _probability(4e-7), _probability(1e-200)
    ('0.031', '4e-07', 'under 1e-10')
    """
    return "under 1e-10" if value < 1e-10 else f"{value:.2g}"
