"""GCT 1.2 and 1.3, whose second line counts the rows and columns of values and of annotations."""

from dataclasses import replace

from omicport.readers.tables.grid import read_delimited
from omicport.readers.tables.table import Request, Table
from omicport.readers.tables.text import TextFile
from omicport_core.errors import InputError


def read_gct(text: TextFile, request: Request) -> Table:
    version, counts = next(text).split()[0], next(text, "").split()
    if version == "#1.2":
        counts = [*counts[:2], "1", "0"]  # the Description column
    if len(counts) != 4 or not all(count.isdecimal() and len(count) < 10 for count in counts):
        raise InputError(f"Line 2 must count the rows and columns, as GCT {version[1:]} requires. Save it again.")
    features, samples, feature_notes, sample_notes = map(int, counts)
    table = read_delimited(text, "\t", request, leading_text=1 + feature_notes)
    found = len(table.values) - sample_notes, int(sum(table.columns.names != ""))
    if found != (features, samples):
        raise InputError(
            f"Line 2 promises {features:,} rows and {samples:,} columns of values, but it has {found[0]:,} and "
            f"{found[1]:,}. It is cut off, or was edited: save it again, or correct line 2."
        )
    return replace(table, samples_in="columns", note_rows=sample_notes)
