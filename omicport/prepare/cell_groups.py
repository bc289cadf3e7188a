"""Splitting an expression table by an annotation, such as the patient, so that each group is scanned apart."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from metafeatures.expression import as_expression, sample_names
from omicport.prepare.labels import annotation
from omicport_core.errors import InputError, counted, listed
from omicport_core.labelled import Integers, Matrix

FEWEST_SAMPLES = 30


@dataclass(frozen=True)
class Groups:
    """The groups that are large enough to scan."""

    matrix: Matrix
    columns: dict[str, Integers]
    notes: list[str]

    def expression_of(self, name: str) -> Matrix:
        columns = self.columns[name]
        return Matrix(self.matrix.values[:, columns], self.matrix.rows, sample_names(self.matrix)[columns])


def split_by(expression: Any, annotations: pd.DataFrame, column: str) -> Groups:
    labels = annotation(annotations, column)
    places_by_label = labels.groupby(labels.to_numpy()).indices
    columns = {str(name): np.asarray(places) for name, places in places_by_label.items()}
    unlabelled = len(columns.pop("", ()))
    small = [name for name, places in columns.items() if len(places) < FEWEST_SAMPLES]
    large = {name: places for name, places in columns.items() if len(places) >= FEWEST_SAMPLES}
    if len(large) < 2:
        raise InputError(
            f"--by needs two groups of at least {FEWEST_SAMPLES} samples, and {labels.name!r} gives {len(large)} "
            f"(its values: {listed(columns)}). Choose another column, or drop --by."
        )
    notes = [f"Scanning {len(large):,} groups by {labels.name!r}."]
    if small:
        notes.append(f"Left out {counted(len(small), 'group')} of under {FEWEST_SAMPLES} samples: {listed(small)}.")
    if unlabelled:
        notes.append(f"Left out {counted(unlabelled, 'sample')} with no {labels.name!r}.")
    return Groups(as_expression(expression), large, notes)
