"""The value of known signatures in a new cohort."""

import warnings
from dataclasses import dataclass
from itertools import chain
from typing import Any, Literal

import numpy as np
import pandas as pd

from metafeatures.cohorts.levels import GeneLevels, within_sample_ranks
from metafeatures.cohorts.signatures import gene_lists, named_signatures
from metafeatures.discovery.scan import Scan
from metafeatures.expression import as_expression, checked_expression, gene_names, sample_names
from omicport_core.errors import InputError, OmicportWarning, counted, listed, term
from omicport_core.labelled import Floats, Integers, Matrix
from omicport_core.names import match_each
from omicport_core.parameters import whole_number

Units = Literal["expression", "z-score", "rank"]

_LEAST_CORRELATION = 0.2
_SIGNIFICANT = 0.01


@dataclass(frozen=True, eq=False, repr=False)
class Projection:
    """Signatures in a new cohort.

    Attributes
    ----------
    scores : DataFrame of shape (signatures, samples)
        NaN for a signature none of whose genes was measured.
    coverage : DataFrame
        For each signature, how many ``genes`` it has, how many were ``found``, and the names that are ``missing``.
    coherence : DataFrame
        For each signature, the mean ``correlation`` between its genes in this cohort, its ``p_value``, and whether
        they still move together: ``coherent`` is True from 0.2, at p ≤ 0.01. Both numbers are NaN with under two
        varying genes or three samples.

    See Also
    --------
    project : Makes this.
    """

    scores: pd.DataFrame
    coverage: pd.DataFrame
    coherence: pd.DataFrame

    def __repr__(self) -> str:
        shape = f"{counted(len(self.scores), 'signature')} × {counted(self.scores.shape[1], 'sample')}"
        found, genes = self.coverage["found"].sum(), self.coverage["genes"].sum()
        return f"<Projection of {shape}: {found:,} of {genes:,} genes found>"


def project(
    X: Any, signatures: Any, *, top: int = 10, units: Units = "expression", layer: str | None = None
) -> Projection:
    """Score each sample by the mean of those of a signature's genes that were measured.

    Parameters
    ----------
    X : DataFrame, array or sparse matrix of shape (genes, samples), or AnnData
        A Series is one sample. Sparse values are never made dense.
    signatures : Scan, Consensus, attractor or list of genes, or several in a list or dict
        Of an assessed scan, the credible attractors are used. An attractor is named by its position and top gene, as
        in ``7_CD3D``, unless a dict names it. Gene names may differ by letter case or by R's ``make.names``.
    top : int, default 10
        How many of an attractor's top genes stand for it. A list of genes is taken whole.
    units : {"expression", "z-score", "rank"}, default "expression"
        What is averaged: the values as they are; each gene's z-score over the samples; or each gene's rank among all
        the genes of its sample, from 0 to 1. The last two compare across platforms, and a rank does not depend on
        the other samples.
    layer : str, optional
        The layer of an AnnData to use, instead of its ``X``.

    Returns
    -------
    Projection
        The ``scores``, how many genes were found, and whether they still move together.

    Raises
    ------
    InputError
        If ``X`` has none of the genes, or one that is used is repeated or has a missing value.

    Warns
    -----
    OmicportWarning
        If under half of a signature's genes are found.

    See Also
    --------
    associate : Test the scores against annotations.
    MetageneTransformer : Apply an attractor's weights, rather than its top genes.

    Notes
    -----
    A constant gene has a z-score of 0. A rank is (average rank − ½) / genes, so ties share one.

    For k genes with a mean correlation of r in n samples, the p-value refers (n − 1)(1 + (k − 1)r) to χ² with n − 1
    degrees of freedom, as for Kendall's coefficient of concordance.

    References
    ----------
    Cheng, Ou Yang and Anastassiou (2013), PLoS Computational Biology 9, e1002920.

    Examples
    --------
    >>> X = pd.DataFrame({"a": [1, 3, 9], "b": [2, 6, 9]}, index=["CD3D", "CD3E", "ESR1"])
    >>> projection = project(X, {"T cells": ["CD3D", "CD3E", "CD3G"]})
    >>> projection.scores.loc["T cells"].tolist(), projection.coverage.loc["T cells", "missing"]
    ([2.0, 4.0], ('CD3G',))
    """
    lists = _checked_lists(signatures, whole_number(top, "top", least=1))
    matrix = as_expression(X.to_frame() if isinstance(X, pd.Series) else X, "X", layer)
    _check_units(units, matrix)
    genes = gene_names(matrix)
    rows, place_of = _find_genes(lists, genes)

    # Only the genes that are used need be finite.
    used = checked_expression(Matrix(_take_rows(matrix, rows), genes[rows], matrix.columns), fewest_samples=1)
    levels = GeneLevels.of(used)
    membership = _membership(lists, place_of, len(rows))
    z_sums = levels.z_sums(membership)
    if units == "z-score":
        sums = z_sums
    elif units == "rank":
        sums = within_sample_ranks(matrix, rows, membership)
    else:
        sums = levels.sums(membership)
    counts = membership.sum(axis=1)
    scores = sums / np.where(counts > 0, counts, np.nan)[:, None]

    names = pd.Index(lists, name="signature", tupleize_cols=False)
    coverage = _coverage(lists, place_of).set_axis(names)
    _warn_of_thin_signatures(coverage)
    coherence = _coherence(z_sums, membership @ levels.varying).set_axis(names)
    return Projection(pd.DataFrame(scores, names, sample_names(matrix), copy=False), coverage, coherence)


