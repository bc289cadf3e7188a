"""The checks that names and values pass, and the change to a linear scale."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from omicport.readers import vocabulary
from omicport.readers.tables.cells import UNDETECTED, is_number
from omicport.readers.tables.table import Request, Scale, Words
from omicport_core.errors import InputError, counted, listed, term
from omicport_core.labelled import Flags, Floats

Place = Callable[[int, int], str]  # names a cell as it lies in the file

_LEAST_RAW_MEDIAN = 18  # cycles; ΔCt values lie lower, and may rightly be 0


def check_names(names: pd.Index, noun: str, line: str, advice: str) -> None:
    """Each sample or feature, which is a ``line`` of the file, has a name of its own."""
    if "" in names:
        unnamed = np.flatnonzero(names == "")
        where = f"after {names[unnamed[0] - 1]!r}" if unnamed[0] else "at the start"
        raise InputError(
            f"{counted(len(unnamed), f'{line} has', f'{line}s have')} values but no name (first: the {line} {where}). "
            f"Name each {noun}, or delete its {line}."
        )
    if not names.is_unique:
        repeated = names[names.duplicated()].unique()
        raise InputError(f"It has duplicate {noun} names, each in more than one {line}: {listed(repeated)}. {advice}")


def refuse_dates(features: list[str]) -> None:
    if dates := vocabulary.dates_among(features):
        raise InputError(
            f"{counted(len(dates), 'feature name is a date', 'feature names are dates')}: {listed(dates)}. Excel does "
            "that to genes such as MARCH1 and SEPT2. Restore the names from the source, importing them as text, "
            f"or leave those features out with {term('--exclude')}."
        )


def make_linear(values: Floats, words: Words, scale: Scale | None, place: Place) -> None:
    """Convert ``values`` in place. No word may remain among them, but for a well in which nothing was detected."""
    if scale == "ct":
        undetected = pd.Index(words.texts, dtype=object).str.casefold().isin(UNDETECTED)
        values[words.rows[undetected], words.columns[undetected]] = np.inf
        words = words[~undetected]
        _refuse_zero_cycles(values, place)
    if len(words.texts):
        raise InputError(
            f"{counted(len(words.texts), 'cell holds', 'cells hold')} text where a number should be (first: "
            f"{place(words.rows[0], words.columns[0])}, {words.texts[0][:60]!r}). {_remedy(words.texts[0])}"
        )
    with np.errstate(over="ignore", invalid="ignore"):  # infinities are reported next; R's NA is a signalling NaN
        if scale == "log10":
            np.power(10.0, values, out=values)
        elif scale:
            np.exp2(np.negative(values, out=values) if scale == "ct" else values, out=values)


def _refuse_zero_cycles(cycles: Floats, place: Place) -> None:
    """Some instruments write 0 for a well with no signal, and 2^−0 would make it the most abundant of all."""
    with np.errstate(invalid="ignore"):
        empty = np.argwhere(cycles <= 0)
        measured = cycles[(cycles > 0) & (cycles < np.inf)] if len(empty) else ()
    if len(measured) and np.median(measured) > _LEAST_RAW_MEDIAN:
        raise InputError(
            f"{counted(len(empty), 'well has', 'wells have')} a Ct of 0 or less (first: {place(*empty[0])}), which "
            "would be the most abundant of all. Write 'Undetermined' where nothing was detected, or leave out a "
            f"reference gene with {term('--exclude')}."
        )


def _remedy(word: str) -> str:
    if word.casefold() in UNDETECTED:
        return f"If these are Ct values, add {term('--scale')} ct."
    if is_number(word):
        return "Its decimal mark is unclear. Save all numbers with one decimal mark, and none between thousands."
    return f"Correct the cell or, if its row or column holds no measurements, name that in {term('--exclude')}."


def check_values(values: Floats, request: Request, place: Place) -> None:
    def refuse(faulty: Flags, fault: str, advice: str) -> None:
        if count := int(np.count_nonzero(faulty)):
            row, column = np.unravel_index(faulty.argmax(), faulty.shape)
            value = f", {values[row, column]:g}" if np.isfinite(values[row, column]) else ""
            first = place(int(row), int(column)) + value
            raise InputError(f"{counted(count, 'value is', 'values are')} {fault} (first: {first}). {advice}")

    option = term("--scale")
    if scale := request.scale:
        refuse(np.isinf(values), "too large once made linear", f"Check that the file holds {scale} values.")
    else:
        refuse(np.isinf(values), "infinite", f"Correct them. If they are logarithms of 0, add {option} log2 or log10.")
    if not request.allow_missing:
        # Only the attractor commands, which take negative values, can impute.
        advice = "Estimate them with --impute K" if request.allow_negative else "Fill them in"
        advice = "Write 'Undetermined' where nothing was detected" if scale == "ct" else advice
        advice += f", or leave out their samples or features with {term('--exclude')}."
        refuse(np.isnan(values), "missing", advice)
    if not request.allow_negative:
        refuse(values < 0, "negative", f"If they are logarithms, add {option} log2 or {option} log10.")
