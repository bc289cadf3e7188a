"""What every format is read into, and what the caller has asked of it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, TypeVar, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from omicport.readers.tables.cells import number_in, texts_of
from omicport_core.errors import InputError, listed, term
from omicport_core.labelled import Flags, Floats, Integers

Direction = Literal["rows", "columns"]
Scale = Literal["log2", "log10", "ct"]
Notes = Sequence[object] | NDArray[np.generic]
Candidate = TypeVar("Candidate")

NO_SELECT = {"--select": ""}  # the terms for a file that no option picks a part of


def names_of(cells: Iterable[object] = ()) -> pd.Index:
    """Cells of any type as an index of text."""
    return pd.Index(np.array(texts_of(cells), dtype=object), dtype=object, copy=False)


@dataclass(frozen=True)
class Request:
    """The arguments of ``read_matrix``."""

    samples_in: Direction | None = None
    convention: Direction = "rows"
    select: str | None = None
    id_column: str | None = None
    annotations: pd.Index = field(default_factory=names_of)
    exclude: pd.Index = field(default_factory=names_of)
    features: pd.Index = field(default_factory=names_of)  # empty for all
    some_features: pd.Index = field(default_factory=names_of)
    some_samples: pd.Index = field(default_factory=names_of)
    scale: Scale | None = None
    allow_missing: bool = True
    allow_negative: bool = True

    def __post_init__(self) -> None:
        for name, choices in (("samples_in", Direction), ("convention", Direction), ("scale", Scale)):
            if (value := getattr(self, name)) not in get_args(choices) and (value is not None or name == "convention"):
                raise InputError(f"{name} must be one of {listed(get_args(choices))}, not {value!r}.")


@dataclass(frozen=True)
class Axis:
    """The rows, or the columns. ``names`` may be empty, and ``title`` is what the file calls them.

    Each of the ``notes`` holds a cell for every row, or column.
    """

    names: pd.Index = field(default_factory=names_of)
    title: str = ""
    notes: Mapping[str, Notes] = field(default_factory=dict)

    def named_by(self, id_column: str | None) -> "Axis":
        """Features under the names in one of their notes, such as their symbols."""
        if id_column is None:
            return self
        if id_column not in self.notes:
            raise InputError(
                f"Its features have no column {id_column!r}. Give --id-column one of {listed(self.notes, 20)}."
            )
        return replace(self, names=names_of(self.notes[id_column]))


@dataclass(frozen=True)
class Words:
    """The cells that hold text, which are few: where each is, and what it says."""

    rows: Integers = field(default_factory=lambda: np.empty(0, np.intp))
    columns: Integers = field(default_factory=lambda: np.empty(0, np.intp))
    texts: NDArray[np.object_] = field(default_factory=lambda: np.empty(0, object))

    def __getitem__(self, chosen: Flags) -> "Words":
        return Words(self.rows[chosen], self.columns[chosen], self.texts[chosen])


@dataclass(frozen=True)
class Table:
    """Cells as they lie in a file, unchecked.

    ``values`` is writable, and is NaN where a cell is missing or is one of the ``words``. Some formats fix
    ``samples_in``, or how many of the file's first rows are annotations. ``part`` names the sheet, variable or layer.
    """

    values: Floats
    rows: Axis
    columns: Axis
    words: Words = field(default_factory=Words)
    samples_in: Direction | None = None
    note_rows: int = 0
    part: str = ""

    def transposed(self) -> "Table":
        words = Words(self.words.columns, self.words.rows, self.words.texts)
        return replace(self, values=self.values.T, rows=self.columns, columns=self.rows, words=words)


def settle(values: Floats, cells: Words, mark: str | None) -> Words:
    """Write into ``values`` the numbers that text cells spell, and return the cells that spell none."""
    codes, distinct = pd.factorize(cells.texts)
    numbers = [number_in(text, mark) for text in distinct]
    values[cells.rows, cells.columns] = np.array(numbers, dtype=np.float64)[codes]
    return cells[np.array([number is None for number in numbers], dtype=bool)[codes]]


def choose(candidates: Mapping[str, Candidate], select: str | None, noun: str) -> tuple[str, Candidate]:
    """The selected sheet, variable or layer, or the only one, and a phrase that names it."""
    name = select if select is not None else _only(candidates, noun)
    if name not in candidates:
        raise InputError(f"It has no {noun} {name!r} to read. Give {term('--select')} one of {listed(candidates, 20)}.")
    return f"{noun} {name!r}", candidates[name]


def _only(names: Collection[str], noun: str) -> str:
    if not names:
        raise InputError(f"It has no {noun} that holds a table of numbers. Check that it is the right file.")
    if len(names) > 1:
        option = term("--select")
        advice = f"Pick one with {option} NAME" if option else "Save the one that you mean as a file of its own"
        raise InputError(f"It has {len(names)} {noun}s to choose from: {listed(names, 20)}. {advice}.")
    return next(iter(names))
