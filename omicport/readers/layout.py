"""What names a table's rows and columns, and which of the two are its samples."""

from dataclasses import replace

import numpy as np
import pandas as pd

from omicport.readers import vocabulary
from omicport.readers.cells import ZERO_PADDED, is_word, marks_of, names_of
from omicport.readers.formats.header import heads_ids
from omicport.readers.request import Request, matching, option
from omicport.readers.resemblance import FEWEST_VALUES, resemblance, spread
from omicport.readers.table import Axis, Direction, Table
from omicport.readers.vocabulary import ANY_IDS, FEATURE_IDS, NO_FEATURE, NO_SAMPLE, SAMPLE_IDS, UNIT, named
from omicport_core.errors import InputError, listed
from omicport_core.labelled import Flags

_ENDS, _INSPECTED = 30, 100  # ids lie among the first or last columns, and their first cells show what they are


def with_names(table: Table, request: Request) -> Table:
    """The table with the ids of its rows and columns, where it has any."""
    if 0 in table.values.shape:
        raise InputError("It has no rows below its header. A table needs a header and rows of numbers.")
    height, width = table.values.shape
    widths = (0, width) if table.kind == "matrix" else (width,)
    if len(table.rows.names) not in (0, height) or len(table.columns.names) not in widths:
        raise InputError("Its names do not fit its values. Save or download it again.")
    if table.kind == "sheet":
        _refuse_other_tables(table.columns.names, request)
    rows, columns = table.rows, table.columns
    if table.kind == "matrix":
        rows, columns = _named_by_note(rows, request), _named_by_note(columns, request)
    if rows.title and rows.title == columns.title:
        raise InputError(f"The matrix is square, so {rows.title!r} could name its rows or its columns. Save a table.")
    table = replace(table, rows=rows, columns=columns)
    if request.id_column in (rows.title, columns.title) or (request.id_column is None and table.kind == "matrix"):
        return table
    header = columns.names if table.kind != "matrix" else names_of(())
    if request.id_column is not None and matching([request.id_column], header).sum() != 1:
        known = listed([*header, *rows.notes, *columns.notes], 10)
        raise InputError(f"It has no single column {request.id_column!r}. Give {option('id_column')} one of {known}.")
    ids = int(matching([request.id_column], header).argmax()) if request.id_column else _id_column(table, request)
    counters = [0] if _counts_rows(header[0], table.column(0, _INSPECTED)) else []
    if ids is not None:
        rows = replace(rows, names=pd.Index(table.column(ids), dtype=object), title=header[ids])
    described = {*columns.described, *counters, *([] if ids is None else [ids])}
    return replace(table, rows=rows, columns=replace(columns, described=described))


def _named_by_note(axis: Axis, request: Request) -> Axis:
    """A matrix without names takes them from a vector beside it."""
    titles = [name for name in axis.notes if name == request.id_column]
    if not titles and axis.names.empty:
        notes = {name: cells[:_INSPECTED] for name, cells in axis.notes.items() if name not in request.annotations}
        wordy = [name for name, cells in notes.items() if _are_names(cells)]
        titles = list(filter(ANY_IDS, wordy)) or wordy or list(filter(ANY_IDS, notes))
    if len(titles) > 1:
        raise InputError(f"Its names could be any of {listed(titles)}. Pick one: {option('id_column', titles[0])}.")
    return replace(axis, names=names_of(axis.notes[titles[0]]), title=titles[0]) if titles else axis


