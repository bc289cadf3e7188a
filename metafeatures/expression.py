"""The check that every expression matrix passes, and the naming of its genes."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from metafeatures.sparse.rows import canonical_rows
from omicport_core.errors import InputError, counted, listed, term
from omicport_core.labelled import (
    Flags,
    Floats,
    Matrix,
    aligned,
    as_floats,
    as_matrix,
    as_text,
    is_labelled,
    is_sparse,
    unwrapped,
)
from omicport_core.names import nearest_names

_LARGEST = 1e150  # squares and ranges of such values still fit in a double


def as_expression(data: Any, name: str = "X", layer: str | None = None) -> Matrix:
    """View ``data`` as genes × samples, with its values unchecked. Sparse data stays sparse, in its own format."""
    if is_anndata(data):
        return _of_anndata(data, name, layer)
    if layer is not None:
        raise InputError(f"layer={layer!r} applies only to an AnnData, and {name} is a {type(data).__name__}. Drop it.")
    if _is_sparse_frame(data):
        data = Matrix(data.sparse.to_coo(), data.index, data.columns)
    matrix = Matrix(data) if is_sparse(data) else data
    if not (isinstance(matrix, Matrix) and matrix.is_sparse):
        return as_matrix(data, name)
    shape, dtype = matrix.values.shape, matrix.values.dtype
    if len(shape) != 2 or 0 in shape:
        raise InputError(f"{name} must be a matrix with at least one row and one column, but its shape is {shape}.")
    if dtype.kind not in "biuf":
        raise InputError(f"{name} must hold real numbers, not {dtype.name} values. Convert it to float first.")
    return matrix


def is_anndata(data: object) -> bool:
    """Whether ``data`` is an AnnData, or the ``raw`` of one."""
    return all(hasattr(type(data), attribute) for attribute in ("X", "obs_names", "var_names"))


def _of_anndata(cells: Any, name: str, layer: str | None) -> Matrix:
    layers = getattr(cells, "layers", {})
    values = cells.X if layer is None else layers.get(layer)
    if values is None:
        lacking = "values in X" if layer is None else f"layer named {layer!r}"
        advice = f"Set layer to one of {listed(list(layers))}." if len(layers) else "It has no layers."
        raise InputError(f"{name} has no {lacking}. {advice}")
    if hasattr(values, "to_memory"):  # sparse, in a file opened with backed="r"
        values = values.to_memory()
    by_gene = values.T if is_sparse(values) else np.asarray(values).T
    return Matrix(as_expression(by_gene, name).values, cells.var_names, cells.obs_names)


def _is_sparse_frame(data: object) -> bool:
    """Whether every column is sparse, and leaves out zeros rather than NaN."""
    if not isinstance(data, pd.DataFrame) or data.empty or not isinstance(data.iloc[:, 0].dtype, pd.SparseDtype):
        return False
    return all(isinstance(dtype, pd.SparseDtype) and _is_zero(dtype.fill_value) for dtype in data.dtypes)


def _is_zero(value: Any) -> bool:
    return not pd.isna(value) and value == 0


def checked_expression(data: Any, name: str = "X", fewest_samples: int = 2, layer: str | None = None) -> Matrix:
    """Genes × samples, every value finite. Sparse data comes back as sorted CSR, of float32 or float64."""
    matrix = as_expression(data, name, layer)
    if matrix.values.shape[1] < fewest_samples:
        raise InputError(
            f"{term(name)} has 1 sample, and at least 2 are needed. Genes go in rows and samples in columns."
        )
    if matrix.is_sparse:
        _require_indices_in_range(matrix.values, name)
        matrix = replace(matrix, values=canonical_rows(matrix.values))
    values = _stored_values(matrix)
    # One read of the matrix, and no mask of its size, unless something is wrong.
    if not float(np.einsum("ij,ij->", values, values)) < _LARGEST**2:
        filling = f"Fill them first, for example with {term('knnimpute')}."
        _refuse(matrix, np.isnan(values), name, "missing (NaN)", filling)
        _refuse(matrix, np.isinf(values), name, "infinite", "The logarithm of 0 is a common cause: add 1 first.")
        _refuse(matrix, np.abs(values) > np.float64(_LARGEST), name, f"beyond ±{_LARGEST:g}", "Rescale the data.")
    return matrix


def _require_indices_in_range(values: Any, name: str) -> None:
    """SciPy does not check them, and neither its compiled code nor ours would survive a wrong one."""
    if values.format not in ("csr", "csc") or not len(values.indices):
        return
    size = values.shape[1 if values.format == "csr" else 0]
    if values.indices.min() < 0 or values.indices.max() >= size or (np.diff(values.indptr) < 0).any():
        raise InputError(f"{term(name)} is a damaged sparse matrix: its indices do not fit its shape. Load it again.")


def _stored_values(matrix: Matrix) -> Floats:
    sparse: Any = matrix.values
    return sparse.data[None] if matrix.is_sparse else matrix.values


def _refuse(matrix: Matrix, faulty: Any, name: str, fault: str, advice: str) -> None:
    count = np.count_nonzero(faulty)
    if not count:
        return
    row, column = divmod(int(faulty.argmax()), faulty.shape[1])
    if matrix.is_sparse:  # so far, column is a position among the stored values
        sparse: Any = matrix.values
        row, column = int(sparse.indptr.searchsorted(column, "right")) - 1, int(sparse.indices[column])
    first = matrix.place(row, column, "gene", "sample")
    raise InputError(f"{term(name)}: {counted(count, 'value is', 'values are')} {fault} (first: {first}). {advice}")


def dense_rows(matrix: Matrix, rows: Any) -> Floats:
    """A few rows of a dense or sparse matrix, by position, as an array."""
    if not matrix.is_sparse:
        return matrix.values[rows]
    sparse: Any = matrix.values
    indexable = sparse if sparse.format in ("csr", "csc") else sparse.tocsr()
    return np.ascontiguousarray(indexable[np.asarray(rows)].toarray(), dtype=np.float64)


def varying_rows(matrix: Matrix) -> Flags:
    """Whether each gene of a checked matrix takes more than one value."""
    if not matrix.is_sparse:
        return np.ptp(matrix.values, axis=1) > 0
    sparse: Any = matrix.values
    return (sparse.min(axis=1).toarray() < sparse.max(axis=1).toarray()).ravel()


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
    rows = matrix.values.shape[0]
    if names.ndim == 0 or names.size != rows or names.size not in names.shape:
        raise InputError(
            f"G must hold one name for each of the {rows:,} rows of X, but its shape is {names.shape}. "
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
    return pd.Index([f"Var{row}" for row in range(1, matrix.values.shape[0] + 1)], dtype=object)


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
