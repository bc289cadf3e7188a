"""The value of known signatures in a new cohort."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from metafeatures.cohorts.agreement import ConsensusAttractor
from metafeatures.discovery.attractor import Attractor
from metafeatures.expression import checked_expression, gene_names, sample_names
from omicport_core.errors import InputError, OmicportWarning, counted, listed, term
from omicport_core.labelled import Matrix, as_matrix
from omicport_core.names import match_each
from omicport_core.parameters import whole_number


@dataclass(frozen=True, eq=False, repr=False)
class Projection:
    """Signatures in a new cohort.

    Attributes
    ----------
    scores : DataFrame, signatures × samples
        NaN for a signature none of whose genes was measured.
    coverage : DataFrame
        For each signature, how many ``genes`` it has, how many were ``found``, and the names that are ``missing``.
    """

    scores: pd.DataFrame
    coverage: pd.DataFrame

    def __repr__(self) -> str:
        shape = f"{counted(len(self.scores), 'signature')} × {counted(self.scores.shape[1], 'sample')}"
        return (
            f"<Projection of {shape}: {self.coverage['found'].sum():,} of {self.coverage['genes'].sum():,} genes found>"
        )


def project(X: Any, signatures: Any, *, top: int = 10) -> Projection:
    """Score each sample by the mean of those of a signature's genes that were measured.

    Names may differ by letter case or by R's ``make.names``. There is a warning if under half of a signature's genes
    are found.

    Parameters
    ----------
    X : DataFrame, genes × samples
        A Series is one sample.
    signatures
        An attractor or a list of genes; several of them in a list or a dict by name; a Scan; or a Consensus.
    top : int
        How many of an attractor's top genes stand for it. A list of genes is taken whole.

    Examples
    --------
    >>> X = pd.DataFrame({"a": [1, 3, 9], "b": [2, 6, 9]}, index=["CD3D", "CD3E", "ESR1"])
    >>> projection = project(X, {"T cells": ["CD3D", "CD3E", "CD3G"]})
    >>> projection.scores.loc["T cells"].tolist(), projection.coverage.loc["T cells", "missing"]
    ([2.0, 4.0], ('CD3G',))
    """
    lists = _gene_lists(signatures, whole_number(top, "top", least=1))
    matrix = as_matrix(X.to_frame() if isinstance(X, pd.Series) else X, "X")
    genes = gene_names(matrix)
    wanted = pd.Index(list(dict.fromkeys(gene for each in lists.values() for gene in each)), dtype=object)
    distinct = np.flatnonzero(~genes.duplicated())
    matches = match_each(wanted, genes[distinct])
    rows, places = np.unique(distinct[matches[matches >= 0]], return_inverse=True)
    if not len(rows):
        raise InputError(
            f"{term('X')} has none of the signatures' genes ({listed(wanted, 3)}): its rows are {listed(genes, 3)}. "
            f"Genes go in rows, under the same kind of names: collapse probes to genes with {term('collapse_probes')}."
        )
    if len(repeated := genes[rows[genes.duplicated(keep=False)[rows]]]):
        raise InputError(f"X has several rows named {listed(repeated)}. Keep one a gene, or collapse them as probes.")

    # Only the genes that are used need be finite.
    values = checked_expression(Matrix(matrix.values[rows], genes[rows], matrix.columns), fewest_samples=1).values
    row_of = dict(zip(wanted[matches >= 0], places.tolist(), strict=True))
    scores, counts = np.full((len(lists), values.shape[1]), np.nan), []
    for score, listed_genes in zip(scores, lists.values(), strict=True):
        if found := [row_of[gene] for gene in listed_genes if gene in row_of]:
            values[list(dict.fromkeys(found))].mean(axis=0, out=score)
        counts.append((len(listed_genes), len(found), tuple(gene for gene in listed_genes if gene not in row_of)))

    names = pd.Index(lists, name="signature", tupleize_cols=False)
    coverage = pd.DataFrame(counts, names, ["genes", "found", "missing"])
    if len(thin := names[2 * coverage["found"] < coverage["genes"]]):
        message = f"{term('X')} has under half of the genes of {counted(len(thin), 'signature')} ({listed(thin)})."
        warnings.warn(f"{message} Those with none are NaN; the others may mislead.", OmicportWarning, stacklevel=2)
    return Projection(pd.DataFrame(scores, names, sample_names(matrix), copy=False), coverage)


def _gene_lists(signatures: Any, top: int) -> dict[Any, list[str]]:
    if isinstance(signatures, np.ndarray) and signatures.ndim > 1:
        raise InputError("signatures is a matrix, whose rows or columns could be meant. Pass list(GSorted[:10].T).")
    if isinstance(signatures, pd.Series) and all(map(_is_collection, signatures)):
        signatures = signatures.to_dict()  # as a groupby gives them
    if not isinstance(signatures, Mapping):
        items = list(signatures) if _is_collection(signatures) else [signatures]
        if items and not any(_is_collection(item) or _is_attractor(item) for item in items):
            items = [items]  # one list of genes
        signatures = dict(enumerate(items))
    if not signatures:
        raise InputError("signatures is empty, so there is nothing to project. Give an attractor or a list of genes.")
    lists = {}
    for name, signature in signatures.items():
        genes = signature.top_genes(top).index if _is_attractor(signature) else signature
        if not _is_collection(genes) or not (genes := list(genes)) or not all(map(_is_name, genes)):
            raise InputError(
                f"Signature {name} must be an attractor, or a list of gene names without gaps. "
                "For the result of top_genes, pass its index."
            )
        lists[name] = list(dict.fromkeys(map(str, genes)))
    return lists


def _is_attractor(value: object) -> bool:
    return isinstance(value, Attractor | ConsensusAttractor)


def _is_collection(value: object) -> bool:
    return pd.api.types.is_list_like(value) and not isinstance(value, pd.DataFrame)


def _is_name(value: object) -> bool:
    return isinstance(value, str | Integral)
