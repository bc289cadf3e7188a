"""Tables under a header of their own: GEO's series matrices, DataSets and platforms, and GCT."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from omicport.readers.formats.text import Lines, read_delimited
from omicport.readers.table import Axis, Table
from omicport_core.errors import InputError


def read_soft(lines: Lines, as_text: bool) -> Table:
    """The first table in a GEO file, with what the lines above it say of its samples."""
    fields: list[str] = []
    begin = ""
    for [line] in iter(lambda: lines.take(1), []):
        if line.startswith("!") and line.rstrip().endswith("_table_begin"):
            begin = line.strip()
            break
        if line.startswith(("!", "^", "#")) or not fields:
            fields.append(line)
        elif line.startswith("ID\t"):  # a platform's table, saved from its web page
            lines.rest = _table_lines(lines.rest, "", line)
            return read_delimited(lines, "\t", as_text)
        else:  # GEO lets line breaks into its cells
            fields[-1] += " " + line
    if not begin or (begin.startswith("!platform") and not as_text):
        raise InputError("This GEO file has no table of samples. Give a series matrix or a DataSet.")
    lines.rest = _table_lines(lines.rest, begin.replace("_begin", "_end"))
    table = read_delimited(lines, "\t", as_text)
    names = table.columns.names.tolist()
    if not len(table.values):
        raise InputError("This GEO file has no table of values. Download them from the series' supplementary files.")
    notes: dict[str, list[str]] = defaultdict(lambda: [""] * len(names))
    for key, column, value in _sample_facts(fields, names):
        notes[key][column] = f"{notes[key][column]}; {value}".removeprefix("; ")
    others = [column for column, name in enumerate(names) if not name.startswith("GSM")]
    described = others if begin.startswith("!dataset") else [0]
    return replace(table, columns=replace(table.columns, notes=dict(notes), described=described), samples_in="columns")


def _table_lines(lines: Iterator[str], end: str, *first: str) -> Iterator[str]:
    yield from first
    for line in lines:
        if end and line.startswith(end):
            return
        yield line if end.startswith("!series") else line.replace('"', "")  # the other tables quote nothing
    if end:
        raise InputError(f"It is cut off: {end} never came. Download it again.")


def _sample_facts(fields: list[str], names: list[str]) -> list[tuple[str, int, str]]:
    """Key, column and value. Characteristics go by their keys, because GEO shifts them up where a sample lacks one."""
    characteristics, standard, subset = [], [], {}
    for field in fields:
        name, *cells = (cell.strip().strip('"') for cell in field.split("\t"))
        if name.startswith("!Sample_"):
            if any(cells[len(names) - 1 :]) or len(cells) < sum(map(bool, names[1:])):
                raise InputError(f"Its {name} line has {len(cells):,} cells for {len(names) - 1:,} samples. Mend it.")
            for column, cell in enumerate(cells[: len(names) - 1], 1):
                key, colon, value = cell.partition(":")
                if "characteristics" in name and colon:
                    characteristics.append((key.strip() + " (ch2)" * name.endswith("ch2"), column, value.strip()))
                elif cell:
                    standard.append((name.removeprefix("!Sample_"), column, cell))
        elif name.startswith("!subset_"):  # a DataSet's groups of samples
            key, _, subset[key] = name.removeprefix("!subset_").partition(" = ")
            if {"type", "description", "sample_id"} <= subset.keys():
                members = [names.index(sample) for sample in subset.pop("sample_id").split(",") if sample in names]
                characteristics += [(subset["type"], column, subset["description"]) for column in members]
                subset.clear()
    keys = {key for key, _, _ in characteristics}
    return characteristics + [fact for fact in standard if fact[0] not in keys]


def read_gct(lines: Lines) -> Table:
    """GCT 1.2 and 1.3, whose second line counts the rows and columns of values and of annotations."""
    version, *counts = " ".join(lines.take(2)).split()
    counts = [*counts[:2], "1", "0"] if version == "#1.2" else counts
    if len(counts) != 4 or not all(count.isdecimal() and len(count) < 10 for count in counts):
        raise InputError(f"Line 2 must count the rows and columns, as GCT {version[1:]} requires. Save it again.")
    features, samples, feature_notes, sample_notes = map(int, counts)
    table = read_delimited(lines, "\t")
    height, width = len(table.values) - sample_notes, sum(table.columns.names[1 + feature_notes :] != "")
    if (height, width) != (features, samples):
        promise = f"Line 2 promises {features:,} rows and {samples:,} columns of values"
        raise InputError(f"{promise}, but it has {height:,} and {width:,}. Get the file again, or correct that line.")
    columns = replace(table.columns, described=range(1 + feature_notes))
    return replace(table, rows=Axis(described=range(sample_notes)), columns=columns, samples_in="columns")
