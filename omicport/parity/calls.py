"""The calls that can be recorded: those of every public function of the two methods.

A call's arguments are put in a normal form, by name and with their defaults, so that two spellings of it compare as
equal. A function that has an original goes further, because R and MATLAB spell its call in their own ways.
"""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

import involbp
import metafeatures
from involbp.hyperparameters import checked_hp
from involbp.inputs import as_abundances, checked_labels
from involbp.model import require_model
from metafeatures.expression import (
    as_expression,
    checked_expression,
    checked_vector,
    gene_names,
    is_anndata,
    with_gene_names,
)
from metafeatures.matlab.imputation import with_defaults
from metafeatures.matlab.name_values import DEFAULTS, checked_settings
from metafeatures.matlab.starts import checked_starts
from omicport.stored.fields import Fields
from omicport.stored.models import model_from
from omicport.stored.recordings import Arguments
from omicport_core.labelled import Floats, Matrix, as_matrix

_CALLBACKS = ("progress", "journal")


def public_function(name: str) -> Callable[..., Any] | None:
    """The function that ``involbp`` or ``metafeatures`` exports under this name."""
    for package in (involbp, metafeatures):
        if name in package.__all__ and inspect.isfunction(getattr(package, name)):
            return getattr(package, name)
    return None


def named_arguments(function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Arguments:
    """All that bears on a call's result, by name. Defaults are included, so that a recording outlasts a new one."""
    signature = inspect.signature(function)
    bound = signature.bind(*args, **kwargs)
    bound.apply_defaults()
    arguments: Arguments = {}
    for name, value in bound.arguments.items():
        if signature.parameters[name].kind is inspect.Parameter.VAR_KEYWORD:
            arguments |= value
        elif name not in _CALLBACKS:
            arguments[name] = value
    return arguments


def normal_form(method: str, arguments: Arguments) -> Arguments:
    """Named arguments that make the same call. Random starts are drawn here."""
    arguments = dict(arguments)
    for name, value in arguments.items():
        if is_anndata(value):  # only the matrix that is used, and none of the annotations
            arguments[name] = _table(as_expression(value, name, arguments.get("layer")))
            if "layer" in arguments:
                arguments["layer"] = None
    return _FURTHER_FORMS[method](**arguments) if method in _FURTHER_FORMS else arguments


def starts_at_random(method: str, arguments: Arguments) -> bool:
    """Whether named arguments leave ``metafeatures`` to draw its starts, however ``Start`` is spelled."""
    starts = [value for name, value in arguments.items() if name.lower() == "start"]
    return method == "metafeatures" and all(isinstance(start, str) and start.lower() == "random" for start in starts)


def _fit(X_train: Any, y_train: Any, meta_train: Any, hp: Any, feature_names: Any) -> Arguments:
    X = as_abundances(X_train, "X_train", feature_names)
    cases = checked_labels(y_train, "y_train", X.samples, len(X.values), "X_train")
    return {"X_train": _table(Matrix(X.values, X.samples, X.features)), "y_train": 1.0 * cases, "hp": checked_hp(hp)}


def _score(model: Any, X: Any, meta: Any, feature_names: Any) -> Arguments:
    if isinstance(model, dict):
        model = model_from(Fields(model, "model"))
    require_model(model)
    X = as_abundances(X, "X", feature_names)
    return {"model": model, "X": _table(Matrix(X.values, X.samples, X.features))}


def _metafeatures(X: Any, G: Any, layer: str | None, reading: Any, **options: Any) -> Arguments:
    as_documented = {name: options.pop(name) for name in DEFAULTS}
    settings = checked_settings(as_documented, options)
    matrix = with_gene_names(checked_expression(X, layer=layer), G)
    genes = gene_names(matrix)
    starts = checked_starts(settings.start, settings.replicates, genes, matrix.rows, settings.generator)
    robust = isinstance(settings.start, str) and settings.start.lower() == "robust"
    arguments = {
        "X": _table(matrix),
        "Alpha": settings.alpha,
        "Start": "robust" if robust else np.column_stack([_as_weights(start, len(genes)) for start in starts.weights]),
        "ReturnUnique": settings.unique_tolerance is not None,
    }
    if settings.unique_tolerance is not None:
        arguments["UniqueTolerance"] = settings.unique_tolerance
    parallel = settings.n_jobs != 1
    arguments["Options"] = {"MaxIter": settings.most_passes, "Tolerance": settings.tolerance, "UseParallel": parallel}
    arguments["reading"] = metafeatures.Reading(**reading) if isinstance(reading, dict) else reading
    return arguments


def _as_weights(start: int | Floats, genes: int) -> Floats:
    return np.eye(1, genes, start)[0] if isinstance(start, int) else start


def _knnimpute(data: Any, k: Any, **options: Any) -> Arguments:
    settings = {name.lower(): value for name, value in with_defaults(options).items()}
    if isinstance(settings["distance"], str):
        settings["distance"] = settings["distance"].lower()
    if isinstance(settings["distargs"], tuple) and len(settings["distargs"]) == 1:
        [settings["distargs"]] = settings["distargs"]
    for name in ("distargs", "weights"):  # MATLAB has no vectors, and R no single numbers
        if np.ndim(settings[name]):
            settings[name] = np.squeeze(settings[name])[()]
    return {"data": _table(as_matrix(data, "data")), "k": k, **settings}


def _find_attractor(X: Any, seed: Any, **options: Any) -> Arguments:
    seed = str(seed) if np.ndim(seed) == 0 else checked_vector(seed, as_expression(X), "seed")
    return {"X": X, "seed": seed, **options}


_FURTHER_FORMS: dict[str, Callable[..., Arguments]] = {
    "fit_inv_olbp": _fit,
    "score_inv_olbp": _score,
    "metafeatures": _metafeatures,
    "knnimpute": _knnimpute,
    "find_attractor": _find_attractor,
}


def _table(matrix: Matrix) -> Any:
    if matrix.rows is None and matrix.columns is None:
        return matrix.values
    if matrix.is_sparse:
        return matrix
    return pd.DataFrame(matrix.values, index=matrix.rows, columns=matrix.columns, copy=False)
