"""Writing results into an AnnData, where scanpy's plots find them."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from metafeatures.cohorts.projection import Projection
from metafeatures.discovery.attractor import Attractor, metagene_names
from metafeatures.discovery.scan import Scan
from metafeatures.expression import is_anndata
from metafeatures.matlab.result import MetafeaturesResult
from omicport_core.errors import InputError, listed
from omicport_core.labelled import Integers, as_text, is_labelled


def annotate(adata: Any, result: Any, *, key: str = "attractors") -> list[str]:
    """Write attractors into the AnnData that they were found in, as scanpy's tools do.

    Parameters
    ----------
    adata : AnnData
        Changed in place. It may have any of the cells that were scanned, in any order, and any genes.
    result : Scan, Attractor, list of Attractor, MetafeaturesResult or Projection
        From :func:`scan_attractors`, :func:`find_attractor`, :func:`metafeatures` or :func:`project`. Of an assessed
        scan, the credible attractors are written.
    key : str, default "attractors"
        The name of the entries. An earlier result under this name is replaced.

    Returns
    -------
    list of str
        The new columns of ``adata.obs``, to pass to ``scanpy.pl.umap`` as ``color``. Each is ``key``, an underscore,
        and the attractor's top gene, or the name of the start or signature.

    Raises
    ------
    InputError
        If ``adata`` has cells that were not scanned, or already has other columns of those names.

    See Also
    --------
    project : Score cells that were not scanned.

    Notes
    -----
    ``obsm[key]`` receives the metagenes, as cells × attractors, and ``obs`` a copy of each. ``varm[key]`` receives
    each gene's MI, as genes × attractors, with NaN for a gene that was not scanned; for ``metafeatures`` it receives
    ``W``. ``uns[key]`` receives a scan's settings under ``params``, and a row for each attractor under ``summary``.

    References
    ----------
    Virshup et al. (2024). anndata: access and store annotated data matrices. Journal of Open Source Software 9, 4371.

    Examples
    --------
    >>> import anndata
    >>> from metafeatures import scan_attractors
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(100, 40))
    >>> X[:, :12] += 3 * rng.normal(size=(100, 1))
    >>> adata = anndata.AnnData(X)
    >>> columns = annotate(adata, scan_attractors(adata))
    >>> adata.obsm["attractors"].shape, adata.varm["attractors"].shape
    ((100, 1), (40, 1))
    """
    if not (is_anndata(adata) and hasattr(adata, "obsm")):
        raise InputError(f"annotate takes an AnnData and then the result, not a {type(adata).__name__}.")
    tables = _tables_of(result)
    names = metagene_names(tables.summary.index, key)
    scores = _for_cells(tables.scores, adata.obs_names).set_axis(names, axis=1)
    by_gene = None if tables.by_gene is None else _for_genes(tables.by_gene, adata.var_names).set_axis(names, axis=1)
    earlier = list(getattr(adata.obsm.get(key), "columns", []))
    taken = [name for name in names if name in adata.obs and name not in earlier]
    if taken:
        raise InputError(f"adata.obs already has {listed(taken)}. Drop those columns, or choose another key.")

    adata.obs = pd.concat([adata.obs.drop(columns=earlier, errors="ignore"), scores], axis=1)
    adata.obsm[key] = scores
    adata.varm.pop(key, None)
    if by_gene is not None:
        adata.varm[key] = by_gene
    adata.uns[key] = {"params": tables.settings, "summary": tables.summary.set_axis(pd.Index(names, dtype=object))}
    return names


@dataclass(frozen=True)
class _Tables:
    scores: pd.DataFrame  # cells × metagenes
    by_gene: pd.DataFrame | None  # genes × metagenes
    summary: pd.DataFrame  # a row for each metagene, under its name
    settings: dict[str, Any] = field(default_factory=dict)


def _tables_of(result: Any) -> _Tables:
    if isinstance(result, Projection):
        return _Tables(result.scores.T, None, result.coverage[["genes", "found"]])
    if isinstance(result, MetafeaturesResult):
        summary = result.runs.loc[result.runs["outcome"] == "kept", ["iterations", "converged"]].set_axis(result.starts)
        return _Tables(pd.DataFrame(result.M.T, result.samples), pd.DataFrame(result.W, result.genes), summary)
    if isinstance(result, Scan):
        settings = {"alpha": result.alpha, "method": result.method, "rank_based": result.rank_based}
        tables = _tables_of_attractors(list(result.credible.values()), result.genes, result.samples)
        tables.summary.insert(0, "attractor", np.array(list(result.credible), dtype=int))
        return replace(tables, settings=settings | asdict(result.settings))
    attractors = list(result) if isinstance(result, list | tuple) else [result]
    if not attractors or not all(isinstance(each, Attractor) for each in attractors):
        raise InputError(
            "result must come from scan_attractors, find_attractor, metafeatures or project. For a consensus, pass "
            "project(adata, consensus)."
        )
    genes, samples = attractors[0].genes, attractors[0].samples
    if not all(each.genes.equals(genes) and each.samples.equals(samples) for each in attractors):
        raise InputError("The attractors come from different genes or cells. Annotate each under a key of its own.")
    return _tables_of_attractors(attractors, genes, samples)


def _tables_of_attractors(attractors: list[Attractor], genes: pd.Index, samples: pd.Index) -> _Tables:
    scores = np.reshape([each.metagene for each in attractors], (len(attractors), len(samples)))
    mi = np.reshape([each.mi for each in attractors], (len(attractors), len(genes)))
    columns = {"seed": "category", "alpha": float, "strength": float, "converged": bool, "top_genes": "category"}
    rows = [
        (each.seed or "", each.alpha, each.strength, each.converged, ", ".join(each.top_genes().index))
        for each in attractors
    ]
    names = [each.top_genes(1).index[0] for each in attractors]
    summary = pd.DataFrame(rows, names, list(columns)).astype(columns)
    return _Tables(pd.DataFrame(scores.T, samples), pd.DataFrame(mi.T, genes), summary)


def _for_cells(table: pd.DataFrame, cells: pd.Index) -> pd.DataFrame:
    positions = _positions(cells, table.index, "cells")
    if (positions < 0).any():
        raise InputError(
            f"adata has cells that the result lacks ({listed(cells[positions < 0])}). Score them with project or "
            "MetageneTransformer."
        )
    return table.iloc[positions].set_axis(cells)


def _for_genes(table: pd.DataFrame, genes: pd.Index) -> pd.DataFrame:
    positions = _positions(genes, table.index, "genes")
    return table.reset_index(drop=True).reindex(positions).set_axis(genes)


def _positions(wanted: pd.Index, present: pd.Index, noun: str) -> Integers:
    """Where each wanted name is, or −1. A result that has no names is matched by position."""
    is_unnamed = not is_labelled(present) or (present[0], present[-1]) == ("Var1", f"Var{len(present)}")
    if as_text(present).equals(as_text(wanted)) or (is_unnamed and len(present) == len(wanted)):
        return np.arange(len(wanted))
    if is_unnamed or not present.is_unique:
        raise InputError(
            f"The {noun} of adata differ from those of the result, whose names repeat or are missing. Give adata "
            "unique names, and compute the result from it."
        )
    return as_text(present).get_indexer(as_text(wanted))
