"""A text file as lines, and as rows of cells."""

import csv
import io
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from omicport.readers.opening import Source
from omicport.readers.tables.cells import is_number
from omicport_core.errors import InputError

Row = tuple[int, list]  # its line in the file, and its cells

MOST_LINES = 2_000_000
LONGEST_LINE = 50_000_000
_FIRST_CHUNK, _CHUNK = 2**15, 2**18  # a file that ends within these two is not worth compiled code
_QUOTED = re.compile(r'"[^"]*"')
_SAVE_AS = "Save the table as CSV, in UTF-8."


class TextFile:
    """An iterator of lines, which counts them in ``line``."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.line = 0
        self._text = source.text
        self._chunks = 0
        self._waiting: deque[str] = deque()
        self._queue(self._read(_FIRST_CHUNK).removeprefix("\ufeff"))

    def __iter__(self) -> Iterator[str]:
        return self

    def __next__(self) -> str:
        if not self._waiting:
            self._queue(self._read())
        if not self._waiting:
            raise StopIteration
        self.line += 1
        return self._waiting.popleft()

    def upcoming(self, most: int = 200) -> list[str]:
        """Some of the next lines, which stay unread."""
        if len(self._waiting) < 3:
            self._queue(self._read())
        return list(islice(self._waiting, most))

    def rows(self, separator: str) -> Iterator[Row]:
        """The remaining lines, split into cells."""
        last = self.line
        try:
            for cells in _split(_doubling_quotes(self, separator), separator):
                yield self.line, cells
                last = self.line
        except csv.Error as error:
            raise InputError(
                f"Line {last + 1:,} has a quotation mark out of place, or is cut off ({error}). Mend or save it again."
            ) from None

    def offer(self, take: Callable[[str], int]) -> None:
        """Between rows of a large file, offer whole chunks to ``take``, which returns how many lines it took, or 0."""
        while not self._waiting and (chunk := self._read()):
            if (self._chunks > 2 or len(chunk) >= _CHUNK) and (lines := take(chunk)):
                self.line += lines
            else:
                self._queue(chunk)

    def find_separator(self) -> str:
        """The separator of most upcoming lines. Of several, it is the one that leaves the most numbers."""
        lines = self.upcoming()
        if lines and (hint := re.fullmatch(r'"?sep=(.)"?[,;\t]*\n', lines[0], re.IGNORECASE)):  # for Excel
            next(self)
            return hint[1] if hint[1] in "\t,;| " else ","
        lines = [_QUOTED.sub("q", line[:1000]) for line in lines if line.strip() and line[0] not in "#!^"][-20:]
        having = {separator: sum(separator in line for line in lines) for separator in "\t;,| "}
        common = [separator for separator, count in having.items() if 2 * count >= max(len(lines), 1)]
        if len(common) < 2 or common[0] == "\t":
            return common[0] if common else max("\t;,", key=having.__getitem__)

        def merit(separator: str) -> tuple[int, int]:
            return sum(is_number(cell.strip()) for line in lines for cell in line.split(separator)), having[separator]

        return max((separator for separator in common if separator != " "), key=merit)

    def _queue(self, chunk: str) -> None:
        self._waiting.extend(io.StringIO(chunk))

    def _read(self, size: int = _CHUNK) -> str:
        """Whole lines, the last one ended too."""
        try:
            chunk, rest = self._text.read(size), self._text.readline(LONGEST_LINE)
        except UnicodeError:
            raise InputError(f"It is cut off, or is not all {self._text.encoding} text. {_SAVE_AS}") from None
        if len(rest) == LONGEST_LINE or self.line > MOST_LINES:
            raise InputError(
                f"It is past the limit of {MOST_LINES:,} lines of {LONGEST_LINE:,} characters. Read a part of it."
            )
        chunk += rest
        if "\0" in chunk:
            raise InputError(f"It is damaged, or in a format that cannot be read. {_SAVE_AS}")
        self._chunks += 1
        return chunk if not chunk or chunk.endswith("\n") else chunk + "\n"


def _doubling_quotes(lines: Iterator[str], separator: str) -> Iterator[str]:
    r"""R's ``write.table`` writes a quotation mark inside a cell as \", where CSV has two of them.

    ``csv``'s own ``escapechar`` would also take the backslashes out of a Windows path.
    """
    for line in lines:
        escaped = '\\"' in line and not _is_whole_row(line, separator)
        yield doubled if escaped and _is_whole_row(doubled := line.replace('\\"', '""'), separator) else line


def _is_whole_row(line: str, separator: str) -> bool:
    try:
        return bool(next(_split([line], separator)))
    except csv.Error:
        return False


def _split(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
