"""The starting weights that MATLAB's ``Start`` stands for."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from metafeatures.expression import gene_row
from omicport_core.errors import InputError, listed
from omicport_core.labelled import Floats, aligned, as_floats, has_column_names


@dataclass(frozen=True)
class Starts:
    """Each run's name and start. A start is the row of one gene or a weight for every gene, made when it is needed."""

    names: Sequence[str]
    weights: Iterator[int | Floats]
    source: object  # all that the weights depend on, for telling one search from another
    chosen_by_user: bool


def checked_starts(
    start: Any, replicates: int, genes: pd.Index, ids: pd.Index | None, generator: np.random.Generator
) -> Starts:
    """``genes`` names the rows, and ``ids`` are the labels that a labelled ``start`` is matched to."""
    keyword = start.lower() if isinstance(start, str) else None
    if keyword == "random":
        names = [f"random {number}" for number in range(1, replicates + 1)]
        drawn = (1 - generator.random(len(genes)) for _ in names)  # in (0, 1]
        return Starts(
            names,
            (weights / weights.sum() for weights in drawn),
            [replicates, generator.bit_generator.state],
            chosen_by_user=False,
        )
    if replicates != 1:
        raise InputError("Replicates applies only to Start='random'. Drop it: any other Start sets the number of runs.")
    if keyword == "robust":
        return Starts(list(genes), iter(range(len(genes))), keyword, chosen_by_user=False)
    seeds = _gene_names(start)
    if seeds:
        rows = [gene_row(genes, seed, "Start") for seed in seeds]
        return Starts(seeds, iter(rows), rows, chosen_by_user=True)
    columns = _weight_columns(aligned(start, ids, "Start", "the genes of X"), genes)
    if has_column_names(start):
        names = [str(label) for label in start.columns]
    else:
        names = [_name(number, column, genes) for number, column in enumerate(columns, 1)]
    return Starts(names, iter(columns), columns, chosen_by_user=True)


def _gene_names(start: Any) -> list[str]:
    items = [start] if isinstance(start, str) else start
    if not isinstance(items, list | tuple) and np.ndim(items) != 1:
        return []
    if not all(isinstance(item, str) for item in items):
        return []
    return [str(item) for item in items]


def _weight_columns(start: Any, genes: pd.Index) -> Floats:
    choices = (
        f"Start must be 'random', 'robust', a list of gene names as text, or weights with one row for each of the "
        f"{len(genes):,} genes and one column per run."
    )
    if start is None or isinstance(start, Set | Mapping):
        raise InputError(f"{choices} It is a {type(start).__name__}.")
    weights = as_floats(start, "Start")
    if weights.ndim not in (1, 2) or len(weights) != len(genes) or weights.size == 0:
        raise InputError(f"{choices} Its shape is {weights.shape}.")
    columns = weights.reshape(len(genes), -1).T
    for number, column in enumerate(columns, 1):
        usable = np.isfinite(column) & (column >= 0)
        if not usable.all():
            raise InputError(
                f"Start {number} has a negative, infinite or missing weight for {listed(genes[~usable])}. "
                "Weights must be 0 or more."
            )
        if not column.any():
            raise InputError(f"Start {number} is all zeros. Give at least one gene a positive weight.")
    return columns


def _name(number: int, weights: Floats, genes: pd.Index) -> str:
    rows = np.flatnonzero(weights)
    return "+".join(genes[rows]) if len(rows) <= 3 else f"start {number}"
