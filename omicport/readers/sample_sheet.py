"""Sample sheets, whose rows are matched to a table's samples by id and never by position."""

from collections.abc import Sequence

import pandas as pd

from omicport.readers import vocabulary
from omicport.readers.cells import known
from omicport.readers.lookups import read_cells
from omicport.readers.opening import FilePath, naming
from omicport.readers.request import option
from omicport_core.errors import InputError, counted, listed
from omicport_core.labelled import Integers
from omicport_core.names import match_names


def read_sample_sheet(path: FilePath, samples: Sequence[str], *, select: str | None = None) -> pd.DataFrame:
    """Text about each of ``samples``, in their order. The ids may be in any column.

    They may differ by letter case or by R's ``make.names``. A missing cell is the empty string.
    """
    with naming(path):
        return rows_for(read_cells(path, select), pd.Index(samples, dtype=str))


def rows_for(sheet: pd.DataFrame, wanted: pd.Index) -> pd.DataFrame:
    """The row of a sample sheet for each wanted sample."""
    ids, positions = _id_column(sheet, wanted)
    lacking = wanted[positions < 0]
    if len(lacking):
        advice = "" if vocabulary.SAMPLE_IDS(ids.name) else " in a column called 'sample'"
        raise InputError(
            f"It lacks {len(lacking):,} of the {counted(len(wanted), 'sample')}: {listed(lacking)}. Its column "
            f"{ids.name!r} has {listed(ids, 3)}. Give each sample a row with its id{advice}, or {option('exclude')} it."
        )
    spelled = ids.unique()[positions]
    repeated = spelled.intersection(ids[ids.duplicated()])
    if len(repeated):
        raise InputError(f"It has more than one row for {listed(repeated)}. Keep one row for each sample.")
    return sheet.iloc[ids.get_indexer_for(spelled)].map(known).set_axis(wanted)


def _id_column(sheet: pd.DataFrame, wanted: pd.Index) -> tuple[pd.Index, Integers]:
    """The ids, and where each wanted sample is among the distinct ones.

    Numbered samples match any column of small numbers by chance, so a column's name counts before its matches.
    """
    columns = [pd.Index(cells, dtype=object, name=name) for name, cells in sheet.items()]
    if any(map(_claim, columns)):
        columns = [column for column in columns if not _counts_rows(column)]
    rows = [match_names(wanted, column.unique()) for column in columns]
    counts = [int((found >= 0).sum()) for found in rows]
    merits = [(2 * count > len(wanted), _claim(column)) for column, count in zip(columns, counts, strict=True)]
    best = max(range(len(columns)), key=lambda column: (merits[column], counts[column]))
    for rival, found, merit in zip(columns, rows, merits, strict=True):
        if merit[0] and merit == merits[best] and rival.is_unique and ((found >= 0) & (found != rows[best])).any():
            raise InputError(
                f"Its columns {columns[best].name!r} and {rival.name!r} both hold the samples' ids, in different rows. "
                "Call the right one, and no other, 'sample'."
            )
    return columns[best], rows[best]


def _claim(column: pd.Index) -> int:
    """How strongly a column's name says that it holds the ids: 2, 1 or 0."""
    if vocabulary.SAMPLE_IDS(column.name):
        return 2
    return int(bool(vocabulary.ANY_IDS(column.name)) and column.is_unique and not _counts_rows(column))


def _counts_rows(column: pd.Index) -> bool:
    """Whether a column is 0, 1, 2 … or 1, 2, 3 …, under a name that claims no more."""
    counts = ([str(number) for number in range(first, first + len(column))] for first in (0, 1))
    return bool(vocabulary.COUNTER(column.name)) and column.tolist() in counts
