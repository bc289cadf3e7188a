"""From an array's probes to genes, as cafr summarises them."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd

from metafeatures.engine.similarities import standardised
from metafeatures.expression import checked_expression
from metafeatures.information.mutual import SplineInformation
from metafeatures.information.splines import checked_splines
from metafeatures.simd.blocks import Blocks
from omicport_core.errors import InputError, listed
from omicport_core.labelled import Floats, Matrix, aligned, as_matrix, as_text, is_labelled
from omicport_core.memory import require_memory
from omicport_core.parameters import real_number

_VALUES_AT_ONCE = 2**16
_GENES_PER_SWEEP = 16  # the MI kernel compares every probe with every sum, and only a probe's own sum is wanted


def collapse_probes(
    X: Any, genes: Any, *, method: Literal["corr", "mi"] = "corr", threshold: float = 0.5
) -> pd.DataFrame:
    """Average, for each gene, the probes that agree with the sum of all its probes.

    Parameters
    ----------
    X : array or DataFrame, probes × samples
        Finite values, on a log scale.
    genes : Series, dict or sequence
        Each probe's gene: by probe id, or one name per row of ``X``. Probes without a gene are left out.
    method : {"corr", "mi"}, default "corr"
        Agreement is Pearson correlation, or signed mutual information.
    threshold : float, default 0.5
        The least agreement that keeps a probe.

    Returns
    -------
    DataFrame, genes × samples
        Sorted by name. A gene that is constant, or has no probe left, is dropped.

    Raises
    ------
    InputError
        If a value is not finite, ``genes`` does not fit the rows of ``X``, or no gene is left.

    See Also
    --------
    knnimpute : Fill missing values first.
    scan_attractors : Find the attractors of the result.

    Notes
    -----
    This is cafr's rule for probes. A probe ``x`` is kept if its agreement with ``s``, the sum of its gene's
    probes, passes ``threshold``, and the gene is the mean of the probes that are kept. A gene's only probe is kept.

    References
    ----------
    Cheng, Ou Yang and Anastassiou (2013). Biomolecular events in cancer revealed by attractor metagenes.
    PLoS Computational Biology 9(2), e1002920.

    Examples
    --------
    >>> X = [[1, 2, 3, 4], [3, 4, 5, 8], [2, 1, 1, 1], [5, 3, 4, 1]]
    >>> collapse_probes(X, ["ESR1", "ESR1", "ESR1", "PGR"]).loc["ESR1"].tolist()
    [2.0, 3.0, 4.0, 6.0]
    """
    if method not in ("corr", "mi"):
        raise InputError(f"method must be 'corr' or 'mi', not {method!r}.")
    threshold = real_number(threshold, "threshold", -1, 1)
    matrix = checked_expression(as_matrix(X, "X"))
    gene_of_probe = _gene_of_probe(genes, matrix)
    codes, names = pd.factorize(gene_of_probe.where(gene_of_probe != ""), sort=True)
    probes = np.argsort(codes, kind="stable")[np.count_nonzero(codes < 0) :]
    sizes = np.bincount(codes[probes])
    starts, samples = sizes.cumsum() - sizes, matrix.values.shape[1]
    require_memory(8 * len(names) * samples, "The table of genes", "Use fewer probes.")

    # Genes with equally many probes are taken together, as gene × probe × sample.
    collapsed = np.empty((len(names), samples))
    for size in np.unique(sizes):
        alike, step = np.flatnonzero(sizes == size), max(_VALUES_AT_ONCE // (size * samples), 1)
        for batch in np.split(alike, range(step, len(alike), step)):
            values = matrix.values[probes[starts[batch, None] + np.arange(size)]]
            collapsed[batch] = values[:, 0] if size == 1 else _mean_of_agreeing(values, method, threshold)

    varying = np.flatnonzero(np.ptp(collapsed, axis=1) > 0)
    if not len(varying):
        raise InputError(
            f"No gene is left: each is constant, or has no probe that reaches {threshold:g}. Lower threshold."
        )
    for place, row in enumerate(varying):  # in place, to spare a second table
        collapsed[place] = collapsed[row]
    return pd.DataFrame(collapsed[: len(varying)], names[varying].rename("gene"), matrix.columns, copy=False)


def _gene_of_probe(genes: Any, matrix: Matrix) -> pd.Index:
    """One name per row, empty where there is none."""
    if isinstance(genes, Mapping):  # its keys are ids, even if they are 0, 1, 2 …
        genes = pd.Series(list(genes.values()), as_text(genes), dtype=object)
    if isinstance(genes, pd.Series) and is_labelled(genes.index) and matrix.rows is not None:
        pairs = pd.DataFrame({"probe": as_text(genes.index), "gene": genes.to_numpy()}).drop_duplicates()
        repeated = pairs["probe"][pairs["probe"].duplicated()].unique()
        if len(repeated):
            raise InputError(f"genes gives several genes for {listed(repeated)}. Keep one each, or drop those probes.")
        names = pairs.set_index("probe")["gene"].reindex(as_text(matrix.rows))
        if not names.index.isin(pairs["probe"]).any():
            raise InputError(
                f"genes names none of the probes of X: it has {listed(genes.index, 3)}, and X has "
                f"{listed(matrix.rows, 3)}. Use the map of this platform, with probes in the rows of X."
            )
    else:
        names = np.asarray(aligned(genes, matrix.rows, "genes", "the probes of X"), dtype=object)
        if names.shape != matrix.values.shape[:1]:
            raise InputError(
                f"genes must map the probe ids in the index of X to genes, or hold one name for each of its "
                f"{len(matrix.values):,} rows, but its shape is {names.shape}."
            )
    names = pd.Series(names).infer_objects().convert_dtypes()  # one blank turns Entrez ids into floats
    stripped = as_text(names).str.strip()
    if (stripped == "").all():
        raise InputError("genes is blank for every probe of X. Use the column that holds the gene symbols.")
    return stripped


def _mean_of_agreeing(values: Floats, method: str, threshold: float) -> Floats:
    """A gene with no agreeing probe becomes 0 throughout, and is dropped with the constant ones."""
    agreement = _correlation if method == "corr" else _information
    kept = agreement(values, values.sum(axis=1)) >= threshold
    return np.einsum("gp,gps->gs", kept, values) / np.maximum(kept.sum(axis=1, keepdims=True), 1)


def _correlation(values: Floats, sums: Floats) -> Floats:
    probes = standardised(values.reshape(-1, values.shape[2])).reshape(values.shape)
    return np.einsum("gps,gs->gp", probes, standardised(sums))


def _information(values: Floats, sums: Floats) -> Floats:
    _, size, samples = values.shape
    mi = np.empty(values.shape[:2])
    for first in range(0, len(values), _GENES_PER_SWEEP):
        batch = slice(first, first + _GENES_PER_SWEEP)
        probes = Blocks.of(values[batch].reshape(-1, samples))
        every_pair = SplineInformation(probes, checked_splines())(sums[batch])[:, : probes.rows]
        mi[batch] = np.einsum("ggp->gp", every_pair.reshape(len(every_pair), -1, size))
    return mi
