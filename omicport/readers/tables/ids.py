"""Which columns of a table are kept as text: the one that names the rows, and notes on them."""

import re
from collections.abc import Callable, Mapping
from itertools import chain

import pandas as pd

from omicport.readers import vocabulary
from omicport.readers.tables.cells import MISSING, is_number, stands_for_number
from omicport.readers.tables.table import Axis, Notes, Request, names_of
from omicport_core.errors import InputError, listed, term
from omicport_core.names import match_names

Sample = Callable[[int], list[str]]  # the first cells of a column

_ZERO_PADDED = re.compile(r"0\d+")


def text_columns(names: pd.Index, sample: Sample, request: Request, leading: int = 0) -> tuple[int | None, list[int]]:
    """The position of the id column, if there is one, and the positions of all columns to keep as text.

    A format may declare its ``leading`` columns to be the ids and annotations.
    """
    _refuse_wells(names.tolist())
    asked = {int(column) for column in match_names(request.annotations, names) if column >= 0}
    ids = 0 if leading and request.id_column is None else _id_column(names.tolist(), sample, request, asked)
    asked.update(range(len(names))[:leading])
    if len(names) and _numbers_rows(names[0], sample(0)):
        asked.add(0)
    return ids, sorted(asked if ids is None else {ids, *asked})


def _id_column(names: list[str], sample: Sample, request: Request, asked: set[int]) -> int | None:
    if request.id_column is not None:
        if (column := match_names(pd.Index([request.id_column]), pd.Index(names))[0]) < 0:
            raise InputError(f"It has no single column {request.id_column!r}. Give --id-column one of {listed(names)}.")
        return int(column)
    # Ids lie at one end of a table, among any other annotations.
    ends = dict.fromkeys([*range(len(names))[:30], *range(len(names))[-30:]])
    columns = [
        column for column in ends if names[column] not in request.exclude and (names[column] or any(sample(column)))
    ]
    if not columns:
        return None
    named = [column for column in columns if vocabulary.ANY_IDS.fullmatch(names[column])]
    # A patient, unlike a sample, may have several rows, and may then be asked for as the group.
    named = [column for column in named if column not in asked or _all_differ(sample(column))]
    first, cells = columns[0], sample(columns[0])
    if numbered := _numbers_rows(names[first], cells):
        columns = [*columns[1:], first]
    elif not names[first] or vocabulary.FEATURE_IDS.fullmatch(names[first]):
        return first
    elif first not in asked and _holds_ids(names[first], cells, request):
        named.insert(0, first)
    samples = [column for column in named if vocabulary.SAMPLE_IDS.fullmatch(names[column])]
    others = (
        column
        for column in columns
        if column not in asked
        and ((column == first and numbered) or (_are_names(sample(column)) and not _is_note(names[column])))
    )
    shared = [
        column for column in named if vocabulary.OWNER_IDS.fullmatch(names[column]) and not _all_differ(sample(column))
    ]
    return next(chain(samples, (column for column in chain(named, others) if column not in shared), shared), None)


def _holds_ids(name: str, cells: list[str], request: Request) -> bool:
    """Whether the first column names the rows. Whole numbers do, if they rise or have no feature's name."""
    if _are_names(cells) or any(map(_ZERO_PADDED.fullmatch, cells)):
        return True
    if all(map(is_number, cells)) and match_names(pd.Index([name]), request.features)[0] >= 0:
        return False
    if not (_all_differ(cells) and all(map(str.isdecimal, cells))) or _is_note(name):
        return False
    rising = len(cells) > 5 and cells == sorted(cells, key=float)
    like_gene = name.isupper() and (request.samples_in or request.convention) == "rows"
    return rising or not (like_gene or any(map(str.isdigit, name)))


def _is_note(name: str) -> bool:
    is_note = vocabulary.COVARIATE.fullmatch(name) or vocabulary.NEVER_MEASURED.fullmatch(name)
    return bool(is_note) and not vocabulary.ROW_NUMBERS.fullmatch(name)  # "X" may be the row names of an earlier save


def _are_names(cells: list[str]) -> bool:
    """Codes like 007, or mostly distinct words: a few repeats are an error to report, but many make a class."""
    if _all_differ(cells) and any(map(_ZERO_PADDED.fullmatch, cells)):
        return True
    words = {cell for cell in cells if cell.casefold() not in MISSING and not stands_for_number(cell)}
    return 2 * len(words) > len(cells)


def _all_differ(cells: list[str]) -> bool:
    return len(set(cells)) == len(cells)


def _numbers_rows(name: str, cells: list[str]) -> bool:
    """Whether a column is the row numbers that R and pandas write, which name the rows only if nothing else does."""
    numbers = all(map(str.isdigit, cells)) and _all_differ(cells) and not any(map(_ZERO_PADDED.fullmatch, cells))
    return numbers and bool(vocabulary.ROW_NUMBERS.fullmatch(name))


def _refuse_wells(names: list[str]) -> None:
    if len(names) > 100:
        return
    well, target, cycle, sample = (
        vocabulary.first_match([pattern], names)
        for pattern in (vocabulary.QPCR_WELL, vocabulary.QPCR_TARGET, vocabulary.QPCR_CYCLE, vocabulary.SAMPLE_IDS)
    )
    if target and cycle and sample:
        raise InputError(
            "It is a qPCR export with a row per well. Make a row per sample, and read that with "
            f"{term('--scale')} ct. In pandas: "
            f"wells.assign(ct=pd.to_numeric(wells[{cycle!r}], errors='coerce')).groupby([{sample!r}, {target!r}])"
            ".ct.mean().map(str).replace('nan', 'Undetermined').unstack().to_csv('ct.csv')"
        )
    if well and cycle and cycle != "CP":  # ceruloplasmin
        raise InputError(
            f"It is a qPCR export with a row per well ({well!r}, {cycle!r}), and does not say what each well held. "
            "Add the plate's layout as the columns 'Sample' and 'Target', or export it with them."
        )


def rows_of(names: pd.Index, notes: Mapping[int, Notes], ids: int | None) -> Axis:
    """The rows that the text columns describe. The ids stay among the notes, since they may also be asked for."""
    by_name = {names[column]: cells for column, cells in notes.items()}
    return Axis(notes=by_name) if ids is None else Axis(names_of(notes[ids]), names[ids], by_name)
