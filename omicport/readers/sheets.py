"""A text file or workbook as cells of text alone."""

from collections.abc import Iterator
from itertools import chain

import pandas as pd

from omicport.readers.formats import excel
from omicport.readers.opening import FilePath, Source, opened
from omicport.readers.tables.cells import texts_of
from omicport.readers.tables.header import find_header, is_filler
from omicport.readers.tables.table import NO_SELECT, choose
from omicport.readers.tables.text import Row, TextFile
from omicport_core.errors import InputError, counted, in_terms, listed
from omicport_core.names import match_names

_BYTES_PER_CELL = 60


def read_cells(path: FilePath, select: str | None = None) -> pd.DataFrame:
    """The cells below the header. Those that a row lacks at its end are empty."""
    with opened(path) as source:
        rows = _rows(source, select, None)
        header = find_header(rows)
        width, table = len(header.names), []
        for line, cells in _texts(source, chain(header.first_rows[header.note_rows :], rows)):
            if any(cells[width:]):
                raise InputError(
                    f"Line {line:,} has {counted(len(cells), 'cell')} where the header has {width:,}. "
                    "Put a cell that holds a separator in quotation marks."
                )
            table.append(cells[:width] + [""] * (width - len(cells)))
        if not table:
            raise InputError("It has no rows below its header. Save or download it again.")
        frame = pd.DataFrame(table, columns=header.names, dtype=str)
        return frame.loc[:, (frame.columns != "") | (frame != "").any().to_numpy()]


def sheet_with(path: FilePath, column: str) -> str | None:
    """Which of a workbook's several sheets has ``column``. None for any other file."""
    with opened(path) as source:
        if not source.start.startswith(excel.MAGIC) or len(sheets := excel.load_sheets(source, None)) < 2:
            return None
        headers = {name: find_header(excel.sheet_rows(sheet)).names for name, sheet in sheets.items()}
        having = [name for name, names in headers.items() if match_names(pd.Index([column]), names)[0] >= 0]
        if len(having) != 1:
            raise InputError(
                f"{len(having)} of its sheets ({listed(sheets)}) have a column {column!r}. Keep it in exactly one."
            )
        return having[0]


def read_lines(path: FilePath) -> list[list[str]]:
    """Every line that is not blank, split at its tabs."""
    with opened(path) as source:
        if lines := [cells for _, cells in _texts(source, _rows(source, None, "\t"))]:
            return lines
        raise InputError("It is empty, but for blank lines or comments. Save it again.")


def _rows(source: Source, select: str | None, separator: str | None) -> Iterator[Row]:
    if source.start.startswith(excel.MAGIC):
        with in_terms(NO_SELECT if select is None else {}):
            return excel.sheet_rows(choose(excel.load_sheets(source, select), select, "sheet")[1])
    text = TextFile(source)
    if "".join(text.upcoming(1)).startswith(("^", "!", "#ID = ")):
        return _soft_rows(text)
    return text.rows(separator or text.find_separator())


def _soft_rows(text: TextFile) -> Iterator[Row]:
    """The platform table of a file in GEO's SOFT format, which quotes nothing."""
    begun = False  # a table that is marked at its beginning must be marked at its end
    for line in text:
        if line.startswith("!platform_table_end"):
            return
        begun |= line.startswith("!platform_table_begin")
        if line[0] not in "^!#" and "\t" in line:
            yield text.line, line.rstrip("\n").split("\t")
    if begun:
        raise InputError(f"It is cut off: line {text.line:,} is the last, inside the table. Download it again.")


def _texts(source: Source, rows: Iterator[Row]) -> Iterator[tuple[int, list[str]]]:
    for line, cells in rows:
        if not is_filler(cells):
            texts = texts_of(cells)
            source.hold(_BYTES_PER_CELL * len(texts) + sum(map(len, texts)), copies=1.5)
            yield line, texts
