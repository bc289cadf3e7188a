"""What an attractor's genes have in common: over-representation in known gene sets."""

from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from metafeatures.cohorts.signatures import gene_lists, is_attractor, named_signatures
from metafeatures.discovery.scan import Scan
from metafeatures.interpretation.association import SIGNIFICANT
from metafeatures.interpretation.cores import Core
from omicport_core.errors import InputError, listed, term
from omicport_core.labelled import as_text
from omicport_core.names import match_each
from omicport_core.parameters import whole_number

_MOST_CORE_GENES = 200
_FEWEST_TO_NAME = 2


def enrich(
    attractors: Any,
    gene_sets: Mapping[Any, Iterable[str]],
    *,
    background: Iterable[str] | None = None,
    top: int | None = None,
    min_size: int = 3,
) -> pd.DataFrame:
    """Find the gene sets that hold more of each attractor's genes than chance would give.

    Parameters
    ----------
    attractors : Scan, Consensus, attractor or list of genes, or several in a list or dict
        Of an assessed scan, the credible attractors are tested.
    gene_sets : dict of lists of genes
        As ``omicport.readers.read_gene_lists`` reads them from a GMT file. Letter case need not match.
    background : list of str, optional
        The genes that could have been found. By default, those that were measured. Plain gene lists need it.
    top : int, optional
        Test this many of each attractor's top genes. By default its core genes, up to 200.
    min_size : int, default 3
        Sets with fewer genes in the background are not tested.

    Returns
    -------
    DataFrame
        A row for each attractor and set that share a gene, with each attractor's best match first:

        - ``attractor`` and ``gene_set``;
        - ``overlap``, ``attractor_size`` and ``set_size``, counted within the background;
        - ``fold_enrichment``, the overlap over that expected;
        - ``p_value``, and ``fdr``, its Benjamini–Hochberg adjustment over all pairs, with an overlap or not;
        - ``best``, True for the set that names the attractor: its first, if it shares two genes at an FDR of 5%;
        - ``genes``, those shared, in the attractor's order.

    Raises
    ------
    InputError
        If no set has ``min_size`` genes in the background, as when one names probes and the other genes.

    See Also
    --------
    associate : What an attractor goes with among the samples.

    Notes
    -----
    With N genes in the background, K in the set, n in the attractor and k in both, the p-value is the hypergeometric
    P(X ≥ k), which is Fisher's one-sided exact test. The fold enrichment is kN / (nK).

    References
    ----------
    Rivals, Personnaz, Taing and Potier (2007), Bioinformatics 23, 401–407.

    Examples
    --------
    >>> measured = ["CD3D", "CD3E", "CD2", "LCK"] + [f"G{number}" for number in range(96)]
    >>> sets = {"T cell": ["CD3D", "CD3E", "CD2", "ZAP70"], "Other": ["G1", "G2", "LCK"]}
    >>> table = enrich({"mine": ["CD3D", "CD3E", "CD2", "LCK"]}, sets, background=measured)
    >>> table[["gene_set", "overlap", "fold_enrichment", "best"]].round(1)
      gene_set  overlap  fold_enrichment   best
    0   T cell        3             25.0   True
    1    Other        1              8.3  False
    """
    from scipy.stats import false_discovery_control, hypergeom

    if not isinstance(gene_sets, Mapping) or not gene_sets:
        raise InputError("gene_sets must be a dict of gene lists by name. Read a GMT file with read_gene_lists.")
    signatures = named_signatures(attractors)
    measured = _background(attractors, signatures, background)
    queries = _queries(signatures, top)
    in_query = _membership(queries, measured)
    set_names, in_set = _testable_sets(gene_lists(gene_sets), measured, whole_number(min_size, "min_size", least=1))

    shared = (in_query @ in_set.T).tocoo()
    query_sizes, set_sizes = in_query.sum(axis=1)[shared.row], in_set.sum(axis=1)[shared.col]
    # Many pairs have the same three counts, and the tail is slow to compute.
    counts, pair_counts = np.unique([shared.data, set_sizes, query_sizes], axis=1, return_inverse=True)
    p_values = hypergeom.sf(counts[0] - 1, len(measured), counts[1], counts[2])[pair_counts.ravel()]
    without_overlap = np.ones(len(queries) * len(set_names) - len(p_values))
    fdr = false_discovery_control(np.concatenate([p_values, without_overlap]))[: len(p_values)]

    table = pd.DataFrame(
        {
            "attractor": pd.Index(queries, tupleize_cols=False)[shared.row],
            "gene_set": set_names[shared.col],
            "overlap": shared.data,
            "attractor_size": query_sizes,
            "set_size": set_sizes,
            "fold_enrichment": shared.data * len(measured) / (query_sizes * set_sizes),
            "p_value": p_values,
            "fdr": fdr,
            "best": False,
            "genes": _shared_genes(in_query, in_set, shared, measured),
        }
    )
    table = table.iloc[np.lexsort([shared.col, -shared.data, p_values, shared.row])].reset_index(drop=True)
    convincing = table[(table["fdr"] <= SIGNIFICANT) & (table["overlap"] >= _FEWEST_TO_NAME)]
    table.loc[convincing.drop_duplicates("attractor").index, "best"] = True
    return table


