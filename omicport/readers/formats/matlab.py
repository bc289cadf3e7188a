"""MATLAB's .mat files, v7 and v7.3."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from omicport.extras import import_extra
from omicport.readers import vocabulary
from omicport.readers.formats.hdf5 import require_room_for
from omicport.readers.formats.mat_layout import check_variables
from omicport.readers.opening import FilePath, Source, reading, require_room
from omicport.readers.tables.columns import Column, from_columns
from omicport.readers.tables.table import Axis, Request, Table, choose, names_of
from omicport_core.errors import InputError, listed
from omicport_core.labelled import unwrapped

MAGIC = (b"MATLAB ", b"# Created by Octave", b"Octave-1-")

_HEADER = 128
_COPIES = 2


def load_mat(path: FilePath) -> dict[str, Any]:
    """The variables of a .mat file, as mat-io converts them."""
    # Importing mat-io turns this option on for the whole process. The context puts it back.
    with reading(path, "a MATLAB file"), Path(path).open("rb") as file, pd.option_context("future.infer_string", True):
        matio, h5py = (import_extra(module, "matlab", "Reading a .mat file") for module in ("matio", "h5py"))
        header = file.read(_HEADER)
        if not header.startswith(MAGIC[0]):
            raise InputError("It is not in MATLAB's format. In MATLAB or Octave, write it with: save -v7 FILE.mat")
        if h5py.is_hdf5(path):
            with h5py.File(path) as root:
                require_room_for(root, _COPIES)
        else:
            check_variables(file, "<" if header.endswith(b"IM") else ">", _COPIES)
        return {name: value for name, value in matio.load_from_mat(path).items() if not name.startswith("__")}


def read_mat(source: Source, request: Request) -> Table:
    variables = dict(_flattened(load_mat(source.path)))
    with reading(source.path, "a MATLAB file"):
        numeric = {name: value for name, value in variables.items() if _is_numeric(value)}
        tables = {
            name: value for name, value in numeric.items() if min(value.shape) > 1 or isinstance(value, pd.DataFrame)
        }
        part, chosen = choose(tables if tables and request.select is None else numeric, request.select, "variable")
        if isinstance(chosen, pd.DataFrame):
            return replace(_from_table(chosen, request), part=part)
        require_room(8 * chosen.shape[0] * chosen.shape[1])
        values = np.require(chosen.toarray() if hasattr(chosen, "toarray") else chosen, np.float64, ["W", "E"])
        name = next(name for name, value in numeric.items() if value is chosen)
        beside = _beside(name, variables, tables)
        rows, columns = (_axis(vectors, request) for vectors in _vectors_by_axis(beside, values.shape))
        if request.id_column not in (None, rows.title, columns.title):
            raise InputError(f"It has no names called {request.id_column!r} that fit {part}. Correct --id-column.")
        return Table(values, rows, columns, part=part)


def _beside(name: str, variables: Mapping[str, Any], tables: Iterable[str]) -> dict[str, Any]:
    """What may describe a matrix. Its own struct's fields win, and a struct with another matrix is another study."""

    def struct_of(variable: str) -> str:
        return variable.rpartition(".")[0]

    own = struct_of(name)
    studies = {own, *filter(None, map(struct_of, tables))}
    outside = {other: value for other, value in variables.items() if struct_of(other) not in studies}
    return outside | {
        other.rpartition(".")[2]: value
        for other, value in variables.items()
        if struct_of(other) == own and other != name
    }


def _flattened(variables: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Variables, with the fields of a struct as ``name.field``."""
    for name, value in variables.items():
        if isinstance(value, np.ndarray) and value.dtype.names:  # each field of a struct array is a cell array
            fields = {field: value[field].item() if value.size == 1 else value[field] for field in value.dtype.names}
            yield from _flattened(fields, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _is_numeric(value: Any) -> bool:
    kind = getattr(getattr(value, "dtype", None), "kind", "O")
    return isinstance(value, pd.DataFrame) or (kind in "iuf" and value.ndim == 2 and min(value.shape) > 0)


def _from_table(frame: pd.DataFrame, request: Request) -> Table:
    columns = [_cells(column.to_numpy()) for _, column in frame.items()]
    row_names = names_of(() if isinstance(frame.index, pd.RangeIndex) else _cells(frame.index.to_numpy()))
    return from_columns(names_of(frame.columns), columns, request, row_names)


def _cells(vector: Any) -> Column:
    """A vector's elements. In a cell array each is an array of its own."""
    cells = np.asarray(vector).ravel()
    if cells.dtype != object:
        return cells
    return np.fromiter(map(unwrapped, cells), dtype=object, count=len(cells))


def _vectors_by_axis(variables: Mapping[str, Any], shape: tuple[int, ...]) -> list[dict[str, Column]]:
    """The vectors that are as long as the matrix has rows, and those as long as it has columns."""
    axes: list[dict[str, Column]] = [{}, {}]
    for name, value in variables.items():
        if isinstance(value, np.ndarray | pd.Categorical) and value.size in shape and value.size in value.shape:
            is_row_vector = value.ndim == 2 and value.shape[0] == 1
            axes[is_row_vector if shape[0] == shape[1] else shape.index(value.size)][name] = _cells(value)
    if shape[0] == shape[1] and bool(axes[0]) != bool(axes[1]):
        raise InputError(
            f"The matrix is square, so {listed(axes[0] or axes[1])} could name its rows or its columns. "
            "Save the row names as a column vector and the column names as a row vector, or save a table."
        )
    return axes


def _axis(vectors: dict[str, Column], request: Request) -> Axis:
    """Of the vectors along an axis, one holds its names and the others are notes."""
    texts = {name: names_of(cells) for name, cells in vectors.items() if cells.dtype.kind not in "biuf"}
    distinct = [
        name for name, names in texts.items() if 2 * names.nunique() > len(names) and name not in request.annotations
    ]
    named = [name for name in vectors if vocabulary.ANY_IDS.fullmatch(name)]
    titles = (
        [request.id_column]
        if request.id_column in vectors
        else [name for name in distinct if name in named] or distinct or named
    )
    if len(titles) > 1:
        raise InputError(f"Its names could be any of {listed(titles)}. Pick one with --id-column NAME.")
    return Axis(names_of(vectors[titles[0]]), titles[0], vectors) if titles else Axis(notes=vectors)
