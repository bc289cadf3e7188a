"""What the text of one cell means."""

import datetime
import math
import re
from collections.abc import Iterable, Sequence
from itertools import chain, islice, zip_longest

import numpy as np
import pandas as pd

from omicport_core.errors import InputError

MISSING = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null"})
UNDETECTED = frozenset({"undetermined", "undet.", "no ct", "no cq"})

_SPACES = " '’\u00a0\u202f"
_WHOLE = {
    mark: rf"(?:\d*|[1-9]\d{{0,2}}(?:[{other}{_SPACES}]\d{{3}})+)" for mark, other in ((".", ","), (",", "."))
}  # with or without marks between thousands
_NUMBER = {mark: re.compile(rf"[-+−]?{whole}(?:[{mark}]\d*)?(?:[eE][-+]?\d+)?") for mark, whole in _WHOLE.items()}
_TO_PYTHON = {
    ".": str.maketrans("−", "-", "," + _SPACES),
    ",": str.maketrans("−,", "-.", "." + _SPACES),
}
_STANDS_FOR_NUMBER = re.compile(
    r"[<>≤≥].*|\([\d.,]+\)|[\d.,]+ ?[-%*]|#[\w/]+[!?]|n\.?d\.?|b?(lod|loq|lq|dl)|not detected", re.IGNORECASE
)
_INFINITY = re.compile(r"[-+]?inf(inity)?")
_THREE_DECIMALS = re.compile(r"[-+]?\d{1,3}[.,]\d{3}")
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


def known(cell: object) -> str:
    """As :func:`text_of`, but empty for "NA" and its like."""
    return "" if (text := text_of(cell)).casefold() in MISSING else text


def number_in(text: str, mark: str | None) -> float | None:
    """The number that ``text`` spells with this decimal mark, NaN if it is missing, or else None.

    Where the mark is unknown, a comma is read only if it can mean one thing.

    >>> number_in("1.234,5", ","), number_in("1,5", None), number_in("1,234", None), number_in("n/a", ".")
    (1234.5, 1.5, None, nan)
    """
    if (word := text.casefold()) in MISSING:
        return math.nan
    if _INFINITY.fullmatch(word):
        return float(word)
    if mark is None:
        marks = _marks_of(text)
        if "," in text and len(marks) != 1:
            return None
        mark = marks[0] if marks else "."
    try:
        return float(text.translate(_TO_PYTHON[mark])) if _NUMBER[mark].fullmatch(text) else None
    except ValueError:  # no digit
        return None


def _marks_of(text: str) -> list[str]:
    return [mark for mark, number in _NUMBER.items() if number.fullmatch(text)]


def is_number(text: str) -> bool:
    """Whether ``text`` is a number under either decimal mark."""
    return any(map(str.isdigit, text)) and bool(_marks_of(text))


def stands_for_number(text: str) -> bool:
    """Whether text lies where a measurement should, as "<0.1" and "#DIV/0!" do, and so is no annotation."""
    return text.casefold() in UNDETECTED or bool(_STANDS_FOR_NUMBER.fullmatch(text)) or is_number(text)


def find_mark(rows: Sequence[Iterable[object]], separator: str | None = None) -> str | None:
    """The decimal mark of a table's first rows, or None if they show none. "1,5" and "0.125" tell; "1,234" does not."""
    marked = (cell.strip() for cell in chain(*rows) if isinstance(cell, str) and ("." in cell or "," in cell))
    telling = (marks[0] for cell in marked if len(cell) > 1 and len(marks := _marks_of(cell)) == 1)
    if votes := list(islice(telling, _ENOUGH_EVIDENCE)):
        return max(".,", key=votes.count)
    if separator in (None, ","):
        return None
    # A spreadsheet that separates cells in another way may put points between thousands: "1.234" above "567".
    columns = zip_longest(*rows, fillvalue="") if len(rows) > 2 or separator != ";" else [chain(*rows)]
    cells = [[str(cell).strip() for cell in column] for column in columns]
    for column in cells:
        unclear = next((cell for cell in column if _THREE_DECIMALS.fullmatch(cell)), None)
        if unclear and any(cell.isdigit() and len(cell) in (2, 3) for cell in column):
            raise InputError(
                f"The mark in {unclear!r} could be a decimal mark or stand between thousands. "
                "Save the numbers without thousands marks, and all with the same number of decimals."
            )
    commas = any("," in cell and _THREE_DECIMALS.fullmatch(cell) for cell in chain(*cells))
    return "," if commas and separator == ";" else None
