"""MATLAB's ``knnimpute``."""

import math
import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from metafeatures.expression import checked_expression
from metafeatures.matlab.distances import column_distances
from metafeatures.matlab.name_values import is_empty
from metafeatures.matlab.neighbours import Averaging, fill_gaps
from omicport_core.errors import InputError, OmicportWarning, counted
from omicport_core.labelled import Flags, Floats, Matrix, as_floats, as_matrix
from omicport_core.memory import require_memory
from omicport_core.parameters import flag, in_any_case, real_number

DEFAULTS: dict[str, Any] = {"Distance": "euclidean", "DistArgs": None, "Weights": None, "Median": False}


def knnimpute(data: Any, k: float = 1, **options: Any) -> Any:
    """Fill each NaN from the ``k`` nearest columns, by the rule of MATLAB's ``knnimpute``.

    Parameters
    ----------
    data : array or DataFrame of shape (n_genes, n_samples)
        At least one row must be free of NaN, since distances between columns are taken over such rows.
    k : int, default=1
        The number of neighbours. It is rounded, and held between 1 and the number of other columns.
    **options
        MATLAB's name-value arguments, in any letter case. An empty value, such as ``[]``, means the default.

        Distance : str or callable, default="euclidean"
            Also "squaredeuclidean", "seuclidean", "mahalanobis", "cityblock", "minkowski", "chebychev", "cosine",
            "correlation", "spearman", "hamming" or "jaccard". A function is called as
            ``Distance(one, all, *DistArgs)``, with a column of ``data`` in each row of ``all``, and returns the
            distance from ``one`` to each.
        DistArgs : optional
            Minkowski's exponent; the scales for "seuclidean" or the covariance for "mahalanobis", over the rows
            without NaN; or a tuple of arguments for a function.
        Weights : sequence of shape (k,), optional
            Replace the inverse distances, nearest column first. Columns tied with the last share its weight.
        Median : bool, default=False
            Take the neighbours' median instead of their weighted mean.

    Returns
    -------
    array of shape (n_genes, n_samples), or DataFrame with the same labels
        A copy of ``data`` with its gaps filled.

    Raises
    ------
    InputError
        If every row has a NaN, a value is infinite, or an option is not valid.

    Warns
    -----
    OmicportWarning
        If a value stays NaN because no neighbour gives it, or if ``Weights`` is ignored because of ``Median``.

    See Also
    --------
    metafeatures : Needs a matrix without NaN.
    sklearn.impute.KNNImputer : A different method, which measures distances over all shared values.

    Notes
    -----
    The window is the ``k`` nearest columns, whether or not they have the value, and any that tie with the last. The
    estimate is Σ w_i x_i / Σ w_i over those that have it, where w_i is 1 over the distance of the i-th nearest column.
    Positions at distance 0 take all the weight. Only if the window gives nothing does it slide on by one column, and
    the weights then stay those of the first window.

    MATLAB's help page does not give these details. They are how its function worked from 2009 to 2015; a current
    release was not run.

    References
    ----------
    .. [1] Troyanskaya et al. (2001). Missing value estimation methods for DNA microarrays. Bioinformatics 17(6),
       520–525.

    Examples
    --------
    >>> knnimpute([[1, 2, 5], [4, 5, 7], [np.nan, -1, 8], [7, 6, 0]])[2].tolist()
    [-1.0, -1.0, 8.0]
    """
    settings = with_defaults(options)
    matrix = as_matrix(data, "data")
    samples = matrix.values.shape[1]
    averaging = _checked_averaging(k, settings["Weights"], settings["Median"], samples)
    filled, missing = _checked_copy(matrix)

    gaps = np.count_nonzero(missing, axis=1)
    if gaps.all():
        raise InputError(
            "Every row of data has a NaN, and distances between columns are taken over the rows that have none. "
            f"Drop the emptiest columns first: {_emptiest(missing, matrix.columns)}."
        )
    distances = column_distances(filled[gaps == 0], settings["Distance"], settings["DistArgs"])
    fillable_rows = np.flatnonzero((gaps > 0) & (gaps < samples))
    fill_gaps(filled, missing, fillable_rows, distances, averaging)

    _warn_of_remaining_gaps(np.isnan(filled, out=missing), matrix)
    return filled if matrix.rows is None else pd.DataFrame(filled, matrix.rows, matrix.columns, copy=False)


def with_defaults(options: dict[str, Any]) -> dict[str, Any]:
    """Every option, spelled as documented."""
    given = in_any_case(options, DEFAULTS, "knnimpute")
    return DEFAULTS | {name: value for name, value in given.items() if not is_empty(value)}


def _checked_averaging(k: object, weights: Any, median: object, samples: int) -> Averaging:
    asked = max(math.floor(real_number(k, "k") + 0.5), 1)  # MATLAB rounds halves up, and Python to the even number
    neighbours = min(asked, max(samples - 1, 1))
    median = flag(median, "Median")
    if weights is not None and median:
        warnings.warn("Weights do not apply to a median, and are ignored.", OmicportWarning, stacklevel=3)
    if weights is None or median:
        return Averaging(neighbours, np.empty(0), median)

    weights = as_floats(weights, "Weights").ravel()
    usable = np.isfinite(weights) & (weights >= 0)
    if len(weights) not in (asked, neighbours) or not usable.all() or not weights[:neighbours].any():
        count = counted(neighbours, "finite number")
        raise InputError(f"Weights must be {count}, one for each neighbour: none negative, and not all 0.")
    return Averaging(neighbours, weights[:neighbours] / weights.max(), median)


def _checked_copy(matrix: Matrix) -> tuple[Floats, Flags]:
    """The values, which but for their gaps must be fit for any other function, and where the gaps are."""
    require_memory(2.2 * matrix.values.nbytes, "Imputing data", "Use fewer genes.")
    values = np.array(matrix.values, order="C")
    missing = np.isnan(values)
    np.copyto(values, 0, where=missing)
    checked_expression(replace(matrix, values=values), "data")
    np.copyto(values, np.nan, where=missing)
    return values, missing


def _emptiest(missing: Flags, labels: pd.Index | None) -> str:
    gaps = np.count_nonzero(missing, axis=0)
    column = gaps.argmax()
    return f"column {column if labels is None else labels[column]} lacks {gaps[column]:,} of {len(missing):,} values"


def _warn_of_remaining_gaps(remaining: Flags, matrix: Matrix) -> None:
    count = np.count_nonzero(remaining)
    if count:
        place = matrix.place(*divmod(int(remaining.argmax()), remaining.shape[1]))
        message = f"{counted(count, 'value stays', 'values stay')} NaN, because no neighbour gives it (first: {place})."
        warnings.warn(f"{message} Drop those rows.", OmicportWarning, stacklevel=3)
