"""Distances between columns, under the names and definitions of MATLAB's ``pdist``."""

from collections.abc import Callable
from typing import Any

import numpy as np

from omicport_core.compiled import kernel
from omicport_core.errors import InputError, listed
from omicport_core.labelled import Floats, Integers, as_floats
from omicport_core.parameters import real_number

Distances = Callable[[Integers], Floats]
"""From each of the given columns (a row of the result) to every column. NaN where that is undefined."""

_WITH_ARGUMENT = ("seuclidean", "mahalanobis", "minkowski")
_SCIPY_NAMES = {"squaredeuclidean": "sqeuclidean", "chebychev": "chebyshev", "spearman": "correlation"}
_NAMES = ("euclidean", *_WITH_ARGUMENT, *_SCIPY_NAMES, "cityblock", "cosine", "correlation", "hamming", "jaccard")
_ROWS_AT_ONCE = 4


def column_distances(values: Floats, rows: Integers, distance: Any, arguments: Any) -> Distances:
    """Measure over ``rows`` only. A tuple of ``arguments`` stands for MATLAB's cell array."""
    arguments = () if arguments is None else arguments if isinstance(arguments, tuple) else (arguments,)
    if callable(distance):
        return _by_function(values[rows].T, distance, arguments)
    if (name := str(distance).lower()) not in _NAMES:
        raise InputError(f"Distance must be a function or one of {listed(_NAMES, len(_NAMES))}, not {distance!r}.")
    if len(arguments) > (name in _WITH_ARGUMENT):
        raise InputError(f"DistArgs holds one argument, for {listed(_WITH_ARGUMENT)} only. Distance is {name!r}.")
    if name == "euclidean":
        return lambda columns: _euclidean(values, rows, columns)
    return _by_scipy(np.ascontiguousarray(values[rows].T), name, *arguments)


def _euclidean(values: Floats, rows: Integers, columns: Integers) -> Floats:
    squares = np.zeros((len(columns), values.shape[1]))
    _add_squares(values, rows, columns, squares)
    return np.sqrt(squares, out=squares)


@kernel
def _add_squares(values: Floats, rows: Integers, columns: Integers, squares: Floats) -> None:
    # Squares are added in row order, as pdist adds them. A matrix product would break ties, and blur distances of 0.
    strip = np.empty((_ROWS_AT_ONCE, values.shape[1]))
    for first in range(0, len(rows), _ROWS_AT_ONCE):
        for step in range(_ROWS_AT_ONCE):
            for other in range(values.shape[1]):
                strip[step, other] = values[rows[first + step], other] if first + step < len(rows) else 0
        for target, column in enumerate(columns):
            own = (strip[0, column], strip[1, column], strip[2, column], strip[3, column])
            for other in range(values.shape[1]):
                total = squares[target, other]
                for step in range(_ROWS_AT_ONCE):
                    total += (strip[step, other] - own[step]) ** 2
                squares[target, other] = total


def _by_function(points: Floats, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Distances:
    def from_column(column: int) -> Floats:
        distances = as_floats(function(points[column], points, *arguments), "The result of Distance").ravel()
        if len(distances) != len(points) or (distances < 0).any():
            raise InputError(f"Distance(one, all) must return {len(points):,} distances, none of them negative.")
        return distances

    return lambda columns: np.array([from_column(column) for column in columns])


def _by_scipy(points: Floats, name: str, argument: Any = None) -> Distances:
    from scipy.spatial.distance import cdist
    from scipy.stats import rankdata

    if name == "jaccard":  # SciPy's asks only whether values are 0; MATLAB's compares them
        zeros, size = (points == 0).astype(float), points.shape[1]
        return lambda columns: (
            np.rint(cdist(points[columns], points, "hamming") * size) / np.maximum(size - zeros[columns] @ zeros.T, 1)
        )
    options: dict[str, Any] = {}
    if name == "minkowski":
        options["p"] = 2 if argument is None else real_number(argument, "DistArgs (the exponent)", least=0.01)
    elif name == "seuclidean":
        options["V"] = _variances(points, argument)
    elif name == "mahalanobis":
        points, name = _whitened(points, argument), "euclidean"
    elif name == "spearman":
        points = rankdata(points, axis=1)
    elif name == "correlation":  # rounding in its mean must not give a constant column a direction
        points = points - points[:, :1]
    return lambda columns: cdist(points[columns], points, _SCIPY_NAMES.get(name, name), **options)


def _variances(points: Floats, scales: Any) -> Floats:
    if scales is None:  # a constant row adds nothing, whatever it is divided by
        return np.where(np.ptp(points, axis=0) > 0, points.var(axis=0, ddof=1), 1)
    scales = as_floats(scales, "DistArgs").ravel()
    if len(scales) != points.shape[1] or not (scales > 0).all():
        raise InputError(f"DistArgs must hold a positive scale for each of the {points.shape[1]:,} rows without NaN.")
    return scales**2


def _whitened(points: Floats, covariance: Any) -> Floats:
    from scipy.linalg import cholesky, solve_triangular

    count, size = points.shape
    fault = InputError(
        f"The Mahalanobis distance needs a positive definite covariance of the {size:,} rows without NaN. Pass a "
        f"{size:,} × {size:,} matrix as DistArgs, or choose another Distance."
    )
    if covariance is None and count <= size:
        raise fault
    covariance = np.atleast_2d(np.cov(points.T) if covariance is None else as_floats(covariance, "DistArgs"))
    try:
        return solve_triangular(cholesky(covariance, lower=True), points.T, lower=True).T
    except ValueError:  # not positive definite, not finite, or of another size
        raise fault from None
