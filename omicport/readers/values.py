"""The checks that the chosen names and values pass, and the change to a linear scale."""

from typing import Any

import numpy as np
import pandas as pd

from omicport.readers import vocabulary
from omicport.readers.cells import MISSING, UNDETECTED, marks_of, names_of
from omicport.readers.request import Merge, Request, option
from omicport.readers.table import Table
from omicport_core.errors import InputError, counted, listed, term
from omicport_core.labelled import Flags, is_sparse

_LARGEST = {"log2": 64, "log10": 20, "ct": 100}  # far above what any assay gives
_LEAST_RAW_MEDIAN = 18  # cycles; ΔCt values lie lower, and may rightly be 0


def check_axes(samples: pd.Index, features: pd.Index, in_columns: bool, request: Request) -> None:
    line, other = ("column", "row") if in_columns else ("row", "column")
    other_ids = "" if in_columns else f", or give {option('id_column')} a column of unique ids"
    check_names(samples, "sample", line, f"Give each its own name{other_ids}.")
    merge = f"Give each its own name, or add {option('merge_repeats', 'mean')} or {option('merge_repeats', 'sum')}."
    check_names(features.unique() if request.merge_repeats else features, "feature", other, merge)


def check_names(names: pd.Index, noun: str, line: str, advice: str) -> None:
    """Each sample or feature, which is a ``line`` of the file, has a name of its own."""
    if "" in names:
        first = np.argmax(names == "")
        where = f"after {names[first - 1]!r}" if first else "at the start"
        raise InputError(f"A {line} has values but no name (first: the {line} {where}). {advice}")
    dates = vocabulary.dates_among(names.tolist()) if noun == "feature" else []
    if dates:
        raise InputError(
            f"{counted(len(dates), 'feature name is a date', 'feature names are dates')}: {listed(dates)}. Excel does "
            f"that to genes such as MARCH1. Restore the names, or add {option('exclude', dict.fromkeys(dates[:50]))}."
        )
    if not names.is_unique:
        repeated = names[names.duplicated()].unique()
        raise InputError(f"It has duplicate {noun} names, each in more than one {line}: {listed(repeated)}. {advice}")


def merged(values: Any, names: pd.Index, how: Merge | None) -> Any:
    """One column for each distinct name, in the order of their first appearance."""
    codes, _ = names.factorize()
    if not is_sparse(values):
        groups = pd.DataFrame(values.T).groupby(codes)
        return (groups.mean() if how == "mean" else groups.sum(min_count=1)).to_numpy().T
    from scipy import sparse

    weights = 1 / np.bincount(codes)[codes] if how == "mean" else np.ones(len(codes))
    return values @ sparse.csr_array((weights, (np.arange(len(codes)), codes)))


def check_values(table: Table, in_columns: bool, request: Request) -> None:
    """Make the values of a table, which has only its samples and features left, linear in place."""
    values = table.values.data if is_sparse(table.values) else table.values
    scale, floor = request.scale, request.floor
    exclude, rescale = option("exclude"), option("scale", "log2")

    def refuse(faulty: Flags, fault: str, advice: str) -> None:
        if faulty.any():
            first = np.unravel_index(faulty.argmax(), faulty.shape)
            row, column = first if faulty.ndim == 2 else (axis[first] for axis in table.values.tocoo().coords)
            place = [table.rows.names[row], table.columns.names[column]][:: -1 if in_columns else 1]
            cell = "" if fault == "missing" else f", {table.column(column)[row][:60]!r}" if faulty.ndim == 2 else ""
            count = counted(np.count_nonzero(faulty), "value is", "values are")
            raise InputError(f"{count} {fault} (first: row {place[0]!r}, column {place[1]!r}{cell}). {advice}")

    if len(table.texts):
        texts = table.texts[np.isnan(values[table.texts["row"], table.texts["column"]])]
        words = names_of(texts["text"]).str.casefold()
        undetected = words.isin(UNDETECTED) & (scale == "ct")
        values[texts["row"][undetected], texts["column"][undetected]] = np.inf
        faulty = ~undetected & ~words.isin(MISSING)
        if faulty.any():
            is_text = np.zeros(values.shape, dtype=bool)
            is_text[texts["row"][faulty], texts["column"][faulty]] = True
            refuse(is_text, "text", _remedy(words[faulty][0], exclude))
    if scale in _LARGEST:
        too_large = (values > _LARGEST[scale]) & (values < np.inf)
        refuse(too_large, f"too large for {scale}", f"If they are linear, give {option('scale', 'linear')}.")
        cycles = values[(values > 0) & (values < np.inf)] if scale == "ct" else []
        if len(cycles) and np.median(cycles) > _LEAST_RAW_MEDIAN:  # some instruments write 0 for an empty well
            refuse(values <= 0, "a Ct of 0 or less", "Write 'Undetermined' where nothing was detected.")
        values[:] = 10.0**values if scale == "log10" else np.exp2(-values if scale == "ct" else values)
    if floor is not None:
        np.maximum(values, floor, out=values)
    if not np.isfinite(values.sum()):
        advice = f" If they are logarithms of 0, add {rescale}." if rescale else ""
        refuse(np.isinf(values), "infinite", f"Correct them.{advice}")
        advice = f"Estimate them with {term('knnimpute')}" if request.allow_negative else "Fill them in"
        advice = "Write 'Undetermined' where nothing was detected" if scale == "ct" else advice
        missing = np.isnan(values) & (not request.allow_missing)
        refuse(missing, "missing", f"{advice}, or leave out their samples or features with {exclude}.")
    if not request.allow_negative:
        advice = f"If they are logarithms, add {rescale} or {option('scale', 'log10')}."
        advice += f" If they are intensities below the background, raise them with {option('floor', 0)}."
        refuse(values < 0, "negative", advice)


def _remedy(word: str, exclude: str) -> str:
    if word in UNDETECTED and option("scale"):
        return f"If these are Ct values, add {option('scale', 'ct')}."
    if marks_of(word):
        return "Its decimal mark is unclear. Save all numbers with one decimal mark, and none between thousands."
    return f"Write a number there or, if its row or column holds no measurements, name that in {exclude}."
