"""What the text of one cell means."""

import datetime
import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain, islice, zip_longest
from typing import Any

import numpy as np
import pandas as pd

from omicport_core.errors import InputError

MISSING = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null"})
UNDETECTED = frozenset({"undetermined", "undetected", "undet", "undet.", "no ct", "no cq", "no amp"})

_SPACES = " '’\u00a0\u202f"
_WHOLE = {
    mark: rf"(?:\d*|[1-9]\d{{0,2}}(?:[{other}{_SPACES}]\d{{3}})+)" for mark, other in ((".", ","), (",", "."))
}  # with or without marks between thousands
_NUMBER = {
    mark: re.compile(rf"[-+−]?(?=[{mark}]?\d){whole}(?:[{mark}]\d*)?(?:[eE][-+]?\d+)?")
    for mark, whole in _WHOLE.items()
}
_TO_PYTHON = {
    ".": str.maketrans("−", "-", "," + _SPACES),
    ",": str.maketrans("−,", "-.", "." + _SPACES),
}
_STANDS_FOR_NUMBER = re.compile(
    r"[<>≤≥].*|\([\d.,]+\)|[\d.,]+ ?[-%*]|#[\w/]+[!?]|##+|n\.?d\.?|b?(lod|loq|lq|dl)|not detected", re.IGNORECASE
)
_INFINITY = re.compile(r"[-+]?inf(inity)?")
_THREE_DECIMALS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_ENOUGH_EVIDENCE = 25


def text_of(cell: object) -> str:
    """A cell of any type, as a spreadsheet shows it.

    >>> [text_of(cell) for cell in (" 007 ", 7.0, None, "'=1+1", datetime.date(2024, 3, 1))]
    ['007', '7', '', '=1+1', '2024-03-01']
    """
    if isinstance(cell, str):
        # The apostrophe is how a name is kept from being taken for a formula.
        return (cell[1:] if "'" in cell and cell.startswith(("'=", "'+", "'-", "'@")) else cell).strip()
    if isinstance(cell, float | np.floating):
        return "" if math.isnan(cell) else str(cell).removesuffix(".0")
    if isinstance(cell, datetime.datetime) and cell is not pd.NaT:
        return str(cell).removesuffix(" 00:00:00")
    return "" if cell is None or cell is pd.NA or cell is pd.NaT else str(cell)


def texts_of(cells: Iterable[Any]) -> list[str]:
    """:func:`text_of` for each cell, several times faster where all are plain text."""
    cells = cells.tolist() if isinstance(cells, pd.Index) else list(cells)
    with suppress(TypeError):
        if "'" not in "".join(cells):
            return list(map(str.strip, cells))
    return list(map(text_of, cells))


def known(cell: object) -> str:
    """As :func:`text_of`, but empty for "NA" and its like. "NULL" is a database's, but "null" is a genotype."""
    text = text_of(cell)
    return "" if text.casefold() in MISSING and text not in ("null", "Null") else text


def number_in(text: str, mark: str | None) -> float | None:
    """The number that ``text`` spells with this decimal mark, NaN if it is missing, or else None.

    Where the mark is unknown, a comma is not read.

    >>> number_in("1.234,5", ","), number_in("1,234", "."), number_in("1,234", None), number_in("n/a", ".")
    (1234.5, 1234.0, None, nan)
    """
    if (word := text.casefold()) in MISSING:
        return math.nan
    if _INFINITY.fullmatch(word):
        return float(word)
    if mark is None and "," in text:
        return None
    return float(text.translate(_TO_PYTHON[mark or "."])) if _NUMBER[mark or "."].fullmatch(text) else None


def is_number(text: str) -> bool:
    """Whether ``text`` is a number under either decimal mark."""
    return bool(_NUMBER["."].fullmatch(text) or _NUMBER[","].fullmatch(text))


def stands_for_number(text: str) -> bool:
    """Whether text lies where a measurement should, as "<0.1" and "#DIV/0!" do, and so is no annotation."""
    return text.casefold() in UNDETECTED or bool(_STANDS_FOR_NUMBER.fullmatch(text)) or is_number(text)


def shown_mark(cells: Iterable[object]) -> str | None:
    """The decimal mark that the first telling cells show. "1,5" and "0.125" tell; "1,234" and "5" do not."""
    marked = (cell.strip() for cell in cells if isinstance(cell, str) and ("." in cell or "," in cell))
    possible = ([mark for mark, number in _NUMBER.items() if number.fullmatch(cell)] for cell in marked)
    votes = list(islice((marks[0] for marks in possible if len(marks) == 1), _ENOUGH_EVIDENCE))
    return max(".,", key=votes.count) if votes else None


def find_mark(rows: Sequence[Sequence[object]], separator: str | None) -> str | None:
    """The decimal mark of a table's first rows, or None if later rows must tell."""
    if (mark := shown_mark(chain(*rows))) or separator is None:
        return mark
    if separator != ",":
        # A spreadsheet that separates cells in another way may put points between thousands: "1.234" above "567".
        for column in [chain(*rows)] if separator == ";" else zip_longest(*rows, fillvalue=""):
            cells = [str(cell).strip() for cell in column]
            if any(cell.isdigit() and len(cell) in (2, 3) for cell in cells):
                refuse_unclear_marks(cells)
    marks = {cell[-4] for cell in filter(_THREE_DECIMALS.fullmatch, map(text_of, chain(*rows)))}
    if "," in marks:
        return "," if separator == ";" else None
    return "." if marks else None


def refuse_unclear_marks(cells: Iterable[str]) -> None:
    """Refuse "1.234" among whole numbers, where no cell shows the decimal mark."""
    if unclear := next(filter(_THREE_DECIMALS.fullmatch, cells), None):
        raise InputError(
            f"The mark in {unclear!r} could be a decimal mark or stand between thousands. "
            "Save the numbers without thousands marks, and all with the same number of decimals."
        )
