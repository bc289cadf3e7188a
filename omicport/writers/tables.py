"""Writing tables as text that reads back exactly, and that a spreadsheet opens without running anything."""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from omicport.writers.outputs import Writer, text_writer, write_all
from omicport_core.labelled import Floats

# A signed number is not a formula, and neither is a lone sign.
_FORMULA = re.compile(r"\s*(?![+-]\d*\.?\d*$)[=+@-]")
# Semicolons and tabs are quoted too, since a spreadsheet may split on them whatever the file is called.
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def show_or_write(table: pd.DataFrame, output: Path | None = None) -> None:
    """Send a command's one table to its file, or else to standard output."""
    if output is None:
        sys.stdout.writelines(_lines(table, ","))
    else:
        write_all({output: table_writer(table)})


def table_writer(table: pd.DataFrame) -> Writer:
    """A named index is the first column. ``.tsv`` and ``.txt`` files get tabs, and others commas."""

    def write(path: Path) -> None:
        with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
            file.writelines(_lines(table, "\t" if path.suffix.lower() in (".tsv", ".txt") else ","))

    return write


def gmt_writer(lists: Mapping[str, Iterable[str]], description: str) -> Writer:
    """Gene lists, one to a line."""
    lines = ("\t".join(map(_text, [name, description, *genes])) + "\n" for name, genes in lists.items())
    return text_writer("".join(lines))


def _lines(table: pd.DataFrame, separator: str) -> Iterator[str]:
    header = [name for name in table.index.names if name] + list(table.columns)
    yield separator.join(map(_cell, header)) + "\n"
    rows: Iterable[Iterable[str]]
    if set(table.dtypes) == {np.dtype(np.float64)}:
        rows = map(_numbers, table.to_numpy())
    else:
        rows = (map(_cell, row.tolist()) for row in table.to_numpy(dtype=object))
    for name, row in zip(table.index, rows, strict=True):
        yield separator.join([_cell(name), *row] if table.index.name else row) + "\n"


def _numbers(row: Floats) -> Iterable[str]:
    """A row of a large matrix, at nearly the speed of ``repr``: the shortest text that gives back the same bits."""
    return map(_cell if np.isnan(row).any() else repr, row.tolist())


def _cell(value: object) -> str:
    return _text(value) if isinstance(value, str) else "" if pd.isna(value) else str(value)


@lru_cache(maxsize=2**17)
def _text(text: str) -> str:
    """
    >>> [_text(name) for name in ("007", "NA", "-1", "=1+1", "a,b")]
    ['007', 'NA', '-1', "'=1+1", '"a,b"']
    """
    if _FORMULA.match(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
