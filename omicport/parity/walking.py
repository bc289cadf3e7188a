"""Comparing any argument or result with its recording, part by part."""

import dataclasses
import math
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

import involbp
import metafeatures
from omicport.parity.answers import model_stages
from omicport.parity.comparison import Labels, Stage, closely, exactly, in_units_of, magnitude
from omicport.parity.tolerances import CAFR_STOP, EXACT, ITERATED, LOG_P_VALUE
from omicport.stored.fields import Fields
from omicport.stored.models import model_fields
from omicport.stored.nested_fields import StoredResult, fields_of
from omicport_core.errors import listed
from omicport_core.labelled import Matrix, as_text, is_labelled, is_sparse

# How a search went is not its answer: two correct runs can end one pass apart, and shortcuts change between releases.
_SEARCH_LOGS = ("changes", "runs", "seeds")
_STAGE_OF_FIELD = {"mi": "MI", "W": "weights", "M": "metagenes", "converged": "convergence"}
_P_VALUE_ENDINGS = ("p_value", "fdr")
_SINGLE_TYPES = (str, int, float, np.generic)


@dataclass(frozen=True)
class Place:
    """Where a comparison has got to, and how near two numbers must be there."""

    stage: str
    path: str  # as in "X" or "attractors[2].mi"; empty for a result as a whole
    tolerance: float
    relative: bool = False  # to the largest recorded value

    @property
    def what(self) -> str:
        return self.path or "result"

    def field(self, name: str) -> "Place":
        if self.path:
            return replace(self, path=f"{self.path}.{name}")
        return replace(self, stage=_STAGE_OF_FIELD.get(name, name), path=name)

    def item(self, key: object) -> "Place":
        return replace(self, path=f"{self.what}[{key}]")

    def differs(self, detail: str) -> Stage:
        return Stage(self.stage, math.inf, EXACT, f"{self.what} {detail}")


def compared(ours: Any, recorded: Any, place: Place) -> Iterator[Stage]:
    """The stages of two values, down to their numbers and names. The same values in another container are equal."""
    if isinstance(ours, metafeatures.Attractor | metafeatures.ConsensusAttractor | metafeatures.Region):
        place = replace(place, tolerance=CAFR_STOP, relative=False)
    ours, recorded = _simplified(ours), _simplified(recorded)
    if _is_matrix(ours) and _is_matrix(recorded):
        yield from _matrices(ours, recorded, place)
    elif type(ours) is not type(recorded):
        yield place.differs(f"is {_described(ours)} here, and {_described(recorded)} in the recording")
    elif isinstance(ours, involbp.InvOLBPModel):
        yield from _models(ours, recorded, place)
    elif isinstance(ours, StoredResult):
        yield from _fields(ours, recorded, place)
    elif isinstance(ours, dict):
        yield from _dicts(ours, recorded, place)
    elif isinstance(ours, list):
        yield exactly(place.stage, f"the length of {place.what}", len(ours), len(recorded))
        for position, pair in enumerate(zip(ours, recorded, strict=False)):
            yield from compared(*pair, place.item(position))


def _simplified(value: Any) -> Any:
    """None, a model, a result's fields, a dict, a list, a DataFrame, or a Matrix of any number of dimensions."""
    if value is None or isinstance(value, involbp.InvOLBPModel | StoredResult | Matrix | pd.DataFrame):
        return value
    if dataclasses.is_dataclass(value):
        return StoredResult(fields_of(value))
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, pd.Series):
        return Matrix(_column_values(value), value.index)
    if isinstance(value, pd.Index | pd.api.extensions.ExtensionArray):
        return Matrix(_column_values(value))
    if is_sparse(value):
        return Matrix(value)
    if isinstance(value, np.ma.MaskedArray):
        return Matrix(np.ma.filled(value.astype(np.float64), np.nan))
    if isinstance(value, (*_SINGLE_TYPES, np.ndarray)):
        return Matrix(np.asarray(value))
    items = sorted(value, key=str) if isinstance(value, Set) else list(value)
    return Matrix(np.array(items, dtype=object)) if _is_regular(items) else items


