"""MATLAB's .mat files, v7 and v7.3."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from omicport.extras import import_extra
from omicport.readers.formats.mat_layout import check_variables
from omicport.readers.opening import FilePath, Source, parsing, require_room, require_room_for
from omicport.readers.table import Table, from_columns, from_frame
from omicport_core.errors import InputError
from omicport_core.labelled import is_sparse

MAGIC = (b"MATLAB ", b"# Created by Octave", b"Octave-1-")
_HEADER, _COPIES = 128, 2


def load_mat(path: FilePath) -> dict[str, Any]:
    """The variables of a .mat file, as mat-io converts them."""
    # Importing mat-io turns this option on for the whole process. The context puts it back.
    with parsing(path, "a MATLAB file"), Path(path).open("rb") as file, pd.option_context("future.infer_string", True):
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


def read_mat(source: Source) -> dict[str, Table]:
    variables = load_mat(source.path)
    with parsing(source.path, "a MATLAB file"):
        return dict(_tables(variables))


def _tables(variables: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Table]]:
    """Tables, matrices and vectors, with the fields of a struct as ``name.field``."""
    for name, value in variables.items():
        dtype, shape = getattr(value, "dtype", None), list(getattr(value, "shape", [0]))
        if isinstance(value, pd.DataFrame):
            yield prefix + name, from_frame(value)
        elif getattr(dtype, "names", None):  # each field of a struct array is a cell array
            fields = {field: value[field].item() if value.size == 1 else value[field] for field in value.dtype.names}
            yield from _tables(fields, f"{prefix}{name}.")
        elif len(shape) == 2 and min(shape) > 1 and value.dtype.kind in "iuf":
            require_room(8 * shape[0] * shape[1])
            yield prefix + name, Table(value.toarray() if is_sparse(value) else value)
        elif isinstance(value, np.ndarray | pd.Categorical) and 0 < value.size == max(shape, default=0):
            yield prefix + name, from_columns([name], [np.asarray(value).ravel()])
