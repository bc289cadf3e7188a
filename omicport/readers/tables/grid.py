"""Rows of cells, from a text file or a sheet, gathered into a table."""

from array import array
from collections.abc import Iterable, Iterator
from itertools import compress

import numpy as np

from omicport.readers.tables.cells import find_mark, refuse_unclear_marks, shown_mark, text_of
from omicport.readers.tables.header import Header, find_header, is_filler, refuse_data_as_header
from omicport.readers.tables.ids import rows_of, text_columns
from omicport.readers.tables.table import Axis, Request, Table, Words, settle
from omicport.readers.tables.text import Row, TextFile
from omicport_core.errors import InputError, counted

_TEXT_OVERHEAD = 80  # bytes that a cell kept as text takes, beyond its letters
# What float() would accept and a table may not mean is spoiled, and so left to be judged as text.
_FOR_FLOAT = {".": str.maketrans("_", "?"), ",": str.maketrans("_.,", "??."), None: str.maketrans("_.", "??")}


class Grid:
    """Gathers the rows below a header. ``separator`` is None for a sheet, whose numbers are not text."""

    def __init__(self, header: Header, request: Request, separator: str | None, leading_text: int = 0) -> None:
        refuse_data_as_header(header, request)
        self._header, self._separator = header, separator
        self._id_column, self._text_columns = text_columns(header.names, header.sample, request, leading_text)
        self._numeric = np.ones(len(header.names), dtype=bool)
        self._numeric[self._text_columns] = False
        self._named_width = max(np.flatnonzero(header.names != ""), default=0) + 1
        self._mark = find_mark([list(compress(cells, self._numeric)) for _, cells in header.first_rows], separator)
        self._values = array("d")
        self._notes: list[object] = []  # the text columns, row by row
        self._word_places, self._words = array("q"), list[str]()
        self._spellings: dict[object, str] = {}  # so that a repeated word is held once
        self._rows = self._letters = 0

    @property
    def size(self) -> int:
        """About how many bytes are held."""
        texts = len(self._notes) + len(self._spellings)
        return 8 * len(self._values) + 32 * len(self._words) + _TEXT_OVERHEAD * texts + self._letters

    def add_row(self, line: int, cells: list) -> None:
        if is_filler(cells):
            return
        cells = self._fitted(line, cells)
        self._add_notes([cells.pop(column) for column in reversed(self._text_columns)][::-1])
        start, numbers = len(self._values), self._floats(cells)
        while True:  # extend() keeps what came before an error, and map() goes on after it
            try:
                self._values.extend(numbers)
                break
            except (ValueError, TypeError):
                self._add_words([len(self._values)], [cells[len(self._values) - start]])
                self._values.append(np.nan)
        self._rows += 1

    def add_lines(self, chunk: str) -> int:
        """Add many lines at once if all are plain, and return how many."""
        from omicport.readers.tables.scanner import scan

        if not self._separator or not (scanned := scan(chunk, self._separator, self._mark, self._numeric)):
            return 0
        values, places, texts = scanned
        is_word, cells = self._numeric[places[:, 1]], np.array(texts, dtype=object)
        rows, columns = places[is_word].T
        columns = columns - np.searchsorted(self._text_columns, columns)
        self._add_words((len(self._values) + rows * values.shape[1] + columns).tolist(), cells[is_word])
        self._add_notes(cells[~is_word].tolist())
        self._values.frombytes(values.ravel().view(np.uint8).data)
        self._rows += len(values)
        return len(values)

    def table(self) -> Table:
        if self._mark is None and self._separator not in (None, ","):
            refuse_unclear_marks(self._spellings.values())
        names, step = self._header.names, len(self._text_columns)
        values = np.frombuffer(self._values).reshape(self._rows, len(names) - step)
        rows, columns = np.divmod(np.frombuffer(self._word_places, np.int64), max(values.shape[1], 1))
        words = settle(values, Words(rows, columns, np.array(self._words, dtype=object)), self._mark)
        notes = {column: self._notes[position::step] for position, column in enumerate(self._text_columns)}
        axes = rows_of(names, notes, self._id_column), Axis(names[self._numeric])
        return Table(values, *axes, words, note_rows=self._header.note_rows)

    def _floats(self, cells: list) -> Iterator[float]:
        if self._separator is None:
            return map(float.__float__, cells)
        joined = "\0".join(cells)
        if self._mark == "," or "_" in joined or (self._mark is None and "." in joined):
            cells = joined.translate(_FOR_FLOAT[self._mark]).split("\0")[: len(cells)]
        return map(float, cells)

    def _add_notes(self, cells: list) -> None:
        self._notes += cells
        self._letters += len("".join(cells)) if self._separator else 0

    def _add_words(self, places: list[int], cells: Iterable[object]) -> None:
        self._word_places.extend(places)
        for cell in map(str, cells) if self._separator else map(text_of, cells):
            if cell not in self._spellings:
                self._spellings[cell] = text_of(cell)
                self._mark = self._mark or shown_mark([cell])
            self._letters += len(cell)
            self._words.append(self._spellings[cell])

    def _fitted(self, line: int, cells: list) -> list:
        """A row of the header's width. Only blank cells in unnamed columns may be lacking or extra."""
        width = len(self._numeric)
        if len(cells) < self._named_width or any(map(text_of, cells[width:])):
            cause = "The file is cut off, or cells are lacking" if len(cells) < width else "A cell may hold a separator"
            column = f", and ends at column {self._header.names[len(cells) - 1]!r}" if len(cells) < width else ""
            raise InputError(
                f"Line {line:,} (row {text_of(cells[0])[:60]!r}) has {counted(len(cells), 'cell')} where the header on "
                f"line {self._header.line:,} has {width:,}{column}. {cause}: mend the line, or save the file again."
            )
        return cells[:width] + [""] * (width - len(cells))


def read_delimited(
    text: TextFile, separator: str, request: Request, rows: Iterator[Row] | None = None, leading_text: int = 0
) -> Table:
    """Read the rest of a text file, or those ``rows`` of it."""
    rows = rows or text.rows(separator)
    header = find_header(rows)
    grid, before = Grid(header, request, separator, leading_text), text.source.held

    def add_lines(chunk: str) -> int:
        text.source.hold(before + grid.size - text.source.held, copies=1.2)
        return grid.add_lines(chunk)

    for row in header.first_rows:
        grid.add_row(*row)
    for row in rows:
        grid.add_row(*row)
        text.offer(add_lines)
    return grid.table()
