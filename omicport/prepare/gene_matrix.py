"""From a file to the genes × samples matrix that the attractor commands work on."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import metafeatures
from omicport.readers import ProbeMap, read_matrix, read_probe_map
from omicport_core.errors import InputError, about, counted, listed
from omicport_core.names import match_names

_LARGEST_LOGARITHM = 100  # far above any assay's, and far below the brightest spot of any array


@dataclass(frozen=True)
class Expression:
    """A table that is ready for the attractor functions."""

    values: pd.DataFrame  # genes × samples
    annotations: pd.DataFrame  # a row of text for each sample
    single_cell: bool
    notes: list[str]  # what was read and done, for the user


def read_expression(
    path: Path,
    reading: dict[str, Any],
    genes: Iterable[str] = (),
    *,
    take_logs: bool = False,
    impute: int | None = None,
    probes: Path | None = None,
    only_genes: bool = False,
    need_logs: bool = False,
) -> Expression:
    """Read a table, with ``reading`` as the arguments of ``read_matrix``, and prepare it.

    ``genes`` are names that are expected, which tell which way round the table is. With ``only_genes`` the caller
    uses no others, and judges missing values itself. With ``need_logs`` the values must be logarithms.
    """
    probe_map = None if probes is None else read_probe_map(probes)
    expected = genes if probe_map is None else probe_map.genes.index
    allow_missing = bool(impute) or (only_genes and probes is None)
    study = read_matrix(path, **reading, some_features=expected, convention="columns", allow_missing=allow_missing)
    notes = [study.description]
    if study.covariates:
        notes.append(
            f"Warning: {listed(study.covariates, 20)} will be used as genes. Drop what is not one with --exclude."
        )
    with about(path):
        values = _on_a_log_scale(study.by_feature, take_logs, notes)
        if impute:
            values = _imputed(values, impute, notes)
        if probe_map is not None:
            values = _collapsed(values, probe_map, notes)
    return Expression(values, study.annotations, False, notes)


def _on_a_log_scale(expression: pd.DataFrame, take_logs: bool, notes: list[str]) -> pd.DataFrame:
    """A scale is never guessed, but values that cannot be logarithms are pointed out."""
    values = expression.to_numpy()
    least, most = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
    if not take_logs:
        if most > _LARGEST_LOGARITHM:
            notes.append(
                f"Warning: values reach {most:,.0f} and are used as they are. For a log scale, add --take-logs."
            )
        return expression
    if least < 0 and most <= _LARGEST_LOGARITHM:
        raise InputError(f"its values go down to {least:g}, as logarithms do. Drop --take-logs, or correct them.")
    if least < 0:
        notes.append(
            f"Took {counted(np.count_nonzero(values < 0), 'negative intensity', 'negative intensities')} as 0."
        )
    logs = np.maximum(values, 0)
    logs += 1
    return pd.DataFrame(np.log2(logs, out=logs), expression.index, expression.columns, copy=False)


def _imputed(expression: pd.DataFrame, neighbours: int, notes: list[str]) -> pd.DataFrame:
    gaps = np.isnan(expression.to_numpy()).sum(axis=1)
    if (empty := gaps == expression.shape[1]).any():
        notes.append(
            f"Dropped {counted(empty.sum(), 'feature')} with no value at all: {listed(expression.index[empty])}."
        )
        expression = expression[~empty]
    if not (missing := gaps[~empty].sum()):
        return expression
    filled = metafeatures.knnimpute(expression, neighbours)
    notes.append(f"Imputed {counted(missing, 'missing value')} from the {counted(neighbours, 'nearest sample')}.")
    return filled


def _collapsed(expression: pd.DataFrame, probe_map: ProbeMap, notes: list[str]) -> pd.DataFrame:
    positions = match_names(expression.index, probe_map.genes.index)
    mapped = positions >= 0
    if not mapped.any():
        raise InputError(
            f"none of its probes ({listed(expression.index, 3)}) has a gene in the map, which names "
            f"{listed(probe_map.genes.index, 3)}. Give --probes the table of this platform."
        )
    genes = pd.Series(probe_map.genes.to_numpy()[positions[mapped]], expression.index[mapped])
    collapsed = metafeatures.collapse_probes(expression[mapped], genes)
    others = expression.index[~mapped]
    several = np.count_nonzero(match_names(others, probe_map.with_several) >= 0)
    notes.append(
        f"Collapsed {counted(len(genes), 'probe')} to {counted(len(collapsed), 'gene')}. "
        f"Dropped {counted(len(others) - several, 'probe')} with no gene, {several:,} with several, and "
        f"{counted(genes.nunique() - len(collapsed), 'gene')} whose probes are constant or disagree."
    )
    return collapsed
