"""Typed columns, as a data frame of any language has them, gathered into a table."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from omicport.readers.tables.cells import shown_mark, texts_of
from omicport.readers.tables.ids import rows_of, text_columns
from omicport.readers.tables.table import Axis, Request, Table, Words, settle

Column = NDArray[Any]


def from_columns(
    names: pd.Index, columns: Sequence[Column], request: Request, row_names: Sequence[object] = ()
) -> Table:
    """``row_names`` count as they do in a CSV file, where they are a first column with no name."""
    if len(row_names):
        names, columns = names.insert(0, ""), [np.asarray(row_names), *columns]
    ids, notes = text_columns(names, lambda column: texts_of(columns[column][:200]), request)
    texts = {
        position: np.array(texts_of(column), dtype=object)
        for position, column in enumerate(columns)
        if column.dtype.kind not in "iuf" and position not in notes
    }
    if len(texts) + len(notes) < len(columns):
        # Beside real numbers, digits typed as text are codes: a batch, or a patient.
        codes = [position for position, cells in texts.items() if "".join(cells).isdigit()]
        notes += [position for position in codes if names[position] not in request.features]
    kept = np.delete(np.arange(len(columns)), notes).tolist()
    height = len(columns[0]) if columns else 0
    values = np.empty((height, len(kept)), order="F")
    worded = []
    for target, position in enumerate(kept):
        if position in texts:
            worded.append(target)
        else:
            values[:, target] = columns[position]
    cells = np.array([texts[kept[target]] for target in worded], dtype=object).ravel()
    places = np.tile(np.arange(height), len(worded)), np.repeat(np.array(worded, dtype=np.intp), height)
    words = settle(values, Words(*places, cells), shown_mark(cells))
    return Table(values, rows_of(names, {column: columns[column] for column in notes}, ids), Axis(names[kept]), words)