def _id_column(table: Table, request: Request) -> int | None:
    """The column with the best claim to name the rows. Numbers have one only under a heading that says so."""
    header, declared = table.columns.names, table.samples_in is not None
    if len(table.rows.names) and not table.rows.names.str.isdigit().all():
        return None
    ends = sorted({*range(len(header))[:_ENDS], *range(len(header))[-_ENDS:]})
    cells = {column: table.column(column, _INSPECTED) for column in ends if header[column] not in request.exclude}
    cells = {column: texts for column, texts in cells.items() if any(texts)}
    first, asked, claims = min(cells, default=0), matching(request.annotations, header), {}
    for column, texts in cells.items():
        name, distinct = header[column], len(set(texts)) == len(texts)
        is_counter = _counts_rows("" if declared and name == "id" else name, texts)
        has_heading = ANY_IDS(name) and not np.nansum(table.values[:_INSPECTED, column] % 1)
        has_names = _are_names(texts) and not asked[column] and (heads_ids(name) or not NO_FEATURE(name))
        claims[column] = [  # the strongest first
            column == first and not is_counter and (declared or not name or FEATURE_IDS(name)),
            has_heading and SAMPLE_IDS(name),
            column == first and has_names and (distinct or not has_heading),
            has_heading and distinct and not is_counter,
            has_names and (distinct or not has_heading) and not len(table.rows.names),
            has_heading and not is_counter and not asked[column],
            column == first and is_counter,
        ]
    ranked = [(list(map(bool, claim)).index(True), column) for column, claim in claims.items() if any(claim)]
    if not ranked and cells and table.rows.names.empty:
        _refuse_possible_ids(header[first], cells[first], header, request)
    return min(ranked)[1] if ranked else None


def _are_names(cells: list[str]) -> bool:
    """Codes like 007, or mostly distinct words: a few repeats are an error to report, but many make a class."""
    names = set(cells) if any(map(ZERO_PADDED.fullmatch, cells)) else set(filter(is_word, cells))
    return 2 * len(names) > len(cells)


def _counts_rows(name: str, cells: list[str]) -> bool:
    plain = all(cell.isdigit() and not ZERO_PADDED.fullmatch(cell) for cell in cells)
    return plain and bool(vocabulary.COUNTER(name)) and len(set(cells)) == len(cells)


def _refuse_possible_ids(name: str, cells: list[str], header: pd.Index, request: Request) -> None:
    """Ask about a first column of distinct whole numbers, unless it is named as the other columns are."""
    known = [*request.annotations, *request.keep, *request.features, *request.some_features, *request.some_samples]
    are_whole = all(cell.removesuffix(".0").isdigit() for cell in cells)
    if not are_whole or 2 * len(set(cells)) <= len(cells) or NO_FEATURE(name):
        return
    stem = name.rstrip("0123456789")[:3]
    if 2 * header.str.startswith(stem).sum() <= len(header) and not matching(known, header)[header == name].any():
        raise InputError(
            f"Its first column, {name!r}, holds whole numbers, and no other names the rows. If they are ids, add "
            f"{option('id_column', name)}. If they are measurements, add {option('keep', [name])}."
        )


def _refuse_other_tables(header: pd.Index, request: Request) -> None:
    """Samples may be numbered, but "TP53, 12, 0, 7" is a row of data. And a list of wells is no matrix."""
    corner, *rest = header[:50]
    numbers = list(filter(marks_of, rest))
    numbered = numbers == [str(number + 1) for number in range(len(numbers))] and corner.istitle()
    is_heading = heads_ids(corner) or NO_FEATURE(corner) or corner in (request.id_column, *request.annotations)
    if 2 * len(numbers) > len(rest) and not (numbered or is_heading or any(map(ANY_IDS, rest))):
        raise InputError(
            f"It has numbers where the column names should be ({listed(header, 3)}). Add a header row. "
            f"If that is the header, add {option('id_column', corner)}."
        )
    patterns = ("well( (position|id))?", "(target|detector|assay|gene)( name)?", "(mean )?(c[tq\u0442]|crt)( mean)?")
    well, target, cycle, sample = (next(filter(test, header[:100]), "") for test in (*map(named, patterns), SAMPLE_IDS))
    if target and cycle and sample:
        raise InputError(
            "It is a qPCR export with a row per well. Make a row per sample, and read that as Ct values. In pandas: "
            f"wells.assign(ct=pd.to_numeric(wells[{cycle!r}], errors='coerce')).groupby([{sample!r}, {target!r}])"
            ".ct.mean().map(str).replace('nan', 'Undetermined').unstack().to_csv('ct.csv')"
        )
    if (well and cycle) or {"Include", "Pos", "Cp"} <= set(header[:100]):
        raise InputError("It is a qPCR export that does not say what each well held. Add 'Sample' and 'Target'.")


