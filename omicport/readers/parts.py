"""Choosing one of a file's tables, and joining to it the vectors that lie beside it in a workspace."""

from dataclasses import replace

import numpy as np
import pandas as pd

from omicport.readers.formats import parse
from omicport.readers.opening import Source
from omicport.readers.request import option
from omicport.readers.table import Axis, Table
from omicport_core.errors import InputError, listed


def read_table(source: Source, select: str | None) -> tuple[str, Table]:
    """The selected table, or the only one that holds measurements, and a phrase that names it."""
    noun, tables = parse(source, select)
    likely = [name for name, table in tables.items() if _holds_measurements(table, tables)]
    name = choose(likely if likely and select is None else list(tables), select, noun)
    table = _with_neighbours(name, tables, likely) if noun == "variable" else tables[name]
    return name and f"{noun} {name!r}", table


def _with_neighbours(name: str, tables: dict[str, Table], likely: list[str]) -> Table:
    """A struct or list with a matrix of its own is another study. The table's own fields come last, and so win."""
    parents = {other: other.rpartition(".")[0] for other in tables}
    other_studies = {parents[other] for other in likely} - {"", parents[name]}
    neighbours = [other for other in tables if other not in (name, *likely) and parents[other] not in other_studies]
    table, (height, width) = tables[name], tables[name].values.shape
    for other in sorted(neighbours, key=lambda other: parents[other] == parents[name]):
        rows, columns = _with_notes(table.rows, height, tables[other]), _with_notes(table.columns, width, tables[other])
        table = replace(table, rows=rows, columns=columns)
    return table


def choose(names: list[str], select: str | None, noun: str) -> str:
    if select in names or (select is None and len(names) == 1):
        return select or names[0]
    if names == [""]:
        raise InputError(f"It has no sheets, variables or layers to choose from. Leave out {option('select')}.")
    if not names:
        raise InputError("It holds no table that can be read. Save the measurements as CSV.")
    fault = f"no {noun} {select!r}, but has" if select else f"{len(names)} {noun}s to choose from:"
    advice = f"Pick one, as in {option('select', names[0])}" if option("select") else "Save one as a file of its own"
    raise InputError(f"It has {fault} {listed(names, 20)}. {advice}.")


def _holds_measurements(table: Table, tables: dict[str, Table]) -> bool:
    """A vector does not, nor does a page of notes, nor a narrow data frame that is as long as a side of a matrix."""
    height, width = table.values.shape
    if table.kind == "matrix" or len(tables) == 1:
        return True
    shapes = [other.values.shape for other in tables.values() if other.kind == "matrix"]
    numeric = int(np.sum(~np.isnan(table.values[:200]).all(axis=0))) - len(table.columns.described)
    describes_matrix = any(height in shape and 2 * height * numeric <= np.prod(shape) for shape in shapes)
    return width > 1 and numeric > 0 and not describes_matrix


def _with_notes(axis: Axis, length: int, other: Table) -> Axis:
    """The axis with the columns of ``other`` as notes, if they fit it. Ids, where both have them, decide the order."""
    if len(other.values) != length:
        return axis
    frame = other.frame()
    for _, ids in frame.items():
        if len(axis.names) and ids.is_unique and axis.names.isin(ids).all():
            frame = frame.iloc[pd.Index(ids).get_indexer(axis.names)]
            break
    else:
        if len(axis.names) and len(other.rows.names) and not other.rows.names.str.isdigit().all():
            return axis  # it names other samples or genes
    return replace(axis, notes={**axis.notes, **{name: cells.tolist() for name, cells in frame.items() if name}})
