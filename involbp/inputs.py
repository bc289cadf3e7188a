"""R's checks on abundances, labels and metadata."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from omicport_core.errors import InputError, counted, listed
from omicport_core.labelled import Flags, Floats, Integers, Matrix, aligned, as_floats, as_matrix, as_text, is_labelled


@dataclass(frozen=True)
class Abundances:
    """Samples × named features, and the name of the argument that held them.

    The values are checked later, in the same pass that makes their histograms.
    """

    values: Floats
    samples: pd.Index | None
    features: pd.Index
    name: str

    def refuse_values(self) -> NoReturn:
        """Name the values that are not abundances."""
        matrix = Matrix(self.values, self.samples, self.features)
        require_finite(matrix, self.name, "feature")
        advice = "Negative values in data cannot be abundances. If they are logarithms, make them linear first."
        raise InputError(f"{self.name}: {_cells(matrix, self.values < 0, 'negative', 'feature')}. {advice}")


def as_abundances(
    X: Any, name: str, feature_names: Iterable[object] | None = None, *, named: bool = True
) -> Abundances:
    """A Series or a vector is one sample. Unless they must be ``named``, an array's columns go by their positions."""
    values = as_floats(X, name)
    values = as_matrix(values[None] if values.ndim == 1 else values, name).values
    samples = None
    labels: Any = None
    if isinstance(X, pd.DataFrame):
        samples, labels = X.index, X.columns
    elif isinstance(X, pd.Series):
        samples = pd.RangeIndex(1) if X.name is None else pd.Index([X.name])
        labels = X.index

    if feature_names is not None:
        features = checked_names(feature_names, "feature_names")
        if len(features) != values.shape[1]:
            raise InputError(
                f"feature_names has {counted(len(features), 'name')}, but {name} has "
                f"{counted(values.shape[1], 'column')}. Samples go in rows, and every column needs a name."
            )
        if is_labelled(labels) and not as_text(labels).equals(features):
            raise InputError(f"{name} names its own features, and feature_names differs. Leave feature_names out.")
    elif labels is not None:
        features = checked_names(labels, name)
    elif named:
        raise InputError(f"{name} has no feature names. Pass a DataFrame, or name its columns with feature_names=.")
    else:
        features = pd.RangeIndex(values.shape[1]).astype(str)
    return Abundances(values, samples, features, name)


def checked_names(names: Any, name: str) -> pd.Index:
    """Feature names as text: in a fixed order, none empty and none repeated."""
    if isinstance(names, str | set | frozenset) or not isinstance(names, Iterable):
        raise InputError(f"{name} must be a list of feature names, not a {type(names).__name__}.")
    features = as_text(names)
    if "" in features:
        position = features.tolist().index("")
        raise InputError(f"{name} has a feature without a name, at position {position} (from 0). Name it or drop it.")
    if not features.is_unique:
        repeated = features[features.duplicated()].unique()
        raise InputError(f"{name} repeats the feature names {listed(repeated)}. Merge, rename or drop the repeats.")
    return features


def per_sample(data: Any, name: str, samples: pd.Index | None, count: int, owner: str) -> NDArray[np.object_]:
    """One value or NaN for each of the ``count`` samples of ``owner``, paired by id where both sides have ids."""
    values = np.asanyarray(aligned(data, samples, name, f"the samples of {owner}"), dtype=object)
    if values.shape not in ((count,), (count, 1)):
        raise InputError(
            f"{name} must have one value for each of the {count:,} samples (rows) of {owner}, "
            f"but its shape is {values.shape}."
        )
    missing = np.ma.getmask(values) | pd.isna(values)
    return np.where(missing, np.nan, values).ravel()


def checked_categories(data: Any, name: str, abundances: Abundances) -> Integers:
    """A number for each sample's class or group, which none may lack."""
    values = per_sample(data, name, abundances.samples, len(abundances.values), abundances.name)
    lacking = _ids(abundances.samples, pd.isna(values) | (values == ""))
    if len(lacking):
        raise InputError(
            f"{name} is empty or NaN for {counted(len(lacking), 'sample')}: {listed(lacking)}. Fill or drop them."
        )
    return pd.factorize(values)[0]


def checked_labels(y: Any, name: str, samples: pd.Index | None, count: int, owner: str) -> Flags:
    """True for each case."""
    labels = per_sample(y, name, samples, count, owner)
    cases = labels == 1
    others = ~cases & (labels != 0)
    if others.any():
        raise InputError(
            f"{name} must be 1 for a case and 0 for a control, but {counted(others.sum(), 'label is', 'labels are')} "
            f"neither (first: sample {_ids(samples, others)[0]}, {labels[others][0]!r}). "
            f"Drop unlabelled samples, and say which class is the case, as in {name} == 'cancer'."
        )
    if cases.all() or not cases.any():
        raise InputError(f"Every label in {name} is {cases[0]:d}. Both cases (1) and controls (0) are needed.")
    return cases


def check_meta(meta: Any, name: str, abundances: Abundances) -> None:
    """R ignores the metadata, but counts its rows."""
    if meta is None:
        return
    try:
        rows = len(pd.DataFrame(meta))
    except (TypeError, ValueError):
        raise InputError(f"{name} must be a table with a row per sample, or None. Settings go in hp=.") from None
    if rows != len(abundances.values):
        raise InputError(
            f"{name} has {counted(rows, 'row')}, but {abundances.name} has "
            f"{counted(len(abundances.values), 'sample')}. Give a row per sample, or leave {name} out: it is not used."
        )


def evenly_spaced(rows: NDArray[Any], most: int) -> NDArray[Any]:
    """A view of at most ``most`` rows, spread over the whole array."""
    step = -(-len(rows) // most)
    return rows[::step]


def require_finite(matrix: Matrix, name: str, column_noun: str) -> None:
    faulty = ~np.isfinite(matrix.values)
    if faulty.any():
        cells = _cells(matrix, faulty, "missing (NaN) or infinite (inf)", column_noun)
        raise InputError(f"{name}: {cells}. Every value must be finite: impute them, or drop their rows or columns.")


def _cells(matrix: Matrix, faulty: Flags, fault: str, column_noun: str) -> str:
    row = int(faulty.any(axis=1).argmax())
    column = int(faulty[row].argmax())
    first = f"{matrix.place(row, column, 'sample', column_noun)}, {matrix.values[row, column]:g}"
    return f"{counted(int(faulty.sum()), 'value is', 'values are')} {fault} (first: {first})"


def _ids(samples: pd.Index | None, chosen: Flags) -> Any:
    return np.flatnonzero(chosen) if samples is None else samples[chosen]
