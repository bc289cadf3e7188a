"""The functions whose calls can be recorded.

A call's arguments are put in one normal form, so that two spellings of it compare as equal, in any language.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

import involbp
import metafeatures
from involbp.hyperparameters import checked_hp
from involbp.inputs import as_abundances, checked_labels
from involbp.model import require_model
from metafeatures.expression import checked_expression, checked_vector, gene_names, with_gene_names
from metafeatures.matlab.options import DEFAULTS, checked_settings
from metafeatures.matlab.starts import checked_starts
from omicport.parity import answers
from omicport.parity.comparison import Stage, closely, in_units_of
from omicport.parity.tolerances import DIRECT
from omicport.stored.fields import Fields
from omicport.stored.models import model_fields, model_from
from omicport_core.labelled import Matrix, as_matrix

Arguments = dict[str, Any]


@dataclass(frozen=True)
class Method:
    package: Any
    arguments: Callable[..., Arguments]  # takes what the function takes
    outputs: Callable[[Any, Arguments], dict[str, Any]]  # what is stored of a result
    stages: Callable[[Any, Arguments, Fields], Iterator[Stage]]  # a result against stored outputs


def _fit_arguments(
    X_train: Any, y_train: Any, meta_train: Any = None, hp: Any = None, *, feature_names: Any = None
) -> Arguments:
    X = as_abundances(X_train, "X_train", feature_names)
    cases = checked_labels(y_train, "y_train", X.samples, len(X.values), "X_train")
    return {"X_train": _table(Matrix(X.values, X.samples, X.features)), "y_train": 1.0 * cases, "hp": checked_hp(hp)}


def _fit_outputs(model: Any, arguments: Arguments) -> dict[str, Any]:
    return {"model": model_fields(model), "scores": np.ravel(involbp.score_inv_olbp(model, arguments["X_train"]))}


def _fit_stages(model: Any, arguments: Arguments, recorded: Fields) -> Iterator[Stage]:
    yield from answers.model_stages(model, recorded.part("model"))
    yield answers.scores_stage(involbp.score_inv_olbp(model, arguments["X_train"]), recorded.vector("scores"))


def _score_arguments(model: Any, X: Any, meta: Any = None, *, feature_names: Any = None) -> Arguments:
    require_model(model := model_from(Fields(model, "model")) if isinstance(model, dict) else model)
    X = as_abundances(X, "X", feature_names)
    return {"model": model, "X": _table(Matrix(X.values, X.samples, X.features))}


def _score_stages(scores: Any, arguments: Arguments, recorded: Fields) -> Iterator[Stage]:
    yield answers.scores_stage(scores, recorded.vector("scores"))


def _metafeatures_arguments(X: Any, G: Any = None, *values: Any, reading: Any = None, **named: Any) -> Arguments:
    settings = checked_settings(DEFAULTS | dict(zip(DEFAULTS, values, strict=False)), _without_callbacks(named))
    matrix = with_gene_names(checked_expression(X), G)
    starts = checked_starts(settings.start, settings.replicates, gene_names(matrix), matrix.rows, settings.generator)
    start: Any = "robust"
    if not (isinstance(settings.start, str) and settings.start.lower() == "robust"):
        genes = len(matrix.values)
        start = np.column_stack([np.eye(1, genes, w)[0] if isinstance(w, int) else w for w in starts.weights])
    unique = settings.unique_tolerance
    return {
        "X": _table(matrix),
        "Alpha": settings.alpha,
        "Start": start,
        **({"ReturnUnique": False} if unique is None else {"ReturnUnique": True, "UniqueTolerance": unique}),
        "Options": {
            "MaxIter": settings.most_passes,
            "Tolerance": settings.tolerance,
            "UseParallel": settings.n_jobs != 1,
        },
        "reading": metafeatures.Reading(**reading) if isinstance(reading, dict) else reading or metafeatures.Reading(),
    }


def _metafeatures_stages(result: Any, arguments: Arguments, recorded: Fields) -> Iterator[Stage]:
    yield from answers.metafeatures_stages(result, recorded.numbers("M"), recorded.numbers("W"))
    if "GSortedInd" in recorded:
        yield answers.ranking_stage(result, recorded.numbers("W"), recorded.numbers("GSortedInd"))


def _knnimpute_arguments(data: Any, k: Any = 1, **options: Any) -> Arguments:
    options = {name.lower(): value for name, value in options.items()}
    if isinstance(cell := options.get("distargs"), tuple) and len(cell) == 1:
        options["distargs"] = cell[0]
    return {"data": _table(as_matrix(data, "data")), "k": k} | options


def _knnimpute_stages(imputed: Any, arguments: Arguments, recorded: Fields) -> Iterator[Stage]:
    tolerance, labels = in_units_of(imputed, DIRECT), getattr(imputed, "axes", ())
    yield closely("imputed values", "data", imputed, recorded.numbers("imputed"), tolerance, labels)


def _attractor_arguments(X: Any, seed: Any, **options: Any) -> Arguments:
    seed = str(seed) if np.ndim(seed) == 0 else checked_vector(seed, as_matrix(X, "X"), "seed")
    return _scan_arguments(X, **options) | {"seed": seed}


def _attractor_outputs(attractor: Any, arguments: Arguments) -> dict[str, Any]:
    field = "signed_mi" if attractor.similarity == "mi" else "correlation"
    return {"converged": attractor.converged, field: attractor.mi if attractor.converged else None}


def _scan_arguments(X: Any, **options: Any) -> Arguments:
    return {"X": _table(as_matrix(X, "X")), **_without_callbacks(options)}


def _scan_outputs(scan: Any, arguments: Arguments) -> dict[str, Any]:
    seeds = np.array([attractor.seeds[-1] for attractor in scan], dtype=object)
    return {"signed_mi": np.array([attractor.mi for attractor in scan]), "last_seed": seeds}


METHODS = {
    "fit_inv_olbp": Method(involbp, _fit_arguments, _fit_outputs, _fit_stages),
    "score_inv_olbp": Method(involbp, _score_arguments, lambda scores, _: {"scores": np.ravel(scores)}, _score_stages),
    "metafeatures": Method(
        metafeatures, _metafeatures_arguments, lambda result, _: {"M": result.M, "W": result.W}, _metafeatures_stages
    ),
    "knnimpute": Method(
        metafeatures, _knnimpute_arguments, lambda imputed, _: {"imputed": np.asarray(imputed)}, _knnimpute_stages
    ),
    "find_attractor": Method(
        metafeatures,
        _attractor_arguments,
        _attractor_outputs,
        lambda found, _, kept: answers.attractor_stages(found, kept),
    ),
    "scan_attractors": Method(
        metafeatures, _scan_arguments, _scan_outputs, lambda scan, _, kept: answers.scan_stages(scan, kept)
    ),
}


def _table(matrix: Matrix) -> Any:
    if matrix.rows is None and matrix.columns is None:
        return matrix.values
    return pd.DataFrame(matrix.values, index=matrix.rows, columns=matrix.columns, copy=False)


def _without_callbacks(options: Arguments) -> Arguments:
    return {name: value for name, value in options.items() if name not in ("progress", "journal")}
