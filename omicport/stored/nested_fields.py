"""Any argument or result, as nested fields of numbers and text that R can read too.

A single number, flag or text is stored as itself. Anything else is a set of fields, of which ``.kind`` tells how to
read the others. Reading runs no code but the constructors of omicport's own result classes.
"""

import dataclasses
from collections.abc import Callable, Collection, Mapping, Set
from functools import cache
from typing import Any, get_args

import numpy as np
import pandas as pd

import involbp
import metafeatures
from omicport.stored.fields import Fields
from omicport.stored.models import model_fields, model_from
from omicport_core.errors import InputError
from omicport_core.labelled import Matrix, is_labelled, is_sparse

KIND = ".kind"
Node = dict[str, Any]

_LARGEST_R_INTEGER = 2**31 - 1
_CONTAINERS: dict[str, Callable[[Any], Any]] = {"list": list, "tuple": tuple, "set": set}
_SHORTEST_SHARED = 20  # names in a list that is worth storing only once


class StoredResult(dict[str, Any]):
    """The fields of a result as they were stored, whatever fields its class has today."""


class Encoder:
    """Turns values into fields. Names that recur, as the genes do in each attractor of a scan, are stored once."""

    def __init__(self) -> None:
        self._shared_names: dict[tuple[str, ...], int] = {}

    def encode(self, value: Any) -> Any:
        if isinstance(value, np.generic | np.ndarray) and value.ndim == 0:
            value = value.item()
        if value is None or value is pd.NA or value is pd.NaT:
            return {KIND: "none"}
        if isinstance(value, int) and abs(value) > _LARGEST_R_INTEGER:
            return {KIND: "integer", "digits": str(value)}
        if isinstance(value, str):
            return str(value)
        if isinstance(value, int | float):
            return value
        if isinstance(value, involbp.InvOLBPModel):
            return {KIND: "model", **model_fields(value)}
        if dataclasses.is_dataclass(value) and _stored_class(type(value).__name__) is type(value):
            fields = {name: self.encode(field) for name, field in fields_of(value).items()}
            return {KIND: "object", ".class": type(value).__name__, **fields}
        if isinstance(value, pd.DataFrame):
            return self._table(value)
        if isinstance(value, pd.Series):
            labels = self._labels(rows=value.index)
            return {KIND: "series", **self._column(value), **labels, "name": self.encode(value.name)}
        if isinstance(value, pd.Index | pd.api.extensions.ExtensionArray):
            return {KIND: "index", **self._column(pd.Index(value).to_flat_index())}
        if isinstance(value, np.ndarray):
            return self._array(value)
        if is_sparse(value):
            return _sparse(value)
        if isinstance(value, Mapping):
            return {KIND: "dict", "keys": self.encode(list(value)), "items": self.encode(list(value.values()))}
        if isinstance(value, Set):
            return {KIND: "set", **self._items(sorted(value, key=str))}
        if isinstance(value, Collection) and not isinstance(value, bytes):
            return {KIND: "tuple" if isinstance(value, tuple) else "list", **self._items(list(value))}
        raise InputError(
            f"A {type(value).__name__} cannot be recorded. Only numbers, names, tables and omicport's results can, "
            "and lists and dicts of them."
        )

    def _table(self, table: pd.DataFrame) -> Node:
        labels = self._labels(rows=table.index, columns=table.columns)
        dtypes = set(table.dtypes)
        all_flags = dtypes == {np.dtype(bool)}
        if table.size and (all_flags or all(_is_plain(dtype, "iuf") for dtype in dtypes)):
            types = self._names([dtype.name for dtype in table.dtypes]) if len(dtypes) > 1 else None
            return {KIND: "matrix", **_numbers(table.to_numpy()), **labels, "column_types": types}
        columns = [self._column(column) for _, column in table.items()]
        return {KIND: "table", "length": len(table), "data": columns, **labels}

    def _labels(self, **axes: pd.Index) -> Node:
        return {name: self._column(axis.to_flat_index()) for name, axis in axes.items() if is_labelled(axis)}

    def _array(self, array: Any) -> Node:
        if np.ma.is_masked(array):
            array = array.astype(np.float64).filled(np.nan)
        if _is_plain(array.dtype, "biuf"):
            return {KIND: "array", **_numbers(np.asarray(array))}
        return {KIND: "array", **self._items(array.ravel().tolist()), "shape": np.array(array.shape)}

    def _column(self, column: pd.Series | pd.Index) -> Node:
        """The values of a Series or an Index, with their type."""
        dtype = column.dtype
        if isinstance(dtype, pd.CategoricalDtype):
            codes = pd.Categorical(column).codes
            return {**_numbers(codes), "categories": self._column(dtype.categories), "ordered": bool(dtype.ordered)}
        if isinstance(dtype, pd.SparseDtype) or _is_plain(dtype, "biuf"):
            return _numbers(column.to_numpy())
        missing = np.asarray(column.isna())
        present = column[~missing] if missing.any() else column
        items = (present.astype(str) if dtype.kind in "mM" else present).tolist()
        return {**self._items(items), "missing": np.flatnonzero(missing), "column_type": str(dtype)}

    def _items(self, items: list[Any]) -> Node:
        types = set(map(type, items))
        if types == {str}:
            return self._names(items)
        if types in ({bool}, {float}) or (types == {int} and max(map(abs, items)) <= _LARGEST_R_INTEGER):
            return _numbers(np.array(items))
        # Each in a field of its own, or a list of single numbers would come back from R in another shape.
        return {"items": [{"item": self.encode(item)} for item in items]}

    def _names(self, names: list[str]) -> Node:
        if len(names) < _SHORTEST_SHARED:
            return {"text": np.array(names, dtype=object)}
        unused_number = len(self._shared_names)
        number = self._shared_names.setdefault(tuple(names), unused_number)
        return {"shared": number, "text": np.array(names, dtype=object) if number == unused_number else None}