def _background(attractors: Any, signatures: dict[Any, Any], background: Iterable[str] | None) -> pd.Index:
    if background is not None:
        if not pd.api.types.is_list_like(background) or isinstance(background, pd.DataFrame):
            raise InputError("background must be a list of gene names, such as X.index.")
        return as_text(background).unique()
    if isinstance(attractors, Scan):
        return attractors.genes.unique()
    if not signatures or not all(map(is_attractor, signatures.values())):
        raise InputError("A list of genes does not tell which were measured. Pass those as background=X.index.")
    first, *others = (each.genes for each in signatures.values())
    return first.append([genes for genes in others if not genes.equals(first)]).unique()


def _queries(signatures: dict[Any, Any], top: int | None) -> dict[Any, list[str]]:
    if top is not None:
        return gene_lists(signatures, whole_number(top, "top", least=1))
    cores = {
        name: each.genes[Core.of(each.mi).rows[:_MOST_CORE_GENES]] if is_attractor(each) else each
        for name, each in signatures.items()
    }
    return gene_lists(cores)


def _testable_sets(sets: dict[Any, list[str]], measured: pd.Index, min_size: int) -> tuple[pd.Index, Any]:
    in_set = _membership(sets, measured)
    testable = np.flatnonzero(in_set.sum(axis=1) >= min_size)
    if not len(testable):
        raise InputError(
            f"{term('gene_sets')}: no set has {min_size} of the measured genes ({listed(measured, 3)}). The first has "
            f"{listed(next(iter(sets.values())), 3)}. Use the same kind of names: collapse probes to genes with "
            f"{term('collapse_probes')}."
        )
    return pd.Index(sets, tupleize_cols=False)[testable], in_set[testable]


def _membership(lists: dict[Any, list[str]], measured: pd.Index) -> Any:
    """A sparse matrix of lists × measured genes. A row keeps its genes in the list's order."""
    from scipy.sparse import csr_array

    codes, names = pd.factorize(np.array(list(chain.from_iterable(lists.values())), dtype=object))
    members = pd.DataFrame(
        {
            "list": np.repeat(np.arange(len(lists)), [len(genes) for genes in lists.values()]),
            "gene": match_each(pd.Index(names), measured)[codes],
        }
    )
    members = members[members["gene"] >= 0].drop_duplicates()
    starts = np.searchsorted(members["list"], np.arange(len(lists) + 1))
    return csr_array((np.ones(len(members), int), members["gene"].to_numpy(), starts), (len(lists), len(measured)))


def _shared_genes(in_query: Any, in_set: Any, pairs: Any, measured: pd.Index) -> list[str]:
    sets_by_gene, names = in_set.T.tocsr(), measured.to_numpy()
    shared: dict[tuple[int, int], list[str]] = {}
    for query, genes in enumerate(np.split(in_query.indices, in_query.indptr[1:-1])):
        for gene in genes:
            sets = sets_by_gene.indices[sets_by_gene.indptr[gene] : sets_by_gene.indptr[gene + 1]]
            for gene_set in sets.tolist():
                shared.setdefault((query, gene_set), []).append(names[gene])
    return [", ".join(shared[pair]) for pair in zip(pairs.row.tolist(), pairs.col.tolist(), strict=True)]
