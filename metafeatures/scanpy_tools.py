"""Writing results into an AnnData, where scanpy's plots find them."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from metafeatures.discovery.attractor import Attractor, metagene_names
from metafeatures.discovery.scan import Scan
from metafeatures.expression import is_anndata
from omicport_core.errors import InputError, listed
from omicport_core.labelled import as_text, is_labelled


def annotate(adata: Any, attractors: Any, *, key: str = "attractors") -> list[str]:
    """Write attractors into the AnnData that they were found in, as scanpy's tools do.

    Parameters
    ----------
    adata : AnnData
        Changed in place. It may have any of the cells that were scanned, in any order, and any genes.
    attractors : Scan, Attractor or list of Attractor
        The result of :func:`scan_attractors` or :func:`find_attractor`.
    key : str, default "attractors"
        The name of the entries. An earlier result under this name is replaced.

    Returns
    -------
    list of str
        The new columns of ``adata.obs``, to pass to ``scanpy.pl.umap`` as ``color``. Each is ``key``, an underscore,
        and the attractor's top gene.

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
    each gene's MI, as genes × attractors, with NaN for a gene that was not scanned. ``uns[key]`` receives the settings
    under ``params``, and a row for each attractor under ``summary``.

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
        raise InputError(f"annotate takes an AnnData and then the attractors, not a {type(adata).__name__}.")
    found = list(attractors) if isinstance(attractors, Iterable) else [attractors]
    if not all(isinstance(each, Attractor) for each in found):
        raise InputError("attractors must be a scan, an attractor or a list of attractors.")
    names = metagene_names([each.top_genes(1).index[0] for each in found], key)
    scores = pd.DataFrame(dict(zip(names, (_scores(each, adata) for each in found), strict=True)), adata.obs_names)
    mi = pd.DataFrame(dict(zip(names, (_mi(each, adata) for each in found), strict=True)), adata.var_names)

    earlier = list(getattr(adata.obsm.get(key), "columns", []))
    taken = [name for name in names if name in adata.obs and name not in earlier]
    if taken:
        raise InputError(f"adata.obs already has {listed(taken)}. Drop those columns, or choose another key.")
    adata.obs = adata.obs.drop(columns=earlier, errors="ignore").assign(**{name: scores[name].array for name in names})
    adata.obsm[key] = scores
    adata.varm[key] = mi
    adata.uns[key] = {"params": _settings(attractors), "summary": _summary(found, names)}
    return names


def _scores(attractor: Attractor, adata: Any) -> Any:
    positions = _positions(adata.obs_names, attractor.samples, "cells")
    if (positions < 0).any():
        raise InputError(
            f"adata has cells that were not scanned ({listed(adata.obs_names[positions < 0])}). Score them with "
            "project or MetageneTransformer."
        )
    return attractor.metagene[positions]


def _mi(attractor: Attractor, adata: Any) -> Any:
    positions = _positions(adata.var_names, attractor.genes, "genes")
    if (positions < 0).all():
        raise InputError(f"adata has none of the genes that were scanned ({listed(attractor.genes)}). Scan it itself.")
    return np.where(positions >= 0, attractor.mi[positions], np.nan)


def _positions(wanted: pd.Index, scanned: pd.Index, noun: str) -> Any:
    """Where each wanted name was in the scan, or −1."""
    if as_text(scanned).equals(as_text(wanted)) or (not is_labelled(scanned) and len(scanned) == len(wanted)):
        return np.arange(len(wanted))
    if not scanned.is_unique:
        raise InputError(f"The {noun} of adata are not those scanned, whose names repeat. Make them unique, and scan.")
    return as_text(scanned).get_indexer(as_text(wanted))


def _settings(attractors: Any) -> dict[str, Any]:
    if not isinstance(attractors, Scan):
        return {}
    scan = attractors
    return {"alpha": scan.alpha, "method": scan.method, "rank_based": scan.rank_based, **asdict(scan.settings)}


def _summary(attractors: list[Attractor], names: list[str]) -> pd.DataFrame:
    rows = [
        (each.seed or "", float(each.alpha), each.strength, each.converged, ", ".join(each.top_genes().index))
        for each in attractors
    ]
    columns = {"seed": "category", "alpha": float, "strength": float, "converged": bool, "top_genes": "category"}
    return pd.DataFrame(rows, pd.Index(names, dtype=object), list(columns)).astype(columns)
