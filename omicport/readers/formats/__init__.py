"""From bytes to raw tables. The content tells the format, since a file's extension is often wrong."""

from omicport.readers.formats import excel, geo, matlab, parquet, r, single_cell
from omicport.readers.formats.text import Lines, read_delimited
from omicport.readers.opening import Source
from omicport.readers.table import Table
from omicport_core.errors import InputError

_BINARY = (  # first bytes, the parser, what it calls its tables, and whether it can read a compressed stream
    (excel.MAGIC, excel.read_workbook, "sheet", True),
    (r.MAGIC, r.read_r, "variable", True),
    ((b"%%MatrixMarket",), single_cell.read_matrix_market, "layer", True),
    (matlab.MAGIC, matlab.read_mat, "variable", False),
    ((b"PAR1\x15",), parquet.read_parquet, "table", False),
    ((b"\x89HDF",), single_cell.read_hdf5, "layer", False),
)


def parse(source: Source, select: str | None, as_text: bool = False) -> tuple[str, dict[str, Table]]:
    """What the file calls its tables, and each by name. A hidden one is among them only if ``select`` names it.

    With ``as_text``, a text file's cells stay as written.
    """
    for magic, read, noun, streams in _BINARY:
        if source.start.startswith(magic):
            if not streams and source.stream is not source.stored:
                raise InputError("This format cannot be read while it is compressed. Unpack the file first.")
            return noun, {name: table for name, table in read(source).items() if name == select or not table.hidden}
    lines = Lines(source)
    first = next((line for line in lines.head if line.strip()), "")
    if first.startswith(("!", "^", "#ID = ")):
        return "table", {"": geo.read_soft(lines, as_text)}
    if first.split()[:1] in (["#1.2"], ["#1.3"]):
        return "table", {"": geo.read_gct(lines)}
    if first.startswith("<Header>"):
        raise InputError(
            "It is a NanoString RCC file, which holds one sample. Export all lanes as one table from nSolver."
        )
    return "table", {"": read_delimited(lines, lines.find_separator(), as_text)}
