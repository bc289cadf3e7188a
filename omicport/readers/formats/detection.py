"""Telling the formats apart, by content: a file's extension is often wrong."""

from omicport.readers.formats import excel, gct, geo, h5ad, matlab, parquet, r
from omicport.readers.opening import Source
from omicport.readers.tables.grid import read_delimited
from omicport.readers.tables.table import Request, Table
from omicport.readers.tables.text import TextFile
from omicport_core.errors import InputError, term

_READ_AS_STREAM = {excel.MAGIC: excel.read_workbook, r.MAGIC: r.read_r}
_READ_BY_PATH = {matlab.MAGIC: matlab.read_mat, (b"PAR1\x15",): parquet.read_parquet, (b"\x89HDF",): h5ad.read_h5ad}


def read_table(source: Source, request: Request) -> Table:
    start = source.start
    for magic, read in (_READ_AS_STREAM | _READ_BY_PATH).items():
        if start.startswith(magic):
            if magic in _READ_BY_PATH and source.stream is not source.stored:
                raise InputError("This format cannot be read while it is compressed. Unpack the file first.")
            return read(source, request)
    if request.select is not None:
        raise InputError(f"It is a text file, with no sheets or layers to choose from. Leave out {term('--select')}.")
    text = TextFile(source)
    first = next((line for line in text.upcoming() if line.strip()), "")
    if first.startswith(("!Series_", "!Sample_", "!series_matrix", "^")):
        return geo.read_series(text, request)
    if text.upcoming(1) == [first] and first.split()[:1] in (["#1.2"], ["#1.3"]):
        return gct.read_gct(text, request)
    return read_delimited(text, text.find_separator(), request)
