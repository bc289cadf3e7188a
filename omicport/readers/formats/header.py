"""Finding the column names among titles, comments and blank rows, in a text file or a worksheet."""

from collections.abc import Iterable
from statistics import mode

from omicport.readers.cells import marks_of, names_of, text_of, texts_of
from omicport.readers.table import Axis
from omicport.readers.vocabulary import ANY_IDS, FEATURE_IDS, ROW_NUMBERS
from omicport_core.errors import InputError

_FEATURE_COUNTS = ["Geneid", "Chr", "Start", "End", "Strand", "Length"]
_MOST_LEVELS = 30


def is_filler(cells: list) -> bool:
    """Whether a row is blank, or a comment."""
    first = text_of(cells[0]) if cells else ""
    return (not first or first.startswith("#")) and not any(map(text_of, cells[1:]))


def find_header(head: Iterable[list]) -> tuple[Axis, int]:
    """The columns of a table, and how many of its first rows, which hold no filler, lie above the data."""
    rows = list(map(texts_of, head))
    if not rows:
        raise InputError("It is empty, but for blank lines or comments. Save or download it again.")
    width = mode(map(len, reversed(rows)))
    top = _top_row(rows, width)
    names, notes, end = rows[top], [], top + 1
    below = rows[end:]
    if below and _groups_columns(names, below[0]):
        names, notes, end = below[0], [names], end + 1
    if width == len(names) + 1:
        if any(cells[-1] for cells in below if len(cells) == width):
            names = ["", *names]  # R's write.table gives the row names no heading
        elif not heads_ids(names[0]):
            raise InputError(
                f"Its rows have one cell more than the header, and it is blank, so {names[0][:60]!r} could head the "
                "first column or the second. Begin the header with 'id' for the column of names."
            )
    for level in range(end, min(end + _MOST_LEVELS, len(rows))):
        headings = _late_headings(rows[level], names)
        if headings:
            names, notes, end = headings + names[len(headings) :], notes + rows[end:level], level + 1
            break
    described = range(len(_FEATURE_COUNTS)) if names[: len(_FEATURE_COUNTS)] == _FEATURE_COUNTS else ()
    levels = {cells[0]: (cells + [""] * len(names))[: len(names)] for cells in notes if cells[0]}
    return Axis(names_of(names), levels, described), end


def heads_ids(name: str) -> bool:
    return bool(ANY_IDS(name) or ROW_NUMBERS(name))


def _top_row(rows: list[list[str]], width: int) -> int:
    """The first row that fills more than half of the width. One behind a "#" counts only if no other header follows."""
    filled = [len(cells) - cells.count("") + (cells[0] == "") for cells in rows]  # the corner may be blank
    full = [row for row, count in enumerate(filled) if 2 * count > min(max(filled), width)]
    plain = next((row for row in full if not rows[row][0].startswith("#")), full[0])
    commented = [row for row in full if row < plain and len(rows[row]) == width]
    has_numbers = [any(map(marks_of, cells[1:50])) for cells in rows[plain : plain + 2]]
    if commented and has_numbers != [False, True] and not any(map(ANY_IDS, rows[plain][:50])) and rows[plain][0]:
        return max(commented, key=lambda row: (heads_ids(rows[row][0]), row))
    heads_one_column = plain and width == 2 and len(rows[plain - 1]) == 1 and has_numbers[0]  # as R writes it
    return plain - 1 if heads_one_column and not ANY_IDS(rows[plain][0]) else plain


def _groups_columns(cells: list[str], below: list[str]) -> bool:
    """Whether a row such as ",case,case,control" lies above the header."""
    groups, names = set(cells[1:]) - {""}, set(below[1:]) - {""}
    return bool(ANY_IDS(below[0])) and len(groups) < len(names) == len(below) - 1 and not any(map(marks_of, names))


def _late_headings(cells: list[str], names: list[str]) -> list[str]:
    """pandas and nSolver head the columns of ids in a row of their own, below the rows that describe the samples."""
    headings = cells[: cells.index("")] if "" in cells else []
    if not any(map(ANY_IDS, headings)) or any(cells[len(headings) :]) or any(names[1 : len(headings)]):
        return []
    names_other_side = bool(FEATURE_IDS(cells[0])) != bool(FEATURE_IDS(names[0])) and not cells[0].endswith("s")
    return headings if len(headings) > 1 or names_other_side else []  # else it is a subheading, such as "Targets"
