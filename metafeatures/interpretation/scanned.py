"""Recognising the matrix that a scan was made from."""

from typing import Any

import numpy as np
import pandas as pd

from metafeatures.discovery.scan import Scan
from metafeatures.engine.similarities import standardised
from metafeatures.expression import checked_expression
from omicport_core.errors import InputError, counted, listed, term
from omicport_core.labelled import Matrix, as_text, is_labelled

_CHECKED = 3  # attractors
_SAME_METAGENE = 0.9999  # the least correlation, which leaves room for rounding in a saved table


def scanned_matrix(scan: Scan, X: Any, layer: str | None = None) -> Matrix:
    """``X``, checked, with its genes and samples in the scan's order. Anything but the scanned values is refused."""
    matrix = checked_expression(X, layer=layer)
    values: Any = matrix.values
    if values.shape != (len(scan.genes), len(scan.samples)):
        raise InputError(
            f"{term('X')} has {counted(values.shape[0], 'gene')} × {counted(values.shape[1], 'sample')}, and the scan "
            f"was of {len(scan.genes):,} × {len(scan.samples):,}. Give the values that were scanned."
        )
    values = _in_order(values, matrix.rows, scan.genes, "gene")
    values = _in_order(values.T, matrix.columns, scan.samples, "sample").T
    matrix = Matrix(values, scan.genes, scan.samples)
    if matrix.is_sparse:
        matrix = checked_expression(matrix)

    for attractor in scan[:_CHECKED]:
        weights = attractor.weights.astype(matrix.values.dtype)  # or float32 values would be copied as float64
        found, saved = standardised(np.array([weights @ matrix.values, attractor.metagene]))
        if found @ saved < _SAME_METAGENE:
            raise InputError(
                f"{term('X')} does not give the scan's metagenes. Give the values that were scanned, prepared in the "
                "same way."
            )
    return matrix


def _in_order(values: Any, names: pd.Index | None, scanned: pd.Index, noun: str) -> Any:
    if names is None or not (is_labelled(names) and is_labelled(scanned)):
        return values
    names, scanned = as_text(names), as_text(scanned)
    if names.equals(scanned):
        return values
    lacking = scanned.difference(names)
    if len(lacking) or not (names.is_unique and scanned.is_unique):
        fault = f"lacks the scan's {noun} {listed(lacking, 3)}" if len(lacking) else f"has its {noun}s in another order"
        raise InputError(f"{term('X')} {fault}. Give the values that were scanned.")
    return values[names.get_indexer(scanned)]
