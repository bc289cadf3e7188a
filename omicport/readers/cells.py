"""What one cell means."""

import datetime
import math
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

MISSING = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null"})
UNDETECTED = frozenset({"undetermined", "undetected", "undet", "undet.", "no ct", "no cq", "no amp"})
ZERO_PADDED = re.compile(r"0\d+")

_THOUSANDS = {".": ", '’\u00a0\u202f", ",": ". '’\u00a0\u202f"}  # the marks that may go with each decimal mark
_SPELLING = r"[-+−]?(?=[{0}]?\d)(\d*|[1-9]\d?\d?([{1}]\d\d\d)+)([{0}]\d*)?(e[-+]?\d+)?|[-+]?inf(inity)?"
_NUMBER = {mark: re.compile(_SPELLING.format(mark, gaps), re.IGNORECASE).fullmatch for mark, gaps in _THOUSANDS.items()}
_TO_PYTHON = {mark: str.maketrans("−" + mark, "-.", gaps) for mark, gaps in _THOUSANDS.items()}
_STAND_IN = re.compile(r"[<>≤≥].*|\([\d.,]+\)|[\d.,]+ ?[-%*]|#[\w/]+[!?]|##+|n\.?d\.?|b?(lod|loq|lq|dl)|not detected")


def text_of(cell: object) -> str:
    """A cell of any type, as a spreadsheet shows it."""
    if isinstance(cell, str):
        guarded_formula = "'" in cell and cell.startswith(("'=", "'+", "'-", "'@"))
        return (cell[1:] if guarded_formula else cell).strip()
    if cell is None or cell is pd.NA or cell is pd.NaT:
        return ""
    if isinstance(cell, float | np.floating):
        return "" if math.isnan(cell) else str(cell).removesuffix(".0")
    return str(cell).removesuffix(" 00:00:00") if isinstance(cell, datetime.datetime) else str(cell)


def texts_of(cells: Iterable[Any]) -> list[str]:
    """:func:`text_of` for each cell, several times faster where all are plain text."""
    cells = list(cells)
    with suppress(TypeError):
        if "'" not in "".join(cells):
            return list(map(str.strip, cells))
    return list(map(text_of, cells))


def names_of(cells: Iterable[object]) -> pd.Index:
    return pd.Index(texts_of(cells), dtype=object)


def known(cell: object) -> str:
    """As :func:`text_of`, but empty for "NA" and its like. "NULL" is a database's, but "null" is a genotype."""
    text = text_of(cell)
    return "" if text.casefold() in MISSING and text not in ("null", "Null") else text


def number_in(cell: object, mark: str | None = ".") -> float:
    """The number in a cell, under this decimal mark, or else NaN."""
    if not isinstance(cell, str):
        return float(cell) if isinstance(cell, int | float) and not isinstance(cell, bool) else math.nan
    if mark is None and "," in cell:
        return math.nan
    text, mark = cell.strip(), mark or "."
    return float(text.translate(_TO_PYTHON[mark])) if _NUMBER[mark](text) else math.nan


def marks_of(text: str) -> list[str]:
    """The decimal marks under which ``text`` is a number: none for a word, and both for "5" or "1,234"."""
    return [mark for mark, is_number in _NUMBER.items() if is_number(text)]


def is_word(text: str) -> bool:
    """Whether text is neither a number, nor missing, nor stands for a number as "<0.1" and "#DIV/0!" do."""
    text = text.casefold()
    return not (text in MISSING or text in UNDETECTED or _STAND_IN.fullmatch(text) or marks_of(text))
