"""Whether a table's samples are its rows or its columns."""

from collections.abc import Iterator

import pandas as pd

from omicport.readers import vocabulary
from omicport.readers.tables.table import Direction, Request, Table
from omicport_core.names import match_names


def find_samples(table: Table, request: Request) -> tuple[Direction, str]:
    """Where the samples are, by the strongest evidence there is, and that evidence in words."""
    return next((direction, reason) for direction, reason in _evidence(table, request) if direction)


def _evidence(table: Table, request: Request) -> Iterator[tuple[Direction | None, str]]:
    rows, columns = table.rows, table.columns
    yield request.samples_in, "as asked"
    yield table.samples_in, "by its format"
    features = request.features.append(request.some_features)
    yield _has_more(features, rows=columns.names, columns=rows.names), "by the features' names"
    if len(request.annotations):
        beside_rows, beside_columns = (
            other.names.append(pd.Index(list(axis.notes), dtype=object))
            for axis, other in ((rows, columns), (columns, rows))
        )
        yield _has_more(request.annotations, beside_rows, beside_columns), f"by {request.annotations[0]!r}"
    yield _has_more(request.some_samples, rows.names, columns.names), "by the samples' ids"
    # "sample" in the corner tells nothing: it heads the gene names in many published tables.
    if vocabulary.FEATURE_IDS.fullmatch(rows.title):
        yield "columns", f"by the name {rows.title!r}"
    if vocabulary.FEATURE_IDS.fullmatch(columns.title):
        yield "rows", f"by the name {columns.title!r}"
    yield request.convention, "by convention; --samples-in changes that"


def _has_more(wanted: pd.Index, rows: pd.Index, columns: pd.Index) -> Direction | None:
    """The direction whose names hold more of the wanted ones."""
    if wanted.empty:
        return None
    lead = wanted.isin(rows).sum() - wanted.isin(columns).sum()
    if 2 * abs(lead) <= len(wanted):  # respelling is slow, so it is tried only where it could matter
        lead = (match_names(wanted, rows.unique()) >= 0).sum() - (match_names(wanted, columns.unique()) >= 0).sum()
    return "rows" if lead > 0 else "columns" if lead < 0 else None
