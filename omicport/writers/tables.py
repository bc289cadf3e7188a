"""Writing tables as text that reads back exactly, and that a spreadsheet opens without running anything."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TextIO

import numpy as np
import pandas as pd

from omicport.writers.outputs import Writer

# A signed number is not a formula, and neither is a lone sign.
_FORMULA = re.compile(r"\s*(?![+-]\d*\.?\d*$)[=+@-]")
# A spreadsheet may split on any of these separators whatever the file is called, and run a formula that follows one.
# A carriage return is here since the csv module quotes one only from Python 3.13.
_NEEDS_QUOTES = re.compile(r'[,;\t]["\s]*[=+@-]|\r')


def table_writer(table: pd.DataFrame) -> Writer:
    """A named index is the first column. ``.tsv`` and ``.txt`` files get tabs, and others commas."""

    def write(path: Path) -> None:
        with _open_text(path) as file:
            write_table(table, file, "\t" if path.suffix.lower() in (".tsv", ".txt") else ",")

    return write


def gmt_writer(lists: Mapping[str, Iterable[str]], description: str) -> Writer:
    """Gene lists, one to a line."""

    def write(path: Path) -> None:
        with _open_text(path) as file:
            for name, genes in lists.items():
                _write_row(file, "\t", [name, description, *genes])

    return write


def write_table(table: pd.DataFrame, file: TextIO, separator: str = ",") -> None:
    """Write each number as the shortest text that gives back the same bits, and a missing value as an empty cell."""
    has_names = bool(table.index.name)
    _write_row(file, separator, [table.index.name, *table.columns] if has_names else table.columns)
    for name, (cells, numbers) in zip(table.index, _rows(table), strict=True):
        _write_row(file, separator, [name, *cells] if has_names else cells, numbers)


def _rows(table: pd.DataFrame) -> Iterator[tuple[list[object], list[float]]]:
    """Each row as cells that need a look and numbers that do not. A large matrix is nearly all of the second kind."""
    all_numbers = set(table.dtypes) == {np.dtype(np.float64)}
    for row in table.to_numpy(dtype=np.float64 if all_numbers else object):
        if all_numbers and not np.isnan(row).any():
            yield [], row.tolist()
        else:
            yield row.tolist(), []


def _write_row(file: TextIO, separator: str, cells: Iterable[object], numbers: Iterable[float] = ()) -> None:
    safe_cells = [_safe(cell) for cell in cells]
    needs_quotes = any(isinstance(cell, str) and _NEEDS_QUOTES.search(cell) for cell in safe_cells)
    writer = csv.writer(
        file,
        delimiter=separator,
        quoting=csv.QUOTE_NONNUMERIC if needs_quotes else csv.QUOTE_MINIMAL,
        lineterminator="\n",
    )
    writer.writerow([*safe_cells, *numbers])


def _safe(cell: object) -> object:
    """A cell that a spreadsheet will not run.

    >>> [_safe(cell) for cell in ("007", "NA", "-1", "=1+1", np.nan)]
    ['007', 'NA', '-1', "'=1+1", '']
    """
    if isinstance(cell, str):
        return f"'{cell}" if _FORMULA.match(cell) else cell
    if pd.isna(cell):
        return ""
    return cell.item() if isinstance(cell, np.number) else cell


def _open_text(path: Path) -> TextIO:
    return path.open("w", encoding="utf-8", errors="replace", newline="")
