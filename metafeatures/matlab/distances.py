"""Distances between columns, under the names and definitions of MATLAB's ``pdist``."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from omicport_core.compiled import kernel
from omicport_core.errors import InputError, listed
from omicport_core.labelled import Floats, Integers, as_floats
from omicport_core.parameters import real_number

_WITH_ARGUMENT = ("seuclidean", "mahalanobis", "minkowski")
_SCIPY_NAMES = {"squaredeuclidean": "sqeuclidean", "chebychev": "chebyshev", "spearman": "correlation"}
_NAMES = ("euclidean", *_WITH_ARGUMENT, *_SCIPY_NAMES, "cityblock", "cosine", "correlation", "hamming", "jaccard")

FromColumns = Callable[[Integers], Floats]
"""From each of the given columns (a row of the result) to every column. NaN where the distance is undefined."""


class Distances(Protocol):
    """Distances in two steps: an estimate for every pair of columns, and the exact value for the nearest pairs."""

    @property
    def error(self) -> float:
        """How far an estimate can be from a number that ranks its pair as the exact distance does."""

    def estimate(self, columns: Integers) -> Floats:
        """From each of ``columns`` (a row of the result) to every column."""

    def exact(self, first: Integers, second: Integers, estimates: Floats) -> Floats:
        """The distance of each pair of columns, whose estimates are given."""


def column_distances(complete_rows: Floats, distance: Any, arguments: Any) -> Distances:
    """The measure that ``Distance`` and ``DistArgs`` name. A tuple of ``arguments`` stands for MATLAB's cell array."""
    if not isinstance(arguments, tuple):
        arguments = () if arguments is None else (arguments,)
    if callable(distance):
        return _ExactAtOnce(_by_function(complete_rows.T, distance, arguments))
    name = str(distance).lower()
    if name not in _NAMES:
        raise InputError(f"Distance must be a function or one of {listed(_NAMES, len(_NAMES))}, not {distance!r}.")
    most_arguments = 1 if name in _WITH_ARGUMENT else 0
    if len(arguments) > most_arguments:
        raise InputError(f"DistArgs holds one argument, for {listed(_WITH_ARGUMENT)} only. Distance is {name!r}.")
    if name == "euclidean":
        return _Euclidean(complete_rows)
    return _ExactAtOnce(_by_scipy(np.ascontiguousarray(complete_rows.T), name, *arguments))


@dataclass(frozen=True)
class _ExactAtOnce:
    from_columns: FromColumns
    error: float = 0

    def estimate(self, columns: Integers) -> Floats:
        return self.from_columns(columns)

    def exact(self, first: Integers, second: Integers, estimates: Floats) -> Floats:
        return estimates


class _Euclidean:
    """A matrix product finds the near columns quickly. Its rounding would break ties, so those are measured again."""

    def __init__(self, values: Floats) -> None:
        self.values = values
        self.half_norms = np.einsum("rc,rc->c", values, values) / 2
        limits = np.finfo(np.float64)
        # The textbook bound on a sum's rounding, for the product, the norms and the exact distance together.
        self.error = float(8 * (len(values) + 2) * (limits.eps * self.half_norms.max() + limits.tiny))

    def estimate(self, columns: Integers) -> Floats:
        # |a − b|² / 2 = |b|² / 2 − a·b + |a|² / 2, and the last term does not change which b is nearest to a.
        products = self.values[:, columns].T @ self.values
        return np.subtract(self.half_norms, products, out=products)

    def exact(self, first: Integers, second: Integers, estimates: Floats) -> Floats:
        squares = np.zeros(len(first))
        _add_squared_differences(self.values, first, second, squares)
        return np.sqrt(squares)


@kernel
def _add_squared_differences(values: Floats, first: Integers, second: Integers, squares: Floats) -> None:
    """In row order, as pdist adds them, so that the same distances tie."""
    for row in values:
        for pair in range(len(squares)):
            difference = row[np.uintp(first[pair])] - row[np.uintp(second[pair])]
            squares[pair] += difference * difference


def _by_function(points: Floats, function: Callable[..., Any], arguments: tuple[Any, ...]) -> FromColumns:
    def from_column(column: int) -> Floats:
        distances = as_floats(function(points[column], points, *arguments), "The result of Distance").ravel()
        if len(distances) != len(points) or (distances < 0).any():
            raise InputError(f"Distance(one, all) must return {len(points):,} distances, none of them negative.")
        return distances

    return lambda columns: np.array([from_column(column) for column in columns])


def _by_scipy(points: Floats, name: str, argument: Any = None) -> FromColumns:
    from scipy.spatial.distance import cdist
    from scipy.stats import rankdata

    if name == "jaccard":
        return _jaccard(points)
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


def _jaccard(points: Floats) -> FromColumns:
    """The share of differing values, among those that are not 0 in both. SciPy's asks only which values are 0."""
    from scipy.spatial.distance import cdist

    size = points.shape[1]
    zeros = (points == 0).astype(float)

    def from_columns(columns: Integers) -> Floats:
        differing = np.rint(cdist(points[columns], points, "hamming") * size)
        both_zero = zeros[columns] @ zeros.T
        return differing / np.maximum(size - both_zero, 1)

    return from_columns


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
