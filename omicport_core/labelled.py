"""Arrays and tables as callers pass them, turned into float64 values with their labels."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from omicport_core.errors import InputError, counted, listed

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]
Flags = NDArray[np.bool_]
Sparse = Any  # a SciPy sparse array; SciPy is imported only once there is one
Data = TypeVar("Data")

_NUMERIC_KINDS = "biuf"


@dataclass(frozen=True)
class Matrix:
    """A matrix that is only read, and the labels that it came with.

    The values are float64 in any memory layout, or a SciPy sparse array of any format and numeric type.
    """

    values: Floats | Sparse
    rows: pd.Index | None = None
    columns: pd.Index | None = None

    @property
    def is_sparse(self) -> bool:
        return is_sparse(self.values)

    def place(self, row: int, column: int, row_noun: str = "row", column_noun: str = "column") -> str:
        """Name a cell for a message: by its labels if it has them, or else by position."""
        row_name = row if self.rows is None else self.rows[row]
        column_name = column if self.columns is None else self.columns[column]
        return f"{row_noun} {row_name}, {column_noun} {column_name}"


def is_sparse(data: object) -> bool:
    return hasattr(type(data), "tocsr")


def as_matrix(data: Any, name: str) -> Matrix:
    """View ``data`` as a non-empty dense matrix, copying only if its type requires it. Missing values become NaN."""
    if isinstance(data, Matrix):
        return Matrix(as_floats(data.values, name), data.rows, data.columns) if data.is_sparse else data
    values = as_floats(data, name)
    if values.ndim != 2:
        raise InputError(f"{name} must be a matrix or a DataFrame, but its shape is {values.shape}.")
    if values.size == 0:
        raise InputError(f"{name} is empty: its shape is {values.shape}. It needs at least one row and one column.")
    return Matrix(values, data.index, data.columns) if isinstance(data, pd.DataFrame) else Matrix(values)


def as_floats(data: Any, name: str) -> Floats:
    """View numeric ``data`` of any shape as read-only float64 values. Text is refused, even if it spells numbers."""
    if isinstance(data, pd.DataFrame | pd.Series):
        values = _table_values(data, name)
    elif hasattr(data, "toarray"):
        values = _array_values(data.toarray(), name)
    else:
        values = _array_values(data, name)
    # A read-only view protects the caller's data, and lets one compiled kernel serve every input.
    values = values.view()
    values.flags.writeable = False
    return values


def _table_values(table: pd.DataFrame | pd.Series, name: str) -> Floats:
    frame = table.to_frame() if isinstance(table, pd.Series) else table
    # Asking for the types of many thousand columns costs more than the methods do, so try the values first.
    values = table.to_numpy()
    if values.dtype.kind in _NUMERIC_KINDS:
        return values.astype(np.float64, copy=False)
    frame = frame.infer_objects()
    others = [column for column, dtype in frame.dtypes.items() if dtype.kind not in _NUMERIC_KINDS]
    if others:
        where = name if table.ndim == 1 else f"{name} has {counted(len(others), 'column')} ({listed(others)}) that"
        raise InputError(f"{where} must hold only numbers. Drop what is not a measurement, or move it to the index.")
    return frame.to_numpy(dtype=np.float64, na_value=np.nan).reshape(table.shape)


def _array_values(data: Any, name: str) -> Floats:
    try:
        values = np.asanyarray(data)
    except ValueError:
        raise InputError(f"{name} has rows of different lengths. Give every row one value per column.") from None
    if values.dtype == object and values.ndim in (1, 2):  # to_numpy() gives this for pandas' nullable types
        return _table_values(pd.Series(values.ravel()), name).reshape(values.shape)
    if hasattr(data, "by_feature"):
        raise InputError(
            f"{name} is a whole Study. Pass its .by_sample to involbp, or its .by_feature to metafeatures."
        )
    if values.dtype.kind not in _NUMERIC_KINDS:
        raise InputError(f"{name} must hold real numbers, not {values.dtype.name} values. Convert it to float first.")
    floats = values.astype(np.float64, copy=False)
    return np.asarray(np.ma.filled(floats, np.nan))


def as_text(labels: Iterable[object]) -> pd.Index:
    """Labels as strings, which is how they are matched. A missing label becomes the empty string."""
    index = labels if isinstance(labels, pd.Index) else pd.Index(list(labels), dtype=object, tupleize_cols=False)
    if index.inferred_type == "string" and not index.hasnans:
        return index
    return pd.Index(["" if pd.isna(label) else str(label) for label in index.to_flat_index()], dtype=object)


def unwrapped(cell: object) -> object:
    """What a cell of a MATLAB cell array holds, however deep. None unless that is a single thing."""
    while isinstance(cell, np.ndarray):
        cell = cell.item() if cell.size == 1 else None
    return cell


def is_labelled(index: pd.Index | None) -> bool:
    """Whether an index carries ids. pandas' default 0 … n−1 does not."""
    if index is None:
        return False
    is_default = index.dtype.kind in "iu" and index.equals(pd.RangeIndex(len(index)))
    return not is_default


def has_column_names(data: object) -> bool:
    return isinstance(data, pd.DataFrame) and is_labelled(data.columns)


def aligned(data: Data, ids: pd.Index | None, name: str, ids_name: str) -> Data:
    """Put the rows of labelled ``data`` in the order of ``ids``. If either has no ids, ``data`` stays as it is."""
    if not isinstance(data, pd.Series | pd.DataFrame) or ids is None:
        return data
    if not (is_labelled(ids) and is_labelled(data.index)):
        _refuse_shuffled_numbers(data, ids, name, ids_name)
        return data
    have, want = as_text(data.index), as_text(ids)
    if have.equals(want):
        return data
    advice = f"Give both the same ids, or pass {name}.to_numpy() to pair them by position."
    repeated = have[have.duplicated()].union(want[want.duplicated()]).unique()
    if len(repeated):
        raise InputError(f"{name} cannot be matched to {ids_name}, because ids repeat: {listed(repeated)}. {advice}")
    lacking, extra = want.difference(have, sort=False), have.difference(want, sort=False)
    if len(lacking) or len(extra):
        faults = [f"{verb} {listed(ids)}" for verb, ids in (("lacks", lacking), ("also has", extra)) if len(ids)]
        raise InputError(f"The ids of {name} do not match {ids_name}: it {', and '.join(faults)}. {advice}")
    return data.iloc[have.get_indexer(want)]


def _refuse_shuffled_numbers(data: pd.Series | pd.DataFrame, ids: pd.Index, name: str, ids_name: str) -> None:
    """Refuse rows that are numbered 0 … n−1 on both sides, in different orders.

    If one side was shuffled, they pair by number. If both were and one was then renumbered, they pair by position.
    Nothing tells which.
    """
    if ids.equals(data.index) or not all(index.dtype.kind in "iu" for index in (ids, data.index)):
        return
    if not data.index.sort_values().equals(ids.sort_values()):
        return
    paired_by_number = data.loc[ids].set_axis(data.index)
    if not paired_by_number.equals(data):
        raise InputError(
            f"{name} and {ids_name} are both numbered 0 to {len(ids) - 1:,}, but in different orders. "
            f"Sort both by their index to pair them by number, or pass {name}.to_numpy() to pair them by position."
        )
