"""From any format's table to a checked study."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from omicport.readers.checks import check_names, check_values, make_linear, refuse_dates
from omicport.readers.formats.detection import read_table
from omicport.readers.opening import FilePath, opened
from omicport.readers.orientation import find_samples
from omicport.readers.roles import Roles, annotations_of, assign_roles
from omicport.readers.study import Study
from omicport.readers.tables.cells import texts_of
from omicport.readers.tables.table import Axis, Direction, Request, Scale, Table, Words, names_of
from omicport_core.errors import InputError, counted, listed, term
from omicport_core.labelled import Flags, Floats

_BLOCK = 2**15  # values moved at a time


def read_matrix(
    path: FilePath,
    *,
    samples_in: Direction | None = None,
    select: str | None = None,
    id_column: str | None = None,
    scale: Scale | None = None,
    annotations: Iterable[str] = (),
    exclude: Iterable[str] = (),
    features: Iterable[str] | None = None,
    some_features: Iterable[str] = (),
    some_samples: Iterable[str] = (),
    convention: Direction = "rows",
    allow_missing: bool = True,
    allow_negative: bool = True,
) -> Study:
    """Read a table of measurements, in any format that it is commonly saved in.

    Parameters
    ----------
    path : str or path
        CSV or TSV (compressed or not), Excel, Parquet, .rds, .RData, .mat, h5ad, GCT, featureCounts' output or a GEO
        series matrix. The content tells which.
    samples_in : {"rows", "columns"}, optional
        Where the file has its samples. By default that is found from the format, or from the names given below.
    select : str, optional
        The sheet, variable or layer to read, where there are several.
    id_column : str, optional
        The column that names the rows, where it is not the one found.
    scale : {"log2", "log10", "ct"}, optional
        What the file holds, to have the values made linear. Ct becomes 2^−Ct, and "Undetermined" 0.
    annotations : list of str
        Columns about the samples, such as the label. They must be there, and are text even if they hold numbers.
    exclude : list of str
        Samples or features to leave out.
    features : list of str, optional
        Read only these, such as a model's; the rest may hold anything. Names may differ by letter case or by R's
        ``make.names``, and come back spelled as given here, in the file's order. At least one must be there.
    some_features, some_samples : list of str
        Names that are expected, which serve only to tell which way round the table is.
    convention : {"rows", "columns"}
        Where the samples are if nothing tells.
    allow_missing, allow_negative : bool
        Whether such values are returned, or are an error that names the first. Missing values are NaN.

    Returns
    -------
    Study
        With ``by_sample``, ``by_feature`` and ``annotations``.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "serum.csv")
    ...     _ = path.write_text("sample;miR-1;miR-2;class\\n007;1,5;20;case\\nNA;2,25;31;control\\n")
    ...     study = read_matrix(path)
    >>> study.by_sample
         miR-1  miR-2
    007   1.50   20.0
    NA    2.25   31.0
    >>> study.annotations["class"].tolist()
    ['case', 'control']
    """
    request = Request(
        samples_in=samples_in,
        convention=convention,
        select=select,
        id_column=id_column,
        annotations=_names(annotations),
        exclude=_names(exclude),
        features=_names(() if features is None else features),
        some_features=_names(some_features),
        some_samples=_names(some_samples),
        scale=scale,
        allow_missing=allow_missing,
        allow_negative=allow_negative,
    )
    if features is not None and request.features.empty:
        raise InputError("features is empty. Name at least one, or leave it out to read all.")
    with opened(path) as source:
        return _study(path, read_table(source, request), request)


def features_among(path: FilePath, features: Iterable[str]) -> pd.Index:
    """Those of ``features`` that a table has. Its values are not checked, and may be on any scale."""
    request = Request(features=_names(features))
    with opened(path) as source:
        stored = read_table(source, request)
        return _laid_out(stored, request, find_samples(stored, request)[0])[1].feature_names


def _laid_out(stored: Table, request: Request, samples_in: Direction) -> tuple[Table, Roles]:
    """The table with a row per sample, and what its rows and columns are."""
    if not stored.values.size:
        lack = "no rows below its header" if not len(stored.values) else "no columns of numbers"
        raise InputError(f"It has {lack}. A table needs a header, and a row and a column of numbers. Save it again.")
    table = _with_names(stored.transposed() if samples_in == "columns" else stored)
    return table, assign_roles(table, request, samples_in == "columns")


def _names(names: Iterable[str]) -> pd.Index:
    return names_of(dict.fromkeys(texts_of([names] if isinstance(names, str) else names)))


def _study(path: FilePath, stored: Table, request: Request) -> Study:
    samples_in, reason = find_samples(stored, request)
    transposed = samples_in == "columns"
    table, roles = _laid_out(stored, request, samples_in)
    samples, features = table.rows.names[roles.samples], roles.feature_names
    _check_names(samples, roles, request, transposed)

    def place(row: int, column: int) -> str:
        names = samples[row], table.columns.names[roles.features][column]
        return "row {!r}, column {!r}".format(*(names[::-1] if transposed else names))

    about_samples = annotations_of(table, roles.sample_notes, roles.samples, request.annotations)
    about_features = annotations_of(table.transposed(), ~roles.samples, roles.features, names_of(()))
    values, words = _cells(table, roles.samples, roles.features)
    make_linear(values, words, request.scale, place)
    check_values(values, request, place)

    # The annotations that a format itself declares are no news.
    expected = {name.casefold() for name in (stored.rows.title, *request.annotations)}
    notes = [name for name in stored.rows.notes if name.casefold() not in expected and not stored.samples_in]
    aside = [*filter(None, (*notes, *table.columns.names[roles.sample_notes], *table.rows.names[~roles.samples]))]
    facts = (
        f"{path}{table.part and f', {table.part}'}: {counted(len(samples), 'sample')} in {samples_in} ({reason}) "
        f"and {counted(len(features), 'feature')}",
        stored.rows.title and f"rows named by {stored.rows.title!r}",
        stored.rows.names.empty and "rows numbered, having no names",
        request.scale and f"{request.scale} values made linear",
        aside and f"set aside: {listed(aside)}",
    )
    samples, features = pd.Index(samples, dtype=str), pd.Index(features, dtype=str)
    return Study(
        pd.DataFrame(values, samples, features, copy=False),
        about_samples.set_axis(samples),
        about_features.set_axis(features),
        roles.unused,
        "; ".join(fact for fact in facts if fact) + ".",
    )


def _with_names(table: Table) -> Table:
    """Number the samples, and call the features as MATLAB does, if the file names none."""

    def named(axis: Axis, count: int, prefix: str) -> Axis:
        names = names_of(f"{prefix}{number + 1}" for number in range(count)) if axis.names.empty else axis.names
        return replace(axis, names=names)

    height, width = table.values.shape
    return replace(table, rows=named(table.rows, height, ""), columns=named(table.columns, width, "Var"))


def _check_names(samples: pd.Index, roles: Roles, request: Request, transposed: bool) -> None:
    features = roles.feature_names
    if request.features.empty or len(features) < len(request.features):  # else no wanted name can have become a date
        refuse_dates(features.tolist() + roles.unused.tolist())
    in_rows, in_columns = ("row", ", or name a column of unique ids in --id-column."), ("column", ".")
    for names, noun, advice, (line, ending) in (
        (samples, "sample", "Give each its own name", in_columns if transposed else in_rows),
        (features, "feature", f"Rename, merge or {term('--exclude')} them", in_rows if transposed else in_columns),
    ):
        check_names(names, noun, line, advice + ending)


def _cells(table: Table, rows: Flags, columns: Flags) -> tuple[Floats, Words]:
    """The chosen part of a table, in the same memory layout. The table's own values are overwritten."""
    if rows.all() and columns.all():
        return table.values, table.words
    by_row = table.values.flags.c_contiguous
    values = _compacted(table.values, rows, columns) if by_row else _compacted(table.values.T, columns, rows).T
    words = table.words[rows[table.words.rows] & columns[table.words.columns]]
    return values, Words(rows.cumsum()[words.rows] - 1, columns.cumsum()[words.columns] - 1, words.texts)


def _compacted(values: Floats, rows: Flags, columns: Flags) -> Floats:
    """Move the chosen cells to the front of their buffer, so that a label column does not cost a second matrix."""
    kept_rows, kept_columns = np.flatnonzero(rows), np.flatnonzero(columns)
    kept = values.ravel()[: len(kept_rows) * len(kept_columns)].reshape(len(kept_rows), len(kept_columns))
    step = max(_BLOCK // values.shape[1], 1)
    for start in range(0, len(kept), step):
        kept[start : start + step] = values[kept_rows[start : start + step]].take(kept_columns, axis=1)
    return kept if 2 * kept.size > values.size else kept.copy()
