"""A validation's figures as tidy tables, and as one summary. A ``cohort`` column marks the external results."""

from collections.abc import Callable, Iterator
from dataclasses import asdict
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from involbp.validation.findings import Assessment, Performance, Validation

_SUMMARY_VERSION = 1
_SCALARS = (
    "prevalence",
    "brier",
    "calibration_intercept",
    "calibration_slope",
    "single_model_sd",
    "baseline_p_value",
)


def cohorts_of(validation: Validation) -> dict[str, Assessment]:
    cohorts: dict[str, Assessment] = {"cross_validation": validation}
    if validation.external:
        cohorts["external"] = validation.external
    return cohorts


def validation_tables(validation: Validation) -> dict[str, pd.DataFrame]:
    def by_cohort(table_of: Callable[[Assessment], pd.DataFrame]) -> pd.DataFrame:
        tables = {name: table_of(cohort) for name, cohort in cohorts_of(validation).items()}
        return _stacked(tables, "cohort")

    def by_cohort_and_model(table_of: Callable[[Performance], pd.DataFrame]) -> pd.DataFrame:
        return by_cohort(lambda cohort: _stacked({name: table_of(each) for name, each in _models(cohort)}, "model"))

    return {
        "metrics": by_cohort_and_model(lambda model: model.metrics.reset_index()),
        "confusion": by_cohort_and_model(lambda model: model.confusion.reset_index()),
        "roc": by_cohort_and_model(lambda model: model.roc),
        "scores": by_cohort(lambda cohort: _scores(cohort, validation.model.classes)),
        "calibration": by_cohort(lambda cohort: cohort.calibration),
        "decision_curve": by_cohort(lambda cohort: cohort.decision_curve.reset_index()),
        "single_models": by_cohort(lambda cohort: _single_models(cohort, validation.folds)),
        "comparisons": validation.comparisons,
        "stability": validation.stability.reset_index(),
        "permutations": pd.DataFrame({"auc": validation.permuted_aucs}),
    }


def validation_summary(validation: Validation) -> dict[str, Any]:
    """Plain values for JSON, with None where a figure has no value."""
    training = validation.model.training
    summary = {
        "format": "omicport validation summary",
        "version": _SUMMARY_VERSION,
        "omicport": version("omicport"),
        "finding": validation.finding,
        "methods": validation.methods,
        "design": {
            "features": len(validation.model.order_perm),
            "folds": validation.folds,
            "repeats": validation.repeats,
            "permutations": len(validation.permuted_aucs),
            "random_seed": validation.random_state,
            "groups": validation.groups.nunique(),
            "grouped_by": validation.grouped_by,
        },
        "model": asdict(validation.model.hp) | (asdict(training) if training else {}),
        "cross_validation": _cohort_summary(validation) | {"p_value": _number(validation.p_value)},
        "external": None,
    }
    external = validation.external
    if external:
        flags = external.flags[external.flags != ""]
        summary["external"] = _cohort_summary(external) | {
            "left_out": [str(sample) for sample in external.left_out],
            "flags": {str(sample): flag for sample, flag in flags.items()},
        }
    return summary


def _models(cohort: Assessment) -> Iterator[tuple[str, Performance]]:
    yield "inv_olbp", cohort
    if cohort.baseline:
        yield "baseline", cohort.baseline


def _stacked(tables: dict[str, pd.DataFrame], key: str) -> pd.DataFrame:
    return pd.concat(tables, names=[key]).reset_index(level=key).reset_index(drop=True)


def _scores(cohort: Assessment, classes: tuple[str, str]) -> pd.DataFrame:
    """A row for each sample in each repeat."""
    samples, repeats = cohort.scores.shape
    scores = cohort.scores.to_numpy().ravel()
    thresholds = cohort.thresholds.to_numpy().ravel()
    columns = {
        "sample": cohort.labels.index.repeat(repeats).to_flat_index(),
        "repeat": np.tile(np.arange(repeats), samples),
        "fold": cohort.fold_of_sample.to_numpy().ravel(),
        "class": np.take(classes, cohort.labels.repeat(repeats)),
        "score": scores,
        "threshold": thresholds,
        "call": np.take(classes, (scores > thresholds).astype(int)),
        "probability": cohort.probabilities.to_numpy().ravel(),
    }
    if cohort.baseline:
        columns["baseline_score"] = cohort.baseline.scores.to_numpy().ravel()
    return pd.DataFrame(columns)


def _single_models(cohort: Assessment, folds: int) -> pd.DataFrame:
    repeat, fold = np.divmod(np.arange(len(cohort.single_model_aucs)), folds)
    return pd.DataFrame({"repeat": repeat, "fold": fold, "auc": cohort.single_model_aucs})


def _cohort_summary(cohort: Assessment) -> dict[str, Any]:
    cases = int(cohort.labels.sum())
    summary: dict[str, Any] = {"cases": cases, "controls": len(cohort.labels) - cases}
    for name, model in _models(cohort):
        summary[name] = {
            metric: {column: _number(value) for column, value in row.items()}
            for metric, row in model.metrics.iterrows()
        }
        (true_positives, false_positives), (false_negatives, true_negatives) = model.confusion.to_numpy().tolist()
        summary[name]["confusion"] = {
            "true_positives": true_positives,
            "false_positives": false_positives,
            "false_negatives": false_negatives,
            "true_negatives": true_negatives,
        }
    summary |= {name: _number(getattr(cohort, name)) for name in _SCALARS}
    return summary | {"baseline_lead": cohort.baseline_lead}


def _number(value: float) -> float | None:
    return None if np.isnan(value) else float(value)