def find_direction(table: Table, request: Request, rows: Flags, columns: Flags) -> tuple[Direction, str]:
    """Where the samples are, and the evidence in words. The flagged rows and columns hold numbers."""
    stated = request.samples_in or table.samples_in
    if stated:
        return stated, "as asked" if request.samples_in else "by its format"
    return _by_expected_names(table, request) or _by_values(table, request, rows, columns)


def _by_expected_names(table: Table, request: Request) -> tuple[Direction, str] | None:
    across, down = table.columns.names, table.rows.names
    features = request.features.append(request.some_features)
    labels = across.append(names_of(table.rows.notes)), down.append(names_of(table.columns.notes))
    evidence = (  # names, where they lie if the samples are rows, and where if they are columns
        (features[features != "*"], across, down, "by the features' names"),
        (request.annotations, *labels, f"by {listed(request.annotations, 1)}"),
        ([cell for cell in request.some_samples if "*" not in cell], down, across, "by the samples' ids"),
    )
    for names, if_rows, if_columns, reason in evidence:
        lead = matching(names, if_rows).sum() - matching(names, if_columns).sum()
        if lead:
            return "rows" if lead > 0 else "columns", reason
    return None


def _by_values(table: Table, request: Request, rows: Flags, columns: Flags) -> tuple[Direction, str]:
    """The side whose lines resemble each other. Headings and the convention stand unless the values contradict them."""
    across, down = table.columns.names, table.rows.names
    inspected = spread(np.flatnonzero(columns), _INSPECTED)
    if len(across):  # columns in different units would make the rows resemble each other
        inspected = inspected[[not (NO_SAMPLE(name) or UNIT.search(name)) for name in across[inspected]]]
    block = table.values[np.ix_(spread(np.flatnonzero(rows), _INSPECTED), inspected)]
    alike: dict[Direction, float] = {"rows": resemblance(block), "columns": resemblance(block.T)}
    best = max(alike, key=alike.__getitem__)
    margin = abs(alike["rows"] - alike["columns"])
    is_clear, is_likely = alike[best] >= 0.5 and margin >= 0.25, alike[best] >= 0.2 and margin >= 0.1
    presumed, heading = _by_headings(table) or (request.convention, "")
    if is_clear and not heading:
        return best, "by their resemblance"
    if best != presumed and min(block.shape) >= FEWEST_VALUES and (is_clear if heading else is_likely):
        raise InputError(
            f"It is unclear whether its samples are the rows ({listed(down, 2)}) or the columns ({listed(across, 2)}). "
            f"Add {option('samples_in', 'rows')} or {option('samples_in', 'columns')}."
        )
    return presumed, heading or f"by convention; {option('samples_in')} changes that"


def _by_headings(table: Table) -> tuple[Direction, str] | None:
    """A heading of "sample" tells nothing: it stands above the gene names in many published tables."""
    sides: dict[Direction, Axis] = {"columns": table.rows, "rows": table.columns}
    for direction, axis in sides.items():
        if FEATURE_IDS(axis.title):
            return direction, f"by the name {axis.title!r}"
    headings = table.columns.names[:_INSPECTED]
    if 2 * len(list(filter(UNIT.search, headings))) > len(headings):
        return "columns", "by the units in their names"
    genes = [
        direction
        for direction, axis in sides.items()
        if any(map(vocabulary.GENE_LIKE, axis.names[:_INSPECTED])) or axis.names.isin(["ACTB", "Actb"]).any()
    ]
    return (genes[0], "by the genes' names") if len(genes) == 1 else None
