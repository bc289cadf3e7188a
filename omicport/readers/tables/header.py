"""Finding the column names among titles, comments and blank rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import mode

import pandas as pd

from omicport.readers import vocabulary
from omicport.readers.tables.cells import is_number, text_of, texts_of
from omicport.readers.tables.table import Request, names_of
from omicport.readers.tables.text import Row
from omicport_core.errors import InputError, listed

_FEWEST_ROWS, _MOST_ROWS, _MOST_CELLS = 5, 200, 5000
_MOST_LEVELS = 4  # rows of a header


@dataclass(frozen=True)
class Header:
    """The column names, and the first rows below them. Only those rows have been taken from the file.

    The first ``note_rows`` of them are further levels of the header, which describe the columns.
    """

    line: int
    names: pd.Index
    first_rows: list[Row]
    note_rows: int = 0

    def sample(self, column: int) -> list[str]:
        """The first cells of a column."""
        return texts_of(cells[column] for _, cells in self.first_rows[self.note_rows :] if column < len(cells))


def is_filler(cells: list) -> bool:
    """Whether a row is blank, or a comment."""
    if not cells or not (first := text_of(cells[0])):
        return not any(map(text_of, cells))
    return first.startswith("#") and not any(map(text_of, cells[1:]))


def find_header(rows: Iterator[Row]) -> Header:
    """The header is the first row that fills more than half of the table's width."""
    head, size = [], 0
    for row in rows:
        if not is_filler(row[1]):
            head.append(row)
            size += len(row[1])
        if len(head) >= _MOST_ROWS or (len(head) >= _FEWEST_ROWS and size >= _MOST_CELLS):
            break
    if not head:
        raise InputError("It is empty, but for blank lines or comments. Save or download it again.")
    usual_length = mode(len(cells) for _, cells in reversed(head))
    head = [row for row in head if not _is_comment(row[1], usual_length)] or head
    filled = [len(cells) - cells.count("") + (cells[0] == "") for _, cells in head]  # the corner may be blank
    width = min(max(filled), usual_length)
    position = next(position for position, count in enumerate(filled) if 2 * count > width)
    above: list[Row] = []
    if position and usual_length == 2 and len(head[position - 1][1]) == 1 and is_number(text_of(head[position][1][1])):
        position -= 1  # R's header for a single column, which looks like a title
    elif position + 1 < len(head) and _groups_columns(head[position][1], head[position + 1][1]):
        line, groups = head[position]
        above = [(line, groups + [""] * (usual_length - len(groups)))] if text_of(groups[0]) else []
        position += 1
    (line, names), below = head[position], head[position + 1 :]
    if usual_length == len(names) + 1:
        if any(text_of(cells[-1]) for _, cells in below if len(cells) == usual_length):
            names = ["", *names]  # R's write.table gives the row names no header
        elif not _heads_ids(corner := text_of(names[0])):
            raise InputError(
                f"Its rows have one cell more than the header on line {line:,}, and it is blank, so {corner[:60]!r} "
                "could head the first column or the second. Begin the header with 'id' for the column of names."
            )
    return _with_levels(line, names, above, below)


def _with_levels(line: int, names: list, above: list[Row], below: list[Row]) -> Header:
    """The rows from the header down to pandas' row for the name of the index are levels, as those ``above`` it are."""
    for level, (_, cells) in enumerate(below[:_MOST_LEVELS]):
        if _only_heads_ids(cells) and _names_the_other_side(text_of(cells[0]), text_of(names[0])):
            names, above, below = [cells[0], *names[1:]], above + below[:level], below[level + 1 :]
            break
    return Header(line, names_of(names), above + [row for row in below if not _only_heads_ids(row[1])], len(above))


def refuse_data_as_header(header: Header, request: Request) -> None:
    """Samples may be numbered, but "TP53, 12, 0, 7" or "s1, 0.31, 2.5, case" is a row of data."""
    corner, *rest = header.names[:50]
    if _heads_ids(corner) or corner in request.annotations:
        return
    numbers = list(filter(is_number, rest))
    numbered = numbers == [str(number + 1) for number in range(len(numbers))]
    if 2 * len(numbers) > len(rest) and (not numbered or corner.isupper() or any(map(str.isdigit, corner))):
        raise InputError(
            f"Line {header.line:,} holds numbers where the column names should be ({listed(header.names, 3)}). "
            "Add a header row. If that is the header, call its first column 'id'."
        )


def _heads_ids(name: str) -> bool:
    return bool(vocabulary.ANY_IDS.fullmatch(name) or vocabulary.ROW_NUMBERS.fullmatch(name))


def _only_heads_ids(cells: list) -> bool:
    """Below a header of several rows, pandas gives the name of the index a row of its own."""
    return _heads_ids(text_of(cells[0])) and not any(map(text_of, cells[1:]))


def _names_the_other_side(name: str, corner: str) -> bool:
    """Tell the index "gene" below the level "sample" from a subheading, such as "Targets", among the rows."""
    of_features = [bool(vocabulary.FEATURE_IDS.fullmatch(each)) for each in (name, corner)]
    return sum(of_features) == 1 and not name.casefold().endswith("s")


def _groups_columns(cells: list, below: list) -> bool:
    """Whether a row such as ",case,case,control" lies above the header."""
    if not vocabulary.ANY_IDS.fullmatch(text_of(below[0])):
        return False
    groups, names = texts_of(cells[1:]), texts_of(below[1:])
    return len(set(groups) - {""}) < len(names) == len(set(names) - {""}) and not any(map(is_number, names))


def _is_comment(cells: list, usual_length: int) -> bool:
    """Tell "# made by A, B and C" from the header "# gene,A,B" and from the sample "# 1,0.5,2"."""
    if not (first := text_of(cells[0])).startswith("#"):
        return False
    if len(cells) != usual_length:
        return not first[1:2].isdigit()
    rest = texts_of(cells[1:])
    return first.startswith(("# ", "##")) and not _heads_ids(first) and 2 * sum(map(is_number, rest)) <= len(rest)
