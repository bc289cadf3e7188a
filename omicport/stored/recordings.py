"""One call with its inputs and what it gave, in an .rds or .mat file.

Every file holds ``format``, ``version``, ``method``, ``recorded_by`` and ``inputs``, the arguments by name.

- Python writes the inputs and the whole ``result`` as :mod:`omicport.stored.nested_fields` encodes them, with a
  checksum.
- The R and MATLAB recorders write plain arrays, and the original's ``outputs``. A matrix with names is ``values``,
  ``rows`` and ``columns``. Their files are compressed, and that carries a checksum. Version 1 was always of this form.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from omicport.readers.formats.matlab import load_mat
from omicport.readers.formats.r import load_r
from omicport.readers.opening import FilePath
from omicport.stored.checksums import require_intact, sealed
from omicport.stored.fields import Fields, write_rds
from omicport.stored.nested_fields import Decoder, Encoder
from omicport.writers.atomic import atomic_path
from omicport_core.errors import InputError

FORMAT, VERSION = "omicport recording", 2
SUFFIXES = (".rds", ".mat")

Arguments = dict[str, Any]

_SUM_ROUNDING = 1e-9


class NotARecording(InputError):
    """A sound file that holds something else."""


@dataclass(frozen=True)
class Recording:
    """A call as it was read. It has either Python's ``result`` or an original's ``outputs``."""

    method: str
    recorded_by: str
    version: int
    arguments: Arguments
    random_start: bool  # whether the Start of metafeatures was drawn, rather than chosen
    result: Any = None
    outputs: Fields | None = None


class RecordingWriter:
    """Takes the arguments before the call, so that one which cannot be stored is refused without waiting for it."""

    def __init__(self, method: str, recorded_by: str, arguments: Arguments, random_start: bool) -> None:
        self._encoder = Encoder()
        inputs = {name: self._encoder.encode(value) for name, value in arguments.items()}
        self._content = {"method": method, "recorded_by": recorded_by, "random_start": random_start, "inputs": inputs}

    def write(self, result: Any, path: FilePath) -> None:
        document = sealed(FORMAT, VERSION, self._content | {"result": self._encoder.encode(result)})
        with atomic_path(path) as scratch:
            write_rds(scratch, document)


def read_recording(path: Path) -> Recording:
    content = _from_matlab(load_mat(path)) if path.suffix.lower() == ".mat" else load_r(path)
    if not isinstance(content, Mapping) or "format" not in content:
        raise NotARecording("It is not a recording. Make one with the R or MATLAB recorder, or with omicport.record.")
    fields = Fields(content)
    fields.require_format(FORMAT, VERSION)
    if "result" in fields or "checksum" in fields:
        return _from_python(fields)
    return _from_an_original(fields)


def _from_python(fields: Fields) -> Recording:
    require_intact(fields, "Restore it from a copy, or record it again.")
    decoder, inputs = Decoder(), fields.part("inputs")
    arguments = {name: decoder.decode(inputs[name], as_objects=True) for name in inputs}
    result = decoder.decode(fields["result"], as_objects=False)
    method, recorded_by = fields.text("method"), fields.text("recorded_by")
    return Recording(method, recorded_by, VERSION, arguments, fields.flag("random_start"), result=result)


def _from_an_original(fields: Fields) -> Recording:
    method, version = fields.text("method"), int(fields.number("version"))
    arguments = _plain_arguments(fields.part("inputs"))
    if version == 1:
        random_start = _looks_drawn(arguments.get("Start"))
        if method == "scan_attractors":
            arguments["method"] = "cafr"  # the only scan that there was
    else:
        random_start = "random_start" in fields and fields.flag("random_start")
    return Recording(method, fields.text("recorded_by"), version, arguments, random_start, None, fields.part("outputs"))


def _looks_drawn(start: Any) -> bool:
    """Version 1 does not say. Drawn weights are positive, all different, and sum to 1 in each run."""
    if not isinstance(start, np.ndarray):
        return False
    sum_to_one = np.abs(start.sum(axis=0) - 1).max() < _SUM_ROUNDING
    return bool(sum_to_one and start.min() > 0 and len(np.unique(start)) == start.size)


def _plain_arguments(fields: Fields) -> Arguments:
    arguments: Arguments = {}
    for name in fields:
        if isinstance(fields[name], Mapping):
            part = fields.part(name)
            arguments[name] = _plain_matrix(part) if "values" in part else _plain_arguments(part)
            continue
        array = np.squeeze(fields[name])
        if array.size:  # MATLAB's [] asks for the default
            arguments[name] = array if array.ndim else array.item()
    return arguments


def _plain_matrix(fields: Fields) -> Any:
    rows = fields.names("rows") if "rows" in fields else []
    columns = fields.names("columns") if "columns" in fields else []
    values = fields.numbers("values")
    return pd.DataFrame(values, rows or None, columns or None, copy=False) if rows or columns else values


def _from_matlab(value: Any) -> Any:
    """Structures as dicts, a single cell as what it holds, and cell arrays of names as plain arrays."""
    if isinstance(value, np.ndarray) and value.dtype.names is not None and value.size == 1:
        value = {name: value[name].item() for name in value.dtype.names}
    if isinstance(value, dict):
        return {name: _from_matlab(item) for name, item in value.items()}
    if not (isinstance(value, np.ndarray) and value.dtype == object):
        return value
    if value.size == 1:
        return _from_matlab(value.item())
    cells = [np.asarray(cell) for cell in value.flat]
    return np.array([cell.item() if cell.size else "" for cell in cells], dtype=object)
