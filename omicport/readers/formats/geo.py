"""GEO series matrix files."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from omicport.readers.tables.grid import read_delimited
from omicport.readers.tables.table import Request, Table
from omicport.readers.tables.text import Row, TextFile
from omicport_core.errors import InputError

_BEGIN, _END = "!series_matrix_table_begin", "!series_matrix_table_end"


def read_series(text: TextFile, request: Request) -> Table:
    fields = _sample_fields(text)
    table = read_delimited(text, "\t", request, _table_rows(text))
    if not len(table.values):
        raise InputError(
            "This GEO series matrix has no table of values, as is usual for sequencing studies. "
            "Download the counts from the series' supplementary files."
        )
    return replace(table, columns=replace(table.columns, notes=_notes(fields, table)), samples_in="columns")


def _sample_fields(text: TextFile) -> list[list[str]]:
    """The "!Sample_" lines, split. GEO escapes no quotation marks, and lets line breaks into its cells."""
    lines: list[list[str]] = []
    for line in text:
        if line.startswith(_BEGIN):
            joined = (" ".join(parts) for parts in lines if parts[0].startswith("!Sample_"))
            return [[cell.strip().removeprefix('"').removesuffix('"') for cell in line.split("\t")] for line in joined]
        if line.startswith("!") or not lines:
            lines.append([])
        lines[-1].append(line.rstrip("\n"))
        text.source.hold(len(line), copies=4)
    raise InputError(f"This GEO file has no table: it is cut off, or is no series matrix, for it lacks {_BEGIN}.")


def _table_rows(text: TextFile) -> Iterator[Row]:
    for line, cells in text.rows("\t"):
        if cells and cells[0].startswith(_END):
            return
        yield line, cells
    raise InputError(f"It is cut off: line {text.line:,} is the last, and {_END} never came. Download it again.")


def _notes(fields: list[list[str]], table: Table) -> dict[str, list[str]]:
    """Characteristics go by their keys, because GEO shifts them up where a sample lacks one."""
    count = table.values.shape[1]
    characteristics: dict[str, list[str]] = defaultdict(lambda: [""] * count)
    standard = characteristics.copy()
    for field, *cells in fields:
        name = field.removeprefix("!Sample_")
        if any(cells[count:]) or len(cells) < count - sum(table.columns.names == ""):
            raise InputError(f"Its {field} line has {len(cells):,} cells for {count:,} samples. Download it again.")
        for sample, cell in enumerate(cells[:count]):
            key, colon, value = cell.partition(":")
            if name.startswith("characteristics") and colon:
                notes, key = characteristics, key.strip() + (" (ch2)" if name.endswith("ch2") else "")
            else:
                notes, key, value = standard, name, cell
            if value := value.strip():
                notes[key][sample] = f"{earlier}; {value}" if (earlier := notes[key][sample]) else value
    # Characteristics first, since messages list the first few names. One called "status" or "type" hides GEO's own.
    return {**characteristics, **{key: cells for key, cells in standard.items() if key not in characteristics}}
