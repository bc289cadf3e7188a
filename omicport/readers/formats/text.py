"""Delimited text. NumPy reads it a block at a time, and a block that it refuses is read cell by cell."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, tee
from typing import Any

import numpy as np

from omicport.readers.cells import ZERO_PADDED, is_word, marks_of, number_in, texts_of
from omicport.readers.formats.header import find_header, heads_ids, is_filler
from omicport.readers.opening import Source
from omicport.readers.table import Axis, Table, texts_at
from omicport_core.errors import InputError, counted

MOST_LINES, LONGEST_LINE = 2_000_000, 50_000_000
_BLOCK_BYTES, _BLOCK_CELLS, _HEAD_ROWS, _HEAD_CELLS, _ENDS = 2**20, 2**16, 200, 5000, 30
_THREE_DECIMALS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_ESCAPED_QUOTE = re.compile(r'\\"(?![\t,;]|$|"[^\t,; ]| ["\d])')  # not where it ends a cell, or is doubled already


class Lines:
    """The lines of a text file. ``head`` shows the first of them, and ``rest`` yields those not yet taken."""

    def __init__(self, source: Source) -> None:
        self.source, self.taken = source, 0
        self.rest: Iterator[str] = chain.from_iterable(self._blocks())
        self.head = list(islice(self.rest, _HEAD_ROWS))
        self.rest = chain(self.head, self.rest)

    def take(self, most: int) -> list[str]:
        lines = list(islice(self.rest, most))
        self.taken += len(lines)
        return lines

    def rows(self, lines: list[str], separator: str) -> Iterator[tuple[int, list[str]]]:
        """The number and the cells of each line just taken. A cell that holds a line break may take further lines."""
        before, done = self.taken - len(lines), 0
        # R writes a quotation mark inside a cell as \", where CSV doubles it.
        doubled = (_ESCAPED_QUOTE.sub('""', line) if '\\"' in line else line for line in chain(lines, self.rest))
        reader = csv.reader((line + "\n" for line in doubled), delimiter=separator, skipinitialspace=True, strict=True)
        while done < len(lines):
            try:
                cells = next(reader)
            except csv.Error:
                raise InputError(f"Line {before + done + 1:,} has a quotation mark out of place. Mend it.") from None
            done = reader.line_num
            self.taken = before + max(done, len(lines))
            if not is_filler(cells):
                yield before + done, cells

    def find_separator(self) -> str:
        """The separator of most of the first lines. Of several, it is the one that leaves the most numbers."""
        lines = [re.sub('"[^"]*"', "q", line[:1000]) for line in self.head if line.strip() and line[0] != "#"][-20:]
        having = {separator: sum(separator in line for line in lines) for separator in "\t;,|"}
        common = [separator for separator, count in having.items() if 2 * count >= max(len(lines), 1)]
        if len(common) > 1 and common[0] != "\t":
            cells = {separator: separator.join(lines).split(separator) for separator in common}
            return max(common, key=lambda separator: sum(bool(marks_of(cell.strip())) for cell in cells[separator]))
        has_spaces = 2 * sum(" " in line.strip() for line in lines) > len(lines)
        return next(iter(common), " " if has_spaces else ",")

    def _blocks(self) -> Iterator[list[str]]:
        text, count = io.TextIOWrapper(self.source.stream, _encoding(self.source.start)), 0
        self.source.closing.callback(text.close)
        while True:
            try:
                block, tail = text.read(_BLOCK_BYTES), text.readline(LONGEST_LINE)
            except UnicodeError:
                raise InputError(f"It is not all {text.encoding} text. Save the table as CSV, in UTF-8.") from None
            if "\0" in block:
                raise InputError("It is in a format that cannot be read. Save the table as CSV, in UTF-8.")
            if len(tail) == LONGEST_LINE or count > MOST_LINES:
                raise InputError(f"It is past the limit of {MOST_LINES:,} lines of {LONGEST_LINE:,} characters.")
            if not block:
                return
            lines = (block + tail).removeprefix("\ufeff").removesuffix("\n").split("\n")
            count += len(lines)
            self.source.hold(len(block) + len(tail) + 100 * len(lines), copies=1.5)
            yield lines


def _encoding(start: bytes) -> str:
    if start.isascii():
        return "utf_8"
    from charset_normalizer import from_bytes

    end = start.rfind(b"\n")  # the sample must end between characters, in UTF-16 too
    sample = start[: end + end % 2] if len(start) >= _BLOCK_BYTES else start
    # These settings take the first encoding that decodes the sample. Judged by looks, "€" in UTF-8 passes for cp1252.
    guess = from_bytes(sample, steps=1, chunk_size=1, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10).best()
    return guess.encoding if guess else "utf_8"


def read_delimited(lines: Lines, separator: str, as_text: bool = False) -> Table:
    """Read the remaining lines as a header and rows."""
    head: list[tuple[int, list[str]]] = []
    start = lines.taken
    lines.rest, again = tee(lines.rest)
    for line in iter(lambda: lines.take(1), []):
        head += lines.rows(line, separator)
        if len(head) >= _HEAD_ROWS or (len(head) > 5 and len(head) * len(head[-1][1]) > _HEAD_CELLS):
            break
    columns, above = find_header(cells for _, cells in head)
    lines.taken = head[above - 1][0]  # go back to the line below the header
    lines.rest = islice(again, lines.taken - start, None)
    grid = Grid(columns, [cells for _, cells in head[above:]], separator, as_text)
    for block in iter(lambda: lines.take(_BLOCK_CELLS // len(columns.names) + 1), []):
        if as_text or not grid.add_lines(block):
            grid.add_rows(lines.rows(block, separator))
        lines.source.hold(max(8 * len(block) * len(columns.names) - sum(map(len, block)), 0), copies=1.5)
    return grid.table()


class Grid:
    """Collects the rows of a table. A worksheet has no ``separator``."""

    def __init__(self, columns: Axis, head: list[list], separator: str | None, as_text: bool = False) -> None:
        self.columns, self.separator, self.as_text, self.width = columns, separator, as_text, len(columns.names)
        self.values, self.texts, self.height = bytearray(), [texts_at([], [], [])], 0
        self.mark = _shown_mark(chain.from_iterable(cells[1:] for cells in head))
        self.written = np.full(self.width, as_text)  # the columns of ids and words, whose spelling is kept
        self.written[0] = True
        for position in {*range(self.width)[:_ENDS], *range(self.width)[-_ENDS:]}:
            cells = texts_of(cells[position] for cells in head if position < len(cells))
            is_ids = heads_ids(columns.names[position]) or any(map(ZERO_PADDED.fullmatch, cells))
            self.written[position] |= is_ids or any(map(is_word, cells[-3:]))
        for position, cell in enumerate(texts_of(head[-1][: self.width] if head else ())):
            if cell[:1].isalpha() and is_word(cell):
                self.written[position] = True

    def add_rows(self, rows: Iterable[tuple[int, list]]) -> None:
        cells = np.array([self._fitted(line, row) for line, row in rows], dtype=object).reshape(-1, self.width)
        values = np.full(cells.shape, np.nan)
        if not self.as_text:
            self.mark = self.mark or _shown_mark(cells[:, 1:].flat) or _likely_mark(cells[:, 1:], self.separator)
            values.flat[:] = [number_in(cell, self.mark) for cell in cells.flat]
        kept = (np.isnan(values) | self.written) & (cells != "")
        kept_rows, kept_columns = np.nonzero(kept)
        self._add(values, kept_rows, kept_columns, texts_of(cells[kept]))

    def add_lines(self, lines: list[str]) -> bool:
        """Add lines whose numbers are all plain or missing, and say whether they were."""
        written = np.flatnonzero(self.written)
        cells: list[str] = []
        # list.append keeps a cell's text, and returns None, which NumPy stores as NaN.
        converters: Any = dict.fromkeys(written.tolist(), cells.append)
        with suppress(ValueError):
            if self.mark == "." or self.separator == ",":
                with suppress(ValueError):
                    return self._add_loaded(lines, self._load(lines, converters=converters), written, cells)
            values = self._load(self._respelled(lines), converters=converters)
            return self._add_loaded(lines, values, written, self._load(lines, usecols=written, dtype=object).ravel())
        return False

    def table(self) -> Table:
        values = np.frombuffer(self.values).reshape(self.height, self.width)
        return Table(values, Axis(), self.columns, np.concatenate(self.texts), kind="sheet")

    def _load(self, lines: list[str], **options: Any) -> np.ndarray:
        quoted = "".join([line for line in lines if '"' in line])
        if quoted.count('"') % 2 or '\\"' in quoted or not lines[0]:
            raise ValueError("quotation marks that NumPy does not follow")
        return np.loadtxt(lines, delimiter=self.separator, quotechar='"', comments=None, ndmin=2, **options)

    def _respelled(self, lines: list[str]) -> list[str]:
        """The lines with "nan" for each missing value and with decimal points. A mark in doubt spoils its number."""
        text, gap = "\n".join([*lines, ""]), self.separator or ""
        if self.mark != "." and gap != ",":
            text = text.replace(".", "x").replace(",", "." if self.mark else "x")
        for missing in (gap, gap, "\n"):  # twice, since neighbouring blanks share a separator
            text = text.replace(gap + missing, f"{gap}nan{missing}")
        for missing in ("NA", "null"):
            text = text.replace(gap + missing, f"{gap}nan")
        return text.split("\n")[:-1]

    def _add_loaded(self, lines: list[str], values: np.ndarray, written: np.ndarray, cells: Any) -> bool:
        starts = {line[:1] for line in lines}
        if values.shape != (len(lines), self.width) or starts & {"#", self.separator}:
            return False  # blank rows, comments or ragged rows
        numbers = [np.nan if "A" <= cell < "{" else number_in(cell, self.mark) for cell in cells]  # spares words
        values[:, written] = np.reshape(numbers, (len(lines), -1))
        self._add(values, np.arange(len(lines)).repeat(len(written)), np.tile(written, len(lines)), cells)
        return True

    def _add(self, values: np.ndarray, rows: np.ndarray, columns: np.ndarray, cells: Any) -> None:
        self.values.extend(values.ravel().data)  # grows in place, where a list of blocks would need a second copy
        self.texts.append(texts_at(rows + self.height, columns, cells))
        self.height += len(values)

    def _fitted(self, line: int, cells: list) -> list:
        if any(map(str.strip, cells[self.width :])):
            advice = "Put quotation marks around a cell that holds a separator."
        elif len(cells) < self.width and any(self.columns.names[len(cells) :]) and not self.as_text:
            advice = f"Fill in the cells after column {self.columns.names[len(cells) - 1]!r}, unless it was cut off."
        else:
            return cells[: self.width] + [""] * (self.width - len(cells))
        place = f"Line {line:,} (row {cells[0][:60]!r})"
        raise InputError(f"{place} has {counted(len(cells), 'cell')} where the header has {self.width:,}. {advice}")


def _shown_mark(cells: Iterable[object]) -> str | None:
    """The decimal mark that the first telling cells show. "1,5" and "0.125" tell; "5" and "1.234" do not."""
    marked = (cell.strip() for cell in cells if isinstance(cell, str) and ("." in cell or "," in cell))
    votes = list(islice((marks[0] for marks in map(marks_of, marked) if len(marks) == 1), 25))
    return max(".,", key=votes.count) if votes else None


def _likely_mark(cells: np.ndarray, separator: str | None) -> str | None:
    """The mark in cells such as "1.234", unless a "567" among them suggests that it stands between thousands."""
    unclear = next(filter(_THREE_DECIMALS.fullmatch, texts_of(cells.flat)), None) if separator else None
    if unclear is None or ("," in unclear and separator != ";"):
        return None
    for column in [cells.ravel()] if separator == ";" else cells.T:
        mixed = any(map(_THREE_DECIMALS.fullmatch, column)) and any(map(re.compile(r"\d{2,3}").fullmatch, column))
        if mixed and separator != ",":
            raise InputError(f"The mark in {unclear!r} could be a decimal mark or a thousands mark. Remove the latter.")
    return unclear[-4]
