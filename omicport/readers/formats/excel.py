"""Excel workbooks."""

import io
import re
import zipfile
from dataclasses import replace

from omicport.readers.formats.header import find_header, is_filler
from omicport.readers.formats.text import Grid
from omicport.readers.opening import Source, parsing, require_room
from omicport.readers.table import Table
from omicport_core.errors import InputError

MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # xlsx, and the older xls
_BYTES_PER_CELL = 100


def read_workbook(source: Source) -> dict[str, Table]:
    tables = {}
    sheets, hidden = load_sheets(source)
    for name, rows in sheets.items():
        columns, above = find_header(rows[:50])
        grid = Grid(columns, rows[above:200], separator=None)
        grid.add_rows(enumerate(rows[above:]))
        tables[name] = replace(grid.table(), hidden=name in hidden)
    return tables


def load_sheets(source: Source) -> tuple[dict[str, list[list]], set[str]]:
    """The rows of every sheet that has any, and the names of the hidden sheets."""
    import python_calamine as calamine

    content, sheets = source.read(copies=3), {}
    with parsing(source.path, "an Excel workbook"):
        if content.startswith(MAGIC[0]):
            _require_room(zipfile.ZipFile(io.BytesIO(content)))
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        hidden = {sheet.name for sheet in book.sheets_metadata if sheet.visible != calamine.SheetVisibleEnum.Visible}
        for name in book.sheet_names:
            sheet = book.get_sheet_by_name(name)
            cells = sheet.iter_rows(preserve_errors=True) if sheet.height else ()
            sheets[name] = [row for row in cells if not is_filler(row)]
    return {name: rows for name, rows in sheets.items() if rows}, hidden


def _require_room(archive: zipfile.ZipFile) -> None:
    """calamine lays out each sheet's whole range, and ends the process if it cannot."""
    if not any(name.startswith(("xl/", "content.xml")) for name in archive.namelist()):
        raise InputError("It is a zip archive, and no workbook. Unpack it, and give the table that it holds.")
    size = 0
    for member in archive.infolist():
        size += 2 * member.file_size
        for letters, height in re.findall(rb'<dimension ref="\w+:([A-Z]{1,3})(\d+)"', archive.open(member).read(4096)):
            width = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))
            size += _BYTES_PER_CELL * width * int(height)
    require_room(size)