def _is_regular(items: list[Any]) -> bool:
    """Whether a list is a vector, or the rows of a matrix of numbers."""
    if all(isinstance(item, _SINGLE_TYPES) or item is None for item in items):
        return True
    if not all(isinstance(item, list | tuple) for item in items) or len(set(map(len, items))) > 1:
        return False
    return all(isinstance(cell, int | float | np.number) for item in items for cell in item)


def _column_values(column: Any) -> Any:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return column.to_numpy()
    return column.astype(object).to_numpy()


def _is_matrix(value: Any) -> bool:
    return isinstance(value, Matrix | pd.DataFrame)


def _described(value: Any) -> str:
    if value is None:
        return "None"
    if not _is_matrix(value):
        names = {involbp.InvOLBPModel: "a model", dict: "a dict", list: "a list"}
        return names.get(type(value), "a result")
    if value.values.ndim == 0:
        return repr(value.values.item())
    return "a vector" if value.values.ndim == 1 else "a matrix"


def _models(ours: involbp.InvOLBPModel, recorded: involbp.InvOLBPModel, place: Place) -> Iterator[Stage]:
    our_fields, recorded_fields = model_fields(ours), model_fields(recorded)
    for stage in model_stages(ours, Fields(recorded_fields)):
        yield replace(stage, name=place.stage, detail=f"the {place.path}'s {stage.detail}") if place.path else stage
    # R's fields have passed their own tolerances. This is for whatever else a model keeps.
    yield from _fields(our_fields, recorded_fields, replace(place, tolerance=ITERATED, relative=False))


def _fields(ours: dict[str, Any], recorded: dict[str, Any], place: Place) -> Iterator[Stage]:
    """Fields that were added since the recording was made are free."""
    for name in recorded:
        if name not in _SEARCH_LOGS and not _are_placeholders(recorded[name]):
            yield from compared(ours.get(name), recorded[name], place.field(name))


def _are_placeholders(names: Any) -> bool:
    """Whether these are the names that a matrix without any is given. Real ones are free to take their place."""
    if not isinstance(names, pd.Index) or names.empty:
        return False
    return not is_labelled(names) or all(name == f"Var{number}" for number, name in enumerate(names, 1))


def _dicts(ours: dict[Any, Any], recorded: dict[Any, Any], place: Place) -> Iterator[Stage]:
    lacking = [key for key in recorded if key not in ours]
    added = [key for key in ours if key not in recorded]
    if lacking:
        yield place.differs(f"lacks {listed(lacking)} here, which the recording has")
    elif added:
        yield place.differs(f"has {listed(added)} here, which the recording lacks")
    else:
        for key in recorded:
            yield from compared(ours[key], recorded[key], place.field(str(key)))


def _matrices(ours: Matrix | pd.DataFrame, recorded: Matrix | pd.DataFrame, place: Place) -> Iterator[Stage]:
    labels = _labels(ours)
    for axis, our_names, recorded_names in zip(("rows", "columns"), labels, _labels(recorded), strict=True):
        if recorded_names is not None:  # names that were not recorded are free to be added
            yield exactly(place.stage, f"{place.what}.{axis}", [] if our_names is None else our_names, recorded_names)

    if isinstance(ours, pd.DataFrame) and isinstance(recorded, pd.DataFrame) and _has_unlike_columns(recorded):
        yield exactly(place.stage, f"the shape of {place.what}", ours.shape, recorded.shape)
        for (name, column), (_, recorded_column) in zip(ours.items(), recorded.items(), strict=False):
            yield from _values(_column_values(column), _column_values(recorded_column), place.field(str(name)), labels)
    elif is_sparse(ours.values) and is_sparse(recorded.values):
        yield from _sparse_values(ours.values, recorded.values, place)
    elif (ours.values.ndim == 0) != (recorded.values.ndim == 0):
        yield place.differs(f"is {_described(ours)} here, and {_described(recorded)} in the recording")
    else:
        yield from _values(_dense(ours.values), _dense(recorded.values), place, labels)


