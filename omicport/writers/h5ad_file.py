"""A result as an h5ad file that scanpy opens."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from metafeatures.expression import as_expression, gene_names, sample_names
from metafeatures.scanpy_tools import annotate
from omicport.extras import import_extra
from omicport.writers.outputs import Writer, require_suffix
from omicport_core.labelled import as_text
from omicport_core.memory import require_memory

H5AD_SUFFIX = ".h5ad"


def is_h5ad(path: Path | None) -> bool:
    return path is not None and path.suffix.lower() == H5AD_SUFFIX


def _anndata() -> Any:
    return import_extra("anndata", "anndata", "Writing h5ad")


def require_writable(path: Path, suffixes: Collection[str], what: str) -> None:
    """As ``require_suffix``, where h5ad will do too. A missing extra is reported now, before the work."""
    require_suffix(path, (*suffixes, H5AD_SUFFIX), what)
    if is_h5ad(path):
        _anndata()


@dataclass(frozen=True)
class Cells:
    """The values that a result came from, their file, and a row of annotations for each cell."""

    source: Path
    expression: Any
    annotations: pd.DataFrame


def h5ad_writer(result: Any, cells: Cells, key: str = "attractors") -> Writer:
    """``result`` with the cells' values or, if they came from an h5ad, in a copy of it, which keeps its embeddings."""

    def write(path: Path) -> None:
        matrix = as_expression(cells.expression)
        names = as_text(sample_names(matrix)).astype(object).rename(None)
        adata = _copy_of(cells.source, names) if is_h5ad(cells.source) else None
        if adata is None:
            genes = pd.DataFrame(index=gene_names(matrix).astype(object).rename(None))
            by_cell: Any = matrix.values.T
            values = by_cell.tocsr() if matrix.is_sparse else by_cell
            adata = _anndata().AnnData(values, _as_obs(cells.annotations, names), genes)
        annotate(adata, result, key=key)
        with _anndata().settings.override(allow_write_nullable_strings=True):
            adata.write_h5ad(path)

    return write


def _copy_of(source: Path, cells: pd.Index) -> Any:
    """The file's own object, cut to ``cells``. None if it names them differently."""
    require_memory(source.stat().st_size, f"A copy of {source}", "Write a table instead.")
    adata = _anndata().read_h5ad(source)
    if adata.obs_names.equals(cells):
        return adata
    if adata.obs_names.is_unique and cells.isin(adata.obs_names).all():
        return adata[cells].copy()
    return None


def _as_obs(annotations: pd.DataFrame, cells: pd.Index) -> pd.DataFrame:
    """HDF5 reads a slash in a column's name as a folder."""
    obs = annotations.astype(object).astype("category").set_axis(cells)
    return obs.set_axis(pd.Index([str(name).replace("/", "_") for name in obs.columns], dtype=object), axis=1)
