"""The check that every expression matrix passes, and the naming of its genes."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from omicport_core.errors import InputError, counted, listed, term
from omicport_core.labelled import Floats, Matrix, aligned, as_floats, as_matrix, as_text, is_labelled, unwrapped
from omicport_core.names import nearest_names

_LARGEST = 1e150  # squares and ranges of such values still fit in a double


def checked_expression(data: Any, name: str = "X", fewest_samples: int = 2) -> Matrix:
    """Genes × samples, every value finite."""
    matrix = as_matrix(data, name)
    values = matrix.values
    if values.shape[1] < fewest_samples:
        raise InputError(
            f"{term(name)} has 1 sample, and at least 2 are needed. Genes go in rows and samples in columns."
        )
    # One read of the matrix, and no mask of its size, unless something is wrong.
    if not np.einsum("ij,ij->", values, values) < _LARGEST**2:
        filling = f"Fill them first, for example with {term('knnimpute')}."
        _refuse(matrix, np.isnan(values), name, "missing (NaN)", filling)
        _refuse(matrix, np.isinf(values), name, "infinite", "The logarithm of 0 is a common cause: add 1 first.")
        _refuse(matrix, np.abs(values) > _LARGEST, name, f"beyond ±{_LARGEST:g}", "Rescale the data.")
    return matrix


def _refuse(matrix: Matrix, faulty: Any, name: str, fault: str, advice: str) -> None:
    if count := np.count_nonzero(faulty):
        row, column = divmod(int(faulty.argmax()), faulty.shape[1])
        first = matrix.place(row, column, "gene", "sample")
        raise InputError(f"{term(name)}: {counted(count, 'value is', 'values are')} {fault} (first: {first}). {advice}")


def checked_vector(vector: Any, matrix: Matrix, name: str) -> Floats:
    """One finite value per sample of ``matrix``. A Series is matched to the samples by id."""
    values = as_floats(aligned(vector, matrix.columns, name, "the samples of X"), name).squeeze()
    if values.shape != matrix.values.shape[1:]:
        raise InputError(
            f"{name} must have one value for each of the {matrix.values.shape[1]:,} samples (columns) of X, "
            f"but its shape is {values.shape}."
        )
    return checked_expression(Matrix(values[None], pd.Index([name]), matrix.columns), name).values[0]


def with_gene_names(matrix: Matrix, G: Any) -> Matrix:
    """``matrix`` with its rows named by MATLAB's ``G``, if there is one."""
    if G is None:
        return matrix
    names = np.asarray(G, dtype=object)
    if names.ndim == 0 or names.size != len(matrix.values) or names.size not in names.shape:
        raise InputError(
            f"G must hold one name for each of the {len(matrix.values):,} rows of X, but its shape is {names.shape}. "
            "Genes go in rows."
        )
    genes = as_text(map(_plain_name, names.ravel()))
    if is_labelled(matrix.rows) and not genes.equals(gene_names(matrix).str.rstrip(" ")):
        raise InputError("G differs from the names in the index of X. Drop G, or pass X.to_numpy() to use G's names.")
    return replace(matrix, rows=genes)


def _plain_name(name: object) -> object:
    """``scipy.io.loadmat`` wraps each name of a cell array in an array, and pads those of a char matrix."""
    name = unwrapped(name)
    name = name.decode(errors="replace") if isinstance(name, bytes) else name
    return name.rstrip(" ") if isinstance(name, str) else name


def gene_names(matrix: Matrix) -> pd.Index:
    """The row labels as text, or MATLAB's ``Var1`` … ``Varp`` if there are none."""
    if matrix.rows is not None and is_labelled(matrix.rows):
        return as_text(matrix.rows)
    return pd.Index([f"Var{row}" for row in range(1, len(matrix.values) + 1)], dtype=object)


def sample_names(matrix: Matrix) -> pd.Index:
    return pd.RangeIndex(matrix.values.shape[1]) if matrix.columns is None else matrix.columns


def gene_row(genes: pd.Index, gene: object, name: str) -> int:
    """The one row that ``gene`` names."""
    rows = np.flatnonzero(genes == str(gene))
    if len(rows) > 1:
        raise InputError(
            f"{name}: {len(rows)} rows are named {str(gene)!r}. Make them one, for example with collapse_probes."
        )
    if len(rows) == 0:
        nearest = nearest_names(str(gene), genes)
        advice = f"The nearest spellings are {listed(nearest)}." if nearest else f"The names are {listed(genes, 3)}."
        raise InputError(f"{name}: no gene is named {str(gene)!r}. {advice}")
    return int(rows[0])
