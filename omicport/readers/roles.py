"""Which rows and columns are measurements, and which are annotations.

Every function here takes a table whose rows are its samples, and whose axes both have names.
"""

import re
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd

from omicport.readers import vocabulary
from omicport.readers.tables.cells import known, stands_for_number
from omicport.readers.tables.table import Notes, Request, Table, names_of
from omicport_core.errors import InputError, counted, listed
from omicport_core.labelled import Flags, Floats, Integers
from omicport_core.names import match_names, nearest_names

_MOST_NUMBERS_IN_TEXT = 0.1  # with more, a line is measurements with faulty cells


@dataclass(frozen=True)
class Roles:
    """Flags for the rows and for the columns. The rows that are no samples are notes on the features."""

    samples: Flags
    features: Flags
    sample_notes: Flags
    feature_names: pd.Index  # as they were asked for
    unused: pd.Index


def assign_roles(table: Table, request: Request, transposed: bool) -> Roles:
    """In the file, the rows and columns may be ``transposed``."""
    names = table.columns.names
    other_rows, notes = _set_aside(table, request, transposed)
    features, spellings = _wanted(names, request) if len(request.features) else (~notes, names[~notes])
    if other_rows.all() or not features.any():
        example = f" (its cells hold text such as {table.words.texts[0][:60]!r})" if len(table.words.texts) else ""
        raise InputError(
            f"It has no {'samples' if other_rows.all() else 'features'} that hold numbers{example}. "
            "Check that it is a table of measurements, with nothing but a number in each cell."
        )
    return Roles(~other_rows, features, notes & ~features, spellings, names[~notes & ~features])


def _wanted(names: pd.Index, request: Request) -> tuple[Flags, pd.Index]:
    """The columns that are requested features, and their requested spellings. Duplicates stay, to be reported."""
    codes, distinct = names.factorize()
    positions = match_names(request.features, distinct)
    spellings = np.full(len(distinct), None, dtype=object)
    spellings[positions[positions >= 0]] = request.features[positions >= 0]
    flags = pd.notna(spellings)[codes] & ~names.isin(request.exclude)
    if not flags.any():
        raise InputError(
            f"It has none of the {counted(len(request.features), 'feature')} that are needed "
            f"({listed(request.features, 3)}), but has {listed(names, 3)}. It may be from another panel, or name its "
            "features in another way: rename them, or refit on this panel."
        )
    return flags, pd.Index(spellings[codes[flags]])


def _set_aside(table: Table, request: Request, transposed: bool) -> tuple[Flags, Flags]:
    """The rows that are no samples, and the columns that are no features."""
    samples, features = table.rows.names, table.columns.names
    text_rows, text_columns = _text_lines(table, transposed)
    rows, columns = _by_name(samples), _by_name(features)
    rows[text_rows] = columns[text_columns] = True
    (columns if transposed else rows)[: table.note_rows] = True
    rows |= _blank(table.transposed())
    columns |= _blank(table)
    if transposed:
        rows |= _about_features(samples)
    for name in request.annotations:
        if not _called(name, names_of(table.rows.notes)).any():
            columns |= _called(name, features)
    for name in request.exclude:
        if not (excluded := _called(name, features)).any() and (among_samples := _called(name, samples)).any():
            rows |= among_samples
        elif not excluded.any() and name not in (*table.rows.notes, *table.columns.notes):
            raise InputError(f"It has no row or column {name!r} to exclude.{_hint(name, [*features, *samples])}")
        columns |= excluded
    return rows, columns