class Decoder:
    """Reads what one :class:`Encoder` wrote, in the same order."""

    def __init__(self) -> None:
        self._shared_names: dict[int, list[str]] = {}

    def decode(self, stored: Any, *, as_objects: bool) -> Any:
        """Without ``as_objects``, an instance of one of our classes comes back as a :class:`StoredResult`."""
        if not isinstance(stored, Mapping):
            return np.asarray(stored).item()
        node = Fields(stored)
        match node.text(KIND):
            case "none":
                return None
            case "integer":
                return int(node.text("digits"))
            case "model":
                return model_from(node)
            case "object":
                return self._object(node, as_objects)
            case "matrix" | "table":
                return self._table(node)
            case "series":
                return self._series(node)
            case "index":
                return _index_of(self._column(node))
            case "array" if "shape" in node:
                return _objects(self._items(node, as_objects)).reshape(node["shape"])
            case "array":
                return _array_of(node)
            case "sparse":
                return _sparse_of(node)
            case "dict":
                keys, items = (self.decode(node[name], as_objects=as_objects) for name in ("keys", "items"))
                return dict(zip(keys, items, strict=True))
            case container:
                return _CONTAINERS[container](self._items(node, as_objects))

    def _object(self, node: Fields, as_objects: bool) -> Any:
        fields = {name: self.decode(node[name], as_objects=as_objects) for name in node if not name.startswith(".")}
        if not as_objects:
            return StoredResult(fields)
        found = _stored_class(node.text(".class"))
        if found is None:
            raise InputError(f"It holds a {node.text('.class')}, which this omicport does not know. Upgrade omicport.")
        return found(**fields)

    def _table(self, node: Fields) -> pd.DataFrame:
        rows, columns = self._axis(node, "rows"), self._axis(node, "columns")
        if "values" in node:
            table = pd.DataFrame(_array_of(node), copy=False)
        else:
            data = {number: self._column(Fields(column)) for number, column in enumerate(node["data"])}
            table = pd.DataFrame(data, pd.RangeIndex(int(node.number("length"))))
        if "column_types" in node:
            table = table.astype(dict(enumerate(self._items(node.part("column_types"), as_objects=False))))
        if rows is not None:
            table.index = rows
        if columns is not None:
            table.columns = columns
        return table

    def _series(self, node: Fields) -> pd.Series:
        rows = self._axis(node, "rows")
        series = self._column(node)
        series.name = self.decode(node["name"], as_objects=False)
        return series if rows is None else series.set_axis(rows)

    def _axis(self, node: Fields, name: str) -> Any:
        return _index_of(self._column(node.part(name))) if name in node else None

    def _column(self, node: Fields) -> pd.Series:
        if "categories" in node:
            categories = self._axis(node, "categories")
            return pd.Series(pd.Categorical.from_codes(_array_of(node), categories, node.flag("ordered")))
        if "column_type" not in node:
            return pd.Series(_array_of(node))
        items = self._items(node, as_objects=False)
        missing = node.vector("missing").astype(np.intp)
        values = np.full(len(items) + len(missing), None)
        values[np.delete(np.arange(len(values)), missing)] = _objects(items)
        column = pd.Series(values, dtype=object)
        column_type = node.text("column_type")
        if column_type == "str":  # pandas 3's type for text. Asked for by name, pandas 2 would spell missing values out
            return column.infer_objects()
        return column.astype(pd.api.types.pandas_dtype(column_type))

    def _items(self, node: Fields, as_objects: bool) -> list[Any]:
        if "shared" in node:
            number = int(node.number("shared"))
            if "text" in node:
                self._shared_names[number] = node.names("text")
            return self._shared_names[number]
        if "text" in node:
            return node.names("text")
        if "values" in node:
            return list(_array_of(node).tolist())
        return [self.decode(entry["item"], as_objects=as_objects) for entry in node["items"]]


