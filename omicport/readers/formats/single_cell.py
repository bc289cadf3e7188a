"""h5ad, and 10x Genomics' folders and HDF5 files. A sparse matrix stays sparse."""

import io
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from omicport.extras import import_extra
from omicport.readers.cells import names_of
from omicport.readers.formats.text import Lines
from omicport.readers.opening import FilePath, Source, opened, parsing, require_room, require_room_for
from omicport.readers.table import Axis, Table
from omicport_core.errors import InputError
from omicport_core.labelled import Flags

_BLOCK = 2**22  # stored values read at a time


@dataclass(frozen=True)
class StoredMatrix:
    """Cells × genes in an open h5ad file, of which only the chosen genes are ever held whole."""

    path: FilePath
    node: Any
    shape: tuple[int, int]

    def read(self, genes: Flags) -> Any:
        import anndata.io
        from scipy import sparse

        with parsing(self.path, "h5ad"):
            require_room_for(self.node, copies=2 * genes.mean())
            is_dense = hasattr(self.node, "shape")
            stored = self.node if is_dense else anndata.io.sparse_dataset(self.node)
            if genes.all():
                return _checked(stored[...] if is_dense else stored.to_memory(), self.shape)
            if not is_dense and stored.format == "csc":
                return _checked(stored[:, np.flatnonzero(genes)], (self.shape[0], genes.sum()))
            step = _BLOCK * self.shape[0] // max((self.node if is_dense else self.node["data"]).size, 1) + 1
            blocks = (_checked(stored[start : start + step]) for start in range(0, self.shape[0], step))
            stack: Callable[..., Any] = np.vstack if is_dense else sparse.vstack
            return stack([block[:, genes] for block in blocks])


def _checked(matrix: Any, shape: tuple[int, int] | None = None) -> Any:
    if hasattr(matrix, "check_format"):
        matrix.check_format()  # SciPy's compiled code trusts the indices
    if shape not in (None, matrix.shape):
        raise InputError(f"Its matrix is {matrix.shape}, but it has names for {shape}. Save or download it again.")
    return matrix


def read_hdf5(source: Source) -> dict[str, Table]:
    anndata, h5py = (import_extra(module, "anndata", "Reading h5ad or 10x HDF5") for module in ("anndata", "h5py"))
    with parsing(source.path, "h5ad or 10x HDF5"):
        file = source.closing.enter_context(h5py.File(source.path))
        if "obs" not in file or "var" not in file:
            genomes = {name: group for name, group in file.items() if f"{name}/barcodes" in file}
            return {name: _cell_ranger(group) for name, group in genomes.items()}
        if isinstance(file["obs"], h5py.Dataset):  # before anndata 0.7, whose layout only read_h5ad knows
            require_room_for(file, copies=2)
            return _layers_of(anndata.read_h5ad(source.path))
        axes = {}
        for place in filter(file.__contains__, ("obs", "var", "raw/var")):
            require_room_for(file[place], copies=2)
            axes[place] = _axis(anndata.io.read_elem(file[place]))
        places = {"X": "X", **{name: f"layers/{name}" for name in file.get("layers", ())}, "raw.X": "raw/X"}
        tables = {}
        for name, place in places.items():
            if place in file:
                cells, genes = axes["obs"], axes["raw/var" if place == "raw/X" else "var"]
                matrix = StoredMatrix(source.path, file[place], (len(cells.names), len(genes.names)))
                tables[name] = Table(matrix, cells, genes, samples_in="rows")
        return tables


def _layers_of(data: Any) -> dict[str, Table]:
    layers = {name: (matrix, data.var) for name, matrix in {"X": data.X, **data.layers}.items()}
    if data.raw is not None:
        layers["raw.X"] = data.raw.X, data.raw.var
    cells = _axis(data.obs)
    return {name: Table(_checked(X), cells, _axis(var), samples_in="rows") for name, (X, var) in layers.items()}


def _axis(frame: pd.DataFrame) -> Axis:
    return Axis(names_of(frame.index), dict(frame.items()))


def _cell_ranger(group: Any) -> Table:
    from scipy import sparse

    require_room_for(group, copies=2)
    places = ("features/id", "features/name", "features/feature_type", "genes", "gene_names")  # version 3, then 2
    genes = [group[place].asstr("utf_8")[:] for place in places if place in group]
    matrix = sparse.csc_array((group["data"][:], group["indices"][:], group["indptr"][:]), tuple(group["shape"]))
    return _ten_x(matrix, genes, group["barcodes"].asstr("utf_8")[:])


def matrix_file(path: FilePath) -> FilePath:
    """The matrix in a 10x folder. Any other path stays as it is."""
    found = list(Path(path).glob("*matrix.mtx*")) if Path(path).is_dir() else []
    return found[0] if len(found) == 1 else path


def read_matrix_market(source: Source) -> dict[str, Table]:
    import scipy.io

    genes, barcodes = (_lines_beside(Path(source.path), name) for name in ("features|genes", "barcodes"))
    with parsing(source.path, "Matrix Market"):
        sizes = re.search(rb"(?m)^ *\d+ +\d+ +(\d+)", source.start)
        require_room(40 * int(sizes[1]) if sizes else 8 * len(genes) * len(barcodes))
        content = source.read(copies=4)
        if b"\0" in content:  # SciPy would end the process, as it does on an unended line or a fault in a real file
            raise ValueError("a zero byte")
        content = content if content.endswith(b"\n") else content + b"\n"
        matrix = _checked(scipy.io.mmread(io.BytesIO(content)), (len(genes), len(barcodes)))
        matrix = matrix.tocsr() if hasattr(matrix, "tocsr") else matrix
        return {"": _ten_x(matrix, list(zip(*genes, strict=True)), [cells[0] for cells in barcodes])}


def _lines_beside(matrix: Path, name: str) -> list[list[str]]:
    """GEO gives the three files of a sample the same prefix."""
    pattern = re.compile(rf"{re.escape(matrix.name.rpartition('matrix')[0])}({name})\.(tsv|txt)(\.gz)?")
    for path in sorted(matrix.parent.iterdir()):
        if pattern.fullmatch(path.name):
            with opened(path) as source:
                return [line.split("\t") for line in Lines(source).rest if line]
    raise InputError("A Matrix Market file has no names. Put its features.tsv and barcodes.tsv in the same folder.")


def _ten_x(matrix: Any, genes: list[Any], barcodes: Any) -> Table:
    """Genes are named by symbol, and one that repeats gets "-1", as in scanpy. Antibodies and guides are no genes."""
    notes = dict(zip(("gene_ids", "gene_symbols", "feature_types"), genes, strict=False))
    symbols = pd.Series(notes.pop("gene_symbols", genes[0]), dtype=object)
    repeats = symbols.groupby(symbols).cumcount()
    names = names_of(symbols.where(repeats == 0, symbols + "-" + repeats.astype(str).astype(object)))
    is_other = np.array(notes.get("feature_types", []), dtype=object) != "Gene Expression"
    rows = Axis(names, notes, [] if is_other.all() else np.flatnonzero(is_other).tolist())
    return Table(_checked(matrix, (len(names), len(barcodes))), rows, Axis(names_of(barcodes)), samples_in="columns")