def annotations_of(table: Table, columns: Flags, rows: Flags, asked: pd.Index) -> pd.DataFrame:
    """Text about the chosen ``rows``: their notes, and the chosen ``columns``. Those ``asked`` for must be there."""
    notes: list[tuple[str, Notes]] = [
        (name, cells)
        for name, cells in table.rows.notes.items()
        if name and (name != table.rows.title or name in asked)
    ]
    positions = np.flatnonzero(columns)
    positions = positions[table.columns.names.to_numpy()[positions] != ""]
    if not (notes or len(positions) or len(asked)):
        return pd.DataFrame(np.empty((rows.sum(), 0)), columns=pd.Index([], dtype=str))
    cells, words = table.values[:, positions].astype(object), table.words[np.isin(table.words.columns, positions)]
    cells[words.rows, np.searchsorted(positions, words.columns)] = words.texts
    notes += zip(table.columns.names[positions], cells.T, strict=True)
    names = np.array([name for name, _ in notes], dtype=object)
    for name, position in zip(asked, match_names(asked, pd.Index(names)), strict=True):
        if position < 0:
            raise InputError(_not_found(name, names.tolist(), table.columns.names))
        names[position] = name
    texts = np.array([[known(cell) for cell in compress(cells, rows)] for _, cells in notes], dtype=object)
    return pd.DataFrame(texts.reshape(len(notes), rows.sum()).T, columns=pd.Index(names, dtype=str), dtype=str)


def _not_found(name: str, annotations: list[str], features: pd.Index) -> str:
    if name in annotations:
        return f"It has more than one row or column called {name!r}. Rename all but one."
    others = f"Its annotations are {listed(annotations, 20)}." if annotations else "It has no annotations."
    hint = _hint(name, [*annotations, *features])
    return f"It has no row or column {name!r} that describes the samples. {others}{hint}"


def _hint(name: str, names: list[str]) -> str:
    return f" Did you mean {listed(nearest)}?" if (nearest := nearest_names(name, names)) else ""


def _text_lines(table: Table, transposed: bool) -> tuple[Integers, Integers]:
    """The rows and columns that hold words. A sample that is a row of the file never counts: it has failed."""
    codes, distinct = pd.factorize(table.words.texts)
    stands_in = np.array([stands_for_number(text) for text in distinct], dtype=bool)[codes]
    words = table.words[~stands_in]
    if not len(words.rows):
        return words.rows, words.columns
    measured = ~np.isnan(table.values)
    measured[table.words.rows[stands_in], table.words.columns[stands_in]] = True
    row_fill = _fill(words.rows, measured) * transposed
    column_fill = _fill(words.columns, measured.T)
    # Where two such lines cross, the word belongs to the fuller: a gene with no values still has its description.
    return words.rows[row_fill > column_fill], words.columns[(column_fill >= row_fill) & (column_fill > 0)]


def _fill(lines: Integers, measured: Flags) -> Floats:
    """For each word, the share of its line that is words, or 0 if the line has too many numbers to be text."""
    words, numbers = np.bincount(lines, minlength=len(measured)), measured.sum(axis=1)
    return np.where(numbers <= _MOST_NUMBERS_IN_TEXT * words, words / measured.shape[1], 0)[lines]


def _about_features(names: pd.Index) -> Flags:
    flags = _named(names, vocabulary.ABOUT_FEATURES)
    if flags.any():
        flags[1:] |= _named(names[1:], vocabulary.AFTER_A_STATISTIC) & _named(names[:-1], vocabulary.STATISTIC)
    if any(map(vocabulary.CHROMOSOME.fullmatch, names[flags])):
        flags |= _named(names, vocabulary.BESIDE_A_LOCUS)
    if any("length" in name.casefold() for name in names[flags]):
        flags |= names.str.casefold() == "gc"
    return flags


def _by_name(names: pd.Index) -> Flags:
    flags = _named(names, vocabulary.NEVER_MEASURED)
    for position in reversed(range(len(names))):  # totals come last
        if vocabulary.SUMMARY.fullmatch(names[position]):
            flags[position:] = names[position:] != ""
        elif names[position] and not vocabulary.SPREAD.fullmatch(names[position]):
            break
    return flags


def _blank(table: Table) -> Flags:
    """The columns that have neither a name nor a number."""
    flags = table.columns.names.to_numpy() == ""
    flags[flags] = np.isnan(table.values[:, flags]).all(axis=0)
    return flags


def _named(names: pd.Index, pattern: re.Pattern[str]) -> Flags:
    return np.fromiter(map(pattern.fullmatch, names.tolist()), dtype=bool, count=len(names))


def _called(name: str, names: pd.Index) -> Flags:
    """Every line of this name, or else the one whose name is a respelling of it."""
    if not (flags := names == name).any() and (position := match_names(pd.Index([name]), names)[0]) >= 0:
        flags[position] = True
    return flags
