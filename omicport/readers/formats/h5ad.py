"""AnnData's h5ad files."""

import math

import numpy as np
import pandas as pd

from omicport.extras import import_extra
from omicport.readers.formats.hdf5 import require_room_for
from omicport.readers.opening import Source, reading, require_room
from omicport.readers.tables.table import Axis, Request, Table, choose, names_of
from omicport_core.errors import InputError


def read_h5ad(source: Source, request: Request) -> Table:
    anndata, h5py = (import_extra(module, "anndata", "Reading h5ad") for module in ("anndata.io", "h5py"))
    with reading(source.path, "h5ad"), h5py.File(source.path) as file:
        if "obs" not in file or "var" not in file:
            raise InputError("It is an HDF5 file, but not AnnData's. Save it with write_h5ad, or as CSV.")
        places = {"X": "X", **{name: f"layers/{name}" for name in file.get("layers", ())}, "raw.X": "raw/X"}
        part, place = choose({name: place for name, place in places.items() if place in file}, request.select, "layer")
        nodes = file[place], file["obs"], file["raw/var" if place == "raw/X" else "var"]
        require_room(1.5 * 8 * math.prod(map(int, nodes[0].attrs.get("shape", getattr(nodes[0], "shape", ())))))
        for node in nodes:
            require_room_for(node, copies=2)
        matrix, samples, features = map(anndata.read_elem, nodes)
        if hasattr(matrix, "toarray"):
            matrix.check_format()  # toarray() trusts the indices
            matrix = matrix.astype(np.float64, copy=False).toarray()
        values = np.asarray(matrix, dtype=np.float64).reshape(len(samples), len(features))
        return Table(values, _axis(samples), _axis(features).named_by(request.id_column), samples_in="rows", part=part)


def _axis(frame: pd.DataFrame) -> Axis:
    return Axis(names_of(frame.index), notes={name: cells.to_numpy() for name, cells in frame.items()})
