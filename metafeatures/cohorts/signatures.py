"""Attractors and gene lists as callers pass them, under the names that every table gives them."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from metafeatures.cohorts.agreement import ConsensusAttractor
from metafeatures.discovery.attractor import Attractor
from metafeatures.discovery.scan import Scan
from omicport_core.errors import InputError


def named_signatures(signatures: Any) -> dict[Any, Any]:
    """Attractors or gene lists, by name. Of an assessed scan, only the credible attractors.

    A dict keeps its keys. Otherwise an attractor is named by its position and top gene, and a list by its position.
    """
    if isinstance(signatures, np.ndarray) and signatures.ndim > 1:
        raise InputError("signatures is a matrix, whose rows or columns could be meant. Pass list(GSorted[:10].T).")
    if isinstance(signatures, pd.Series) and all(map(_is_collection, signatures)):
        return signatures.to_dict()  # as a groupby gives them
    if isinstance(signatures, Mapping):
        return dict(signatures)

    numbered = signatures.credible if isinstance(signatures, Scan) else dict(enumerate(_as_list(signatures)))
    return {
        signature_name(position, each) if is_attractor(each) else position: each for position, each in numbered.items()
    }


def signature_name(position: int, attractor: Attractor | ConsensusAttractor) -> str:
    return f"{position}_{attractor.genes[attractor.mi.argmax()]}"


def gene_lists(signatures: Mapping[Any, Any], top: int = 10) -> dict[Any, list[str]]:
    """Each attractor's ``top`` genes, and each list whole, with no gene twice."""
    lists = {}
    for name, signature in signatures.items():
        if is_attractor(signature):
            signature = signature.top_genes(top).index
        genes = list(signature) if _is_collection(signature) else []
        kinds = set(map(type, genes))
        if not genes or not all(issubclass(kind, str | Integral) for kind in kinds):
            raise InputError(
                f"Signature {name} must be an attractor, or a list of gene names without gaps. "
                "For the result of top_genes, pass its index."
            )
        lists[name] = list(dict.fromkeys(map(str, genes)))
    return lists


def is_attractor(value: object) -> bool:
    return isinstance(value, Attractor | ConsensusAttractor)


def _as_list(signatures: Any) -> list[Any]:
    items = list(signatures) if _is_collection(signatures) else [signatures]
    is_one_gene_list = bool(items) and not any(_is_collection(item) or is_attractor(item) for item in items)
    return [items] if is_one_gene_list else items


def _is_collection(value: object) -> bool:
    return pd.api.types.is_list_like(value) and not isinstance(value, pd.DataFrame)
