"""From a file to the genes × samples matrix that the attractor commands work on."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import metafeatures
from omicport.prepare.log_scale import check_log_scale, log_values
from omicport.readers import ProbeMap, read_matrix, read_probe_map
from omicport_core.errors import InputError, about, counted, in_terms, listed
from omicport_core.names import match_names

_FEWEST_CELLS, _SHARE_OF_ZEROS = 200, 0.5
_TERMS = {"scale=": "", "refit on this panel": "collapse probes to genes with --probes MAP"}


@dataclass(frozen=True)
class Expression:
    """A table that is ready for the attractor functions."""

    values: Any  # genes × samples: a DataFrame, or a sparse Matrix if the file was sparse
    annotations: pd.DataFrame  # a row of text for each sample
    feature_annotations: pd.DataFrame  # a row of text for each feature of the file
    single_cell: bool
    notes: list[str]  # what was read and done, for the user

    @property
    def genes(self) -> pd.Index:
        return self.values.index if isinstance(self.values, pd.DataFrame) else self.values.rows


def read_expression(
    path: Path,
    read_options: dict[str, Any],
    genes: Iterable[str] = (),
    *,
    normalise: bool = False,
    take_logs: bool = False,
    as_is: bool = False,
    impute: int | None = None,
    probes: Path | None = None,
    probe_column: str | None = None,
    only_genes: bool = False,
    need_logs: bool = False,
) -> Expression:
    """Read a table, with ``read_options`` as the arguments of ``read_matrix``, and prepare it.

    ``genes`` are names that are expected, which tell which way round the table is. With ``only_genes`` the caller
    uses no others, and judges missing values itself. With ``need_logs`` counts and intensities are refused.
    """
    if normalise + take_logs + as_is > 1:
        raise InputError("--normalise, --take-logs and --as-is each say what to do with the values. Give only one.")
    if probe_column and probes is None:
        raise InputError("--probe-column names a column of the map. Give the map in --probes.")
    probe_map = None if probes is None else read_probe_map(probes, probe_column)
    expected = list(genes if probe_map is None else probe_map.genes.index)
    needs_all = normalise or impute or probes or not only_genes
    choice: dict[str, Any] = {"some_features" if needs_all else "features": expected}
    allow_missing = bool(impute) or (only_genes and probes is None)
    with in_terms(_TERMS):
        study = read_matrix(path, **read_options, **choice, convention="columns", allow_missing=allow_missing)
    notes = [study.description]
    stays_sparse = study.matrix.is_sparse and not (impute or probes)
    values = study.matrix.values if stays_sparse else study.by_feature.to_numpy()
    single_cell = study.matrix.is_sparse or _is_mostly_zeros(values)
    with about(path):
        if normalise or take_logs:
            values = log_values(values, normalise, notes)
        elif not as_is:
            check_log_scale(values, need_logs, notes)
        table: Any = replace(study.matrix, values=values)
        if not stays_sparse:
            table = pd.DataFrame(values, study.matrix.rows, study.matrix.columns, copy=False)
        if impute:
            table = _imputed(table, impute, notes)
        if probe_map is not None:
            table = _collapsed(table, probe_map, notes)
    return Expression(table, study.annotations, study.feature_annotations, single_cell, notes)


def _is_mostly_zeros(values: Any) -> bool:
    """Single cells are many, and most genes are not seen in each."""
    return values.shape[1] >= _FEWEST_CELLS and np.mean(values[:, :_FEWEST_CELLS] == 0) > _SHARE_OF_ZEROS


def _imputed(expression: pd.DataFrame, neighbours: int, notes: list[str]) -> pd.DataFrame:
    gaps = np.isnan(expression.to_numpy()).sum(axis=1)
    empty = gaps == expression.shape[1]
    if empty.any():
        notes.append(
            f"Dropped {counted(empty.sum(), 'feature')} with no value at all: {listed(expression.index[empty])}."
        )
        expression = expression[~empty]
    missing = gaps[~empty].sum()
    if not missing:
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
