"""One call with its inputs and outputs, in an .rds or .mat file.

The file holds ``format``, ``version``, ``method``, ``recorded_by``, ``inputs`` (the arguments by name) and ``outputs``.
A matrix with names is stored as ``values``, ``rows`` and ``columns``, which every language can write.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import involbp
from omicport.parity.calls import METHODS, Arguments
from omicport.readers.formats.matlab import load_mat
from omicport.readers.formats.r import load_r
from omicport.readers.opening import FilePath
from omicport.stored.fields import Fields, write_rds
from omicport.stored.models import model_fields
from omicport.writers.atomic import atomic_path
from omicport_core.errors import InputError, listed
from omicport_core.labelled import as_text, is_labelled

FORMAT, VERSION = "omicport recording", 1
SUFFIXES = (".rds", ".mat")


class NotARecording(InputError):
    """A sound file that holds something else."""


@dataclass(frozen=True)
class Recording:
    method: str
    recorded_by: str
    arguments: Arguments
    outputs: Fields


def read_recording(path: Path) -> Recording:
    content = _from_matlab(load_mat(path)) if path.suffix.lower() == ".mat" else load_r(path)
    if not isinstance(content, Mapping) or "format" not in content:
        raise NotARecording("It is not a recording. Make one with the R or MATLAB recorder, or with omicport.record.")
    fields = Fields(content)
    fields.require_format(FORMAT, VERSION)
    if (method := fields.text("method")) not in METHODS:
        raise InputError(f"It records {method!r}, and this omicport replays {listed(METHODS, len(METHODS))}.")
    arguments = METHODS[method].arguments(**_arguments(fields.part("inputs")))
    return Recording(method, fields.text("recorded_by"), arguments, fields.part("outputs"))


def write_recording(recording: Recording, path: FilePath) -> None:
    about = {"format": FORMAT, "version": VERSION, "method": recording.method, "recorded_by": recording.recorded_by}
    with atomic_path(path) as scratch:
        write_rds(scratch, about | {"inputs": stored(recording.arguments), "outputs": recording.outputs.content})


def stored(value: Any) -> Any:
    """An argument as nested fields of arrays."""
    if isinstance(value, pd.DataFrame):
        axes = {"rows": value.index, "columns": value.columns}
        names = {name: as_text(axis).to_numpy(dtype=object) for name, axis in axes.items() if is_labelled(axis)}
        return {"values": value.to_numpy(), **names}
    if isinstance(value, involbp.InvOLBPModel):
        return model_fields(value)
    if is_dataclass(value) and not isinstance(value, type):
        return stored(asdict(value))
    if isinstance(value, Mapping):
        return {name: stored(item) for name, item in value.items() if item is not None}
    if (array := np.asarray(value)).dtype == object:
        raise InputError(f"A {type(value).__name__} cannot be recorded. Only numbers, names and tables of them can.")
    return {"values": array} if array.ndim == 2 else array


def _arguments(fields: Fields) -> Arguments:
    arguments: Arguments = {}
    for name in fields:
        if not isinstance(value := fields[name], Mapping):
            if (array := np.squeeze(value)).size:  # MATLAB's [] asks for the default
                arguments[name] = array if array.ndim else array.item()
        elif "values" in (part := fields.part(name)):
            rows, columns = (part.names(axis) or None if axis in part else None for axis in ("rows", "columns"))
            values = part.numbers("values")
            arguments[name] = pd.DataFrame(values, rows, columns, copy=False) if rows or columns else values
        else:
            arguments[name] = _arguments(part)
    return arguments


def _from_matlab(value: Any) -> Any:
    """Structures as dicts, and cell arrays of names or numbers as plain arrays."""
    if isinstance(value, np.ndarray) and value.dtype.names is not None and value.size == 1:
        value = {name: value[name].item() for name in value.dtype.names}
    if isinstance(value, dict):
        return {name: _from_matlab(item) for name, item in value.items()}
    if isinstance(value, np.ndarray) and value.dtype == object:
        cells = [cell.item() if cell.size else "" for cell in map(np.asarray, value.flat)]
        return np.array(cells, dtype=object)
    return value