def fields_of(instance: Any) -> dict[str, Any]:
    """What the constructor of a dataclass took."""
    return {field.name: getattr(instance, field.name) for field in dataclasses.fields(instance) if field.init}


@cache
def _stored_class(name: str) -> type | None:
    """The public result class of this name, or one that such a class holds."""
    for package in (involbp, metafeatures):
        if name in package.__all__ and dataclasses.is_dataclass(getattr(package, name)):
            return getattr(package, name)
    if name == Matrix.__name__:
        return Matrix
    pending = [getattr(package, public) for package in (involbp, metafeatures) for public in package.__all__]
    for annotation in pending:
        held = list(get_args(annotation))
        if isinstance(annotation, type) and dataclasses.is_dataclass(annotation):
            if annotation.__name__ == name:
                return annotation
            held += [field.type for field in dataclasses.fields(annotation)]
        pending += [each for each in held if each not in pending]
    return None


def _is_plain(dtype: Any, kinds: str) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in kinds


def _numbers(array: Any) -> Node:
    """R has doubles, flags and 32-bit integers. The type is kept beside them."""
    values = array if array.dtype == bool else array.astype(np.float64, copy=False)
    return {"values": values, "dtype": array.dtype.name}


def _array_of(node: Fields) -> Any:
    return np.asarray(node["values"]).astype(node.text("dtype"), copy=False)


def _objects(items: list[Any]) -> Any:
    """A vector, even of items that are themselves sequences."""
    return np.fromiter(items, dtype=object, count=len(items))


def _index_of(column: pd.Series) -> pd.Index:
    return pd.Index(column, dtype=column.dtype, tupleize_cols=False)


def _sparse(matrix: Any) -> Node:
    by_row = matrix.tocsr()
    positions = {"indices": _numbers(by_row.indices), "indptr": _numbers(by_row.indptr)}
    return {KIND: "sparse", **_numbers(by_row.data), **positions, "shape": np.array(by_row.shape)}


def _sparse_of(node: Fields) -> Any:
    from scipy.sparse import csr_array

    arrays = (_array_of(node), _array_of(node.part("indices")), _array_of(node.part("indptr")))
    matrix = csr_array(arrays, shape=tuple(node["shape"]))
    matrix.check_format(full_check=True)  # kernels trust the positions
    return matrix