def _checked_lists(signatures: Any, top: int) -> dict[Any, list[str]]:
    named = named_signatures(signatures)
    if not named and isinstance(signatures, Scan) and signatures:
        raise InputError("No attractor of the scan is credible. To project them all the same, pass list(scan).")
    if not named:
        raise InputError("signatures is empty, so there is nothing to project. Give an attractor or a list of genes.")
    return gene_lists(named, top)


def _check_units(units: object, matrix: Matrix) -> None:
    if units not in ("expression", "z-score", "rank"):
        raise InputError(f"units must be 'expression', 'z-score' or 'rank', not {units!r}.")
    if units == "z-score" and matrix.values.shape[1] < 2:
        raise InputError(f"A z-score compares samples, and {term('X')} has one. Set {term('units')} to rank.")


def _find_genes(lists: dict[Any, list[str]], genes: pd.Index) -> tuple[Integers, dict[str, int]]:
    """The rows that the lists use, and the place among those rows of each name that was found."""
    wanted = pd.Index(list(dict.fromkeys(chain.from_iterable(lists.values()))), dtype=object)
    distinct = np.flatnonzero(~genes.duplicated())
    matches = match_each(wanted, genes[distinct])
    found = matches >= 0
    if not found.any():
        raise InputError(
            f"{term('X')} has none of the signatures' genes ({listed(wanted, 3)}): its rows are {listed(genes, 3)}. "
            f"Genes go in rows, under the same kind of names: collapse probes to genes with {term('collapse_probes')}."
        )
    rows, places = np.unique(distinct[matches[found]], return_inverse=True)
    repeated = genes[rows][genes.duplicated(keep=False)[rows]]
    if len(repeated):
        raise InputError(f"X has several rows named {listed(repeated)}. Keep one a gene, or collapse them as probes.")
    return rows, dict(zip(wanted[found], places.tolist(), strict=True))


def _take_rows(matrix: Matrix, rows: Integers) -> Any:
    values: Any = matrix.values
    if matrix.is_sparse and values.format not in ("csr", "csc"):
        values = values.tocsr()
    return values[rows]


def _membership(lists: dict[Any, list[str]], place_of: dict[str, int], used_genes: int) -> Any:
    """A sparse matrix of signatures × used genes. Two spellings of one gene count once."""
    from scipy.sparse import csr_array

    members = [dict.fromkeys(place_of[gene] for gene in genes if gene in place_of) for genes in lists.values()]
    places = np.fromiter(chain.from_iterable(members), np.intp)
    starts = np.cumsum([0, *map(len, members)])
    return csr_array((np.ones(len(places)), places, starts), (len(lists), used_genes))


def _coverage(lists: dict[Any, list[str]], place_of: dict[str, int]) -> pd.DataFrame:
    rows = []
    for genes in lists.values():
        missing = tuple(gene for gene in genes if gene not in place_of)
        rows.append((len(genes), len(genes) - len(missing), missing))
    return pd.DataFrame(rows, columns=["genes", "found", "missing"])


def _warn_of_thin_signatures(coverage: pd.DataFrame) -> None:
    thin = coverage.index[2 * coverage["found"] < coverage["genes"]]
    if len(thin):
        message = f"{term('X')} has under half of the genes of {counted(len(thin), 'signature')} ({listed(thin)})."
        warnings.warn(f"{message} Those with none are NaN; the others may mislead.", OmicportWarning, stacklevel=3)


def _coherence(z_sums: Floats, varying_genes: Floats) -> pd.DataFrame:
    """The variance of a sum of k z-scores is k + k(k − 1) × their mean correlation."""
    from scipy.special import chdtrc

    freedom = z_sums.shape[1] - 1
    genes = np.where((varying_genes >= 2) & (freedom >= 2), varying_genes, np.nan)
    chi_squared = np.einsum("ij,ij->i", z_sums, z_sums) / genes
    correlation = (chi_squared / max(freedom, 1) - 1) / (genes - 1)
    p_values = chdtrc(freedom, chi_squared)
    coherent = (correlation >= _LEAST_CORRELATION) & (p_values <= _SIGNIFICANT)
    return pd.DataFrame({"correlation": correlation, "p_value": p_values, "coherent": coherent})
