"""A raw table: the cells as they lie in a file, and what its format declares about them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from omicport.readers.cells import names_of, number_in, text_of, texts_of
from omicport_core.labelled import is_labelled, unwrapped

Direction = Literal["rows", "columns"]
TEXT = np.dtype([("row", np.intp), ("column", np.intp), ("text", object)])


@dataclass(frozen=True)
class Axis:
    """The rows or the columns of a table. Each is called a line."""

    names: pd.Index = field(default_factory=lambda: names_of(()))  # empty if the format gives none
    notes: Mapping[str, Any] = field(default_factory=dict)  # each has a cell for every line
    described: Collection[int] = ()  # the lines that are known to hold no measurements
    title: str = ""  # the heading of the names


@dataclass(frozen=True)
class Table:
    """``values`` is NaN where a cell is no number. ``texts`` has those cells, and any whose spelling may matter."""

    values: Any  # float64, a SciPy sparse array, or a matrix that is still on disk
    rows: Axis = field(default_factory=Axis)
    columns: Axis = field(default_factory=Axis)
    texts: np.ndarray = field(default_factory=lambda: np.empty(0, TEXT))
    samples_in: Direction | None = None
    kind: Literal["matrix", "frame", "sheet"] = "matrix"  # only a sheet's header had to be found
    hidden: bool = False  # such a sheet is read only when it is asked for by name

    def transposed(self) -> "Table":
        texts = texts_at(self.texts["column"], self.texts["row"], self.texts["text"])
        return replace(self, values=getattr(self.values, "T", None), rows=self.columns, columns=self.rows, texts=texts)

    def column(self, position: Any, most: int | None = None) -> list[str]:
        """The cells of a column as text, or the first ``most`` of them."""
        cells = self.values[:most, position].astype(object)
        chosen = (self.texts["column"] == position) & (self.texts["row"] < len(cells))
        cells[self.texts["row"][chosen]] = self.texts["text"][chosen]
        return texts_of(cells.tolist())

    def frame(self) -> pd.DataFrame:
        """Every cell as text, with any row names as a first column that has no heading."""
        width = self.values.shape[1]
        frame = pd.DataFrame({position: self.column(position) for position in range(width)}, dtype=str)
        frame.columns = self.columns.names if len(self.columns.names) else [""] * width
        if len(self.rows.names):
            frame.insert(0, "", self.rows.names, allow_duplicates=True)
        return frame.loc[:, (frame.columns != "") | (frame != "").any().to_numpy()]


def texts_at(rows: Any, columns: Any, cells: Any) -> np.ndarray:
    texts = np.zeros(len(cells), TEXT)
    texts["row"], texts["column"], texts["text"] = rows, columns, cells
    return texts


def from_columns(names: Any, columns: Sequence[Any], rows: Any = (), coded: Collection[int] = ()) -> Table:
    """A data frame's table. Its ``coded`` columns, such as factors, hold no measurements."""
    values = np.empty((len(columns[0]) if columns else 0, len(columns)), order="F")
    texts, described = [np.empty(0, TEXT)], set(coded)
    for position, cells in enumerate(columns):
        if cells.dtype.kind in "iuf" and position not in described:
            values[:, position] = cells
            continue
        words = [text_of(unwrapped(cell)) for cell in pd.Series(cells).tolist()]
        values[:, position] = list(map(number_in, words))
        texts.append(texts_at(np.arange(len(words)), position, words))
        if all(isinstance(cell, str) and cell.isdigit() for cell in cells):  # digits that were typed as text
            described.add(position)
    header = Axis(names_of(names), described=described)
    return Table(values, Axis(names_of(rows)), header, np.concatenate(texts), kind="frame")


def from_frame(frame: pd.DataFrame) -> Table:
    """A pandas table, whose index becomes its first columns unless it only counts the rows."""
    levels = range(frame.index.nlevels if is_labelled(frame.index) else 0)
    columns = [*map(frame.index.get_level_values, levels), *(cells for _, cells in frame.items())]
    coded = [position for position, cells in enumerate(columns) if cells.dtype.name == "category"]
    names = [*frame.index.names[: len(levels)], *frame.columns]
    return from_columns(names, [np.asarray(cells) for cells in columns], coded=coded)