def _labels(matrix: Matrix | pd.DataFrame) -> list[Any]:
    axes = matrix.axes if isinstance(matrix, pd.DataFrame) else (matrix.rows, matrix.columns)
    return [as_text(axis) if axis is not None and is_labelled(axis) else None for axis in axes]


def _has_unlike_columns(table: pd.DataFrame) -> bool:
    """Whether some column holds text, flags or p-values, which are not compared as other numbers are."""
    has_text_or_flags = any(dtype.kind not in "iuf" for dtype in set(table.dtypes))
    return has_text_or_flags or any(str(name).endswith(_P_VALUE_ENDINGS) for name in table.columns)


def _dense(values: Any) -> Any:
    return values.toarray() if is_sparse(values) else values


def _sparse_values(ours: Any, recorded: Any, place: Place) -> Iterator[Stage]:
    ours, recorded = ours.tocsr(copy=True), recorded.tocsr(copy=True)
    for matrix in (ours, recorded):
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
    yield exactly(place.stage, f"the shape of {place.what}", ours.shape, recorded.shape)
    counts = np.diff(ours.indptr), np.diff(recorded.indptr)
    yield exactly(place.stage, f"the number of non-zero values in row {place.what}", *counts)
    yield exactly(place.stage, f"the column of non-zero value {place.what}", ours.indices, recorded.indices)
    yield from _values(ours.data, recorded.data, replace(place, path=f"non-zero value {place.what}"), ())


def _values(ours: Any, recorded: Any, place: Place, labels: Labels) -> Iterator[Stage]:
    kinds = {_kind_of(ours), _kind_of(recorded)}
    if "nested" in kinds and ours.shape == recorded.shape:
        for position, pair in enumerate(zip(ours.flat, recorded.flat, strict=True)):
            yield from compared(*pair, place.item(position))
    elif "fractions" in kinds and kinds <= {"fractions", "whole"}:
        ours, recorded = _as_floats(ours), _as_floats(recorded)
        tolerance = place.tolerance * magnitude(recorded) if place.relative else in_units_of(recorded, place.tolerance)
        yield closely(place.stage, place.what, ours, recorded, tolerance, labels)
        if place.path.endswith(_P_VALUE_ENDINGS):
            yield closely(place.stage, f"log10 of {place.what}", _log10(ours), _log10(recorded), LOG_P_VALUE, labels)
    else:
        yield exactly(place.stage, place.what, _with_none(ours), _with_none(recorded), labels)


def _log10(p_values: Any) -> Any:
    """A float loses digits below its smallest normal value, so all p-values down there count as that one."""
    return np.log10(np.maximum(p_values, np.finfo(np.float64).smallest_normal))


def _kind_of(values: Any) -> str:
    if values.dtype != object:
        return {"f": "fractions", "i": "whole", "u": "whole", "b": "whole"}.get(values.dtype.kind, "text")
    types = set(map(type, values.flat)) - {type(None), type(pd.NA)}
    if all(issubclass(each, int | np.integer | np.bool_) for each in types):
        return "whole"
    if all(issubclass(each, int | float | np.number) for each in types):
        return "fractions"
    nested = (list, tuple, Set, Mapping, np.ndarray, pd.Index, pd.Series)
    is_nested = any(issubclass(each, nested) or dataclasses.is_dataclass(each) for each in types)
    return "nested" if is_nested else "text"


def _with_none(values: Any) -> Any:
    """pandas has several ways to spell a missing value."""
    return np.where(pd.isna(values), None, values) if values.dtype == object else values


def _as_floats(values: Any) -> Any:
    return _with_none(values).astype(np.float64, copy=False)
