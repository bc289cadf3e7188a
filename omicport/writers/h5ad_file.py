"""A result as an h5ad file that scanpy opens."""

from pathlib import Path
from typing import Any

import pandas as pd

from metafeatures.expression import as_expression, gene_names, sample_names
from metafeatures.scanpy_tools import annotate
from omicport.extras import import_extra
from omicport.writers.outputs import Writer
from omicport_core.labelled import as_text
from omicport_core.memory import require_memory

H5AD_SUFFIX = ".h5ad"


def is_h5ad(path: Path | None) -> bool:
    return path is not None and path.suffix.lower() == H5AD_SUFFIX


def require_anndata() -> Any:
    """Call this before the work too, so that a missing extra loses none."""
    return import_extra("anndata", "anndata", "Writing h5ad")


def h5ad_writer(result: Any, source: Path, expression: Any, annotations: pd.DataFrame, key: str) -> Writer:
    """``result`` with ``expression`` or, if ``source`` is an h5ad, in a copy of that, which keeps its embeddings."""

    def write(path: Path) -> None:
        matrix = as_expression(expression)
        cells = as_text(sample_names(matrix)).astype(object).rename(None)
        adata = _copy_of(source, cells) if is_h5ad(source) else None
        if adata is None:
            genes = pd.DataFrame(index=gene_names(matrix).astype(object).rename(None))
            values = matrix.values.T.tocsr() if matrix.is_sparse else matrix.values.T
            adata = require_anndata().AnnData(values, _as_obs(annotations, cells), genes)
        annotate(adata, result, key=key)
        with require_anndata().settings.override(allow_write_nullable_strings=True):
            adata.write_h5ad(path)

    return write


def _copy_of(source: Path, cells: pd.Index) -> Any:
    """The file's own object, cut to ``cells``. None if it names them differently."""
    require_memory(source.stat().st_size, f"A copy of {source}", "Write a table instead.")
    adata = require_anndata().read_h5ad(source)
    if adata.obs_names.equals(cells):
        return adata
    if adata.obs_names.is_unique and cells.isin(adata.obs_names).all():
        return adata[cells].copy()
    return None


def _as_obs(annotations: pd.DataFrame, cells: pd.Index) -> pd.DataFrame:
    """HDF5 reads a slash in a column's name as a folder."""
    obs = annotations.astype(object).astype("category").set_axis(cells)
    return obs.set_axis(pd.Index([str(name).replace("/", "_") for name in obs.columns], dtype=object), axis=1)
