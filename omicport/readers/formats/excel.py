"""Excel workbooks."""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from omicport.readers.opening import Source, reading, require_room
from omicport.readers.tables.cells import is_number, text_of
from omicport.readers.tables.grid import Grid
from omicport.readers.tables.header import find_header
from omicport.readers.tables.table import Request, Table, choose
from omicport.readers.tables.text import Row
from omicport_core.errors import InputError

MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # xlsx, and the older xls

_LAST_CELL = re.compile(rb'<dimension ref="\w+:([A-Z]{1,3})(\d+)"')
_BYTES_PER_CELL = 48  # calamine's, and ours


def read_workbook(source: Source, request: Request) -> Table:
    sheets = load_sheets(source, request.select)
    if request.select is None:
        sheets = {name: sheet for name, sheet in sheets.items() if _holds_numbers(sheet)} or sheets
    part, sheet = choose(sheets, request.select, "sheet")
    rows = sheet_rows(sheet)
    header = find_header(rows)
    grid = Grid(header, request, separator=None)
    for row in chain(header.first_rows, rows):
        grid.add_row(*row)
    return replace(grid.table(), part=part)


def load_sheets(source: Source, select: str | None) -> dict[str, Any]:
    """The selected sheet if it is there, or else every visible one that has cells."""
    import python_calamine as calamine

    content = io.BytesIO(source.read(copies=3))
    with reading(source.path, "an Excel workbook"):
        if zipfile.is_zipfile(content):
            _require_room(zipfile.ZipFile(content))
        content.seek(0)
        with calamine.CalamineWorkbook.from_filelike(content) as book:
            visible = [
                sheet.name for sheet in book.sheets_metadata if sheet.visible == calamine.SheetVisibleEnum.Visible
            ]
            sheets = {
                name: book.get_sheet_by_name(name) for name in ([select] if select in book.sheet_names else visible)
            }
    return {name: sheet for name, sheet in sheets.items() if sheet.height}


def sheet_rows(sheet: Any) -> Iterator[Row]:
    return enumerate(sheet.iter_rows(preserve_errors=True), 1)


def _holds_numbers(sheet: Any) -> bool:
    """Whether a sheet could be the table, rather than a page of notes."""
    rows = (cells for _, cells in islice(sheet_rows(sheet), 200))
    return sheet.width > 1 and any(is_number(text_of(cell)) for cells in rows for cell in cells)


def _require_room(archive: zipfile.ZipFile) -> None:
    """calamine lays out each sheet's whole range, and ends the process if it cannot."""
    members = archive.infolist()
    if not any(member.filename.startswith(("xl/", "content.xml")) for member in members):
        raise InputError("It is a zip archive, and no workbook. Unpack it, and give the table that it holds.")
    size = 2 * sum(member.file_size for member in members)
    for member in members:
        with archive.open(member) as part:
            if last := _LAST_CELL.search(part.read(4096)):
                width = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(last[1][::-1]))
                size += _BYTES_PER_CELL * width * int(last[2])
    require_room(size)
