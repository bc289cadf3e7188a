"""From any format's table to a checked study."""

from collections.abc import Iterable
from dataclasses import replace
from typing import get_args

import numpy as np
import pandas as pd

from omicport.readers.checks import Scale, check_names, check_values, make_linear, refuse_dates
from omicport.readers.formats import read_table
from omicport.readers.opening import FilePath, opened, require_room
from omicport.readers.orientation import find_samples
from omicport.readers.roles import annotations_of, set_aside
from omicport.readers.study import Study
from omicport.readers.table import Axis, Direction, Request, Table, Words, names_of
from omicport_core.errors import InputError, counted, listed
from omicport_core.labelled import Flags, Floats
from omicport_core.names import match_names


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
    for name, value, kind in (
        ("samples_in", samples_in, Direction),
        ("convention", convention, Direction),
        ("scale", scale, Scale),
    ):
        if value not in get_args(kind) and (value is not None or name == "convention"):
            raise InputError(f"{name} must be one of {listed(get_args(kind))}, not {value!r}.")
    request = Request(
        samples_in, convention, select, id_column, _names(annotations), _names(exclude),
        _names(() if features is None else features), _names(some_features), _names(some_samples),
    )  # fmt: skip
    if features is not None and request.features.empty:
        raise InputError("features is empty. Name at least one, or leave it out to read all.")
    with opened(path) as source:
        table = read_table(source, request)
        return _study(str(path), table, request, scale, allow_missing, allow_negative)


def _names(names: Iterable[str]) -> pd.Index:
    return names_of([names] if isinstance(names, str) else names).unique()


def _study(
    path: str, table: Table, request: Request, scale: Scale | None, allow_missing: bool, allow_negative: bool
) -> Study:
    if not table.values.size:
        lack = "no rows below its header" if not len(table.values) else "no columns of numbers"
        raise InputError(f"It has {lack}. A table needs a header, and a row and a column of numbers. Save it again.")
    samples_in, reason = find_samples(table, request)
    transposed = samples_in == "columns"
    sample_line, feature_line = ("column", "row") if transposed else ("row", "column")
    id_title = table.rows.title
    table = _with_names(table.transposed() if transposed else table, transposed)

    other_rows, other_columns = set_aside(table, request, transposed)
    rows, columns, unused = ~other_rows, ~other_columns, table.columns.names[:0]
    samples, features = table.rows.names[rows], table.columns.names[columns]
    if len(request.features):
        wanted, features = _wanted(table.columns.names, request)
        columns, other_columns, unused = wanted, other_columns & ~wanted, table.columns.names[columns & ~wanted]
    if samples.empty or features.empty:
        raise InputError(
            f"It has no {'samples' if samples.empty else 'features'} that hold numbers{_first_word(table)}. "
            "Check that it is a table of measurements, with nothing but a number in each cell."
        )
    if request.features.empty or len(features) < len(request.features):
        refuse_dates(features.tolist() + unused.tolist())
    check_names(samples, "sample", sample_line, f"Give each its own name{'' if transposed else _OTHER_IDS}.")
    check_names(
        features, "feature", feature_line, f"Rename, merge or --exclude them{_OTHER_IDS if transposed else ''}."
    )

    def place(row: int, column: int) -> str:
        cell = [f"{sample_line} {samples[row]!r}", f"{feature_line} {table.columns.names[columns][column]!r}"]
        return ", ".join(cell[::-1] if transposed else cell)

    about_samples = annotations_of(table, other_columns, rows, request.annotations)
    about_features = annotations_of(table.transposed(), other_rows, columns, request.annotations[:0])
    values, words = _cells(table, rows, columns)
    make_linear(values, words, scale, place)
    check_values(values, scale, allow_missing, allow_negative, place)

    aside = [name for name in (*table.columns.names[other_columns], *table.rows.names[other_rows]) if name]
    facts = (
        f"{path}{table.part and f', {table.part}'}: {counted(len(samples), 'sample')} in {samples_in} ({reason}) "
        f"and {counted(len(features), 'feature')}",
        id_title and f"rows named by {id_title!r}",
        scale and f"{scale} values made linear",
        aside and f"set aside: {listed(aside)}",
    )
    samples, features = pd.Index(samples, dtype=str), pd.Index(features, dtype=str)
    return Study(
        pd.DataFrame(values, samples, features, copy=False),
        about_samples.set_axis(samples),
        about_features.set_axis(features),
        unused,
        "; ".join(fact for fact in facts if fact) + ".",
    )


_OTHER_IDS = ", or name a column of unique ids in --id-column"


def _with_names(table: Table, transposed: bool) -> Table:
    """Number the samples, and call the features as MATLAB does, if the file names none."""

    def named(axis: Axis, count: int, prefix: str) -> Axis:
        names = names_of(f"{prefix}{number + 1}" for number in range(count)) if axis.names.empty else axis.names
        return replace(axis, names=names)

    height, width = table.values.shape
    return replace(table, rows=named(table.rows, height, ""), columns=named(table.columns, width, "Var"))


def _wanted(names: pd.Index, request: Request) -> tuple[Flags, pd.Index]:
    """The columns that are requested features, and their requested spellings. Duplicates stay, to be reported."""
    codes, distinct = names.factorize()
    positions = match_names(request.features, distinct)
    spellings = np.full(len(distinct), None, dtype=object)
    spellings[positions[positions >= 0]] = request.features[positions >= 0]
    flags = pd.notna(spellings)[codes] & ~names.isin(request.exclude)
    if not flags.any():
        raise InputError(
            f"It has none of the {counted(len(request.features), 'feature')} that are needed "
            f"({listed(request.features, 3)}), but has {listed(names, 3)}. It may be from another panel, or name its "
            "features in another way: rename them, or refit on this panel."
        )
    return flags, pd.Index(spellings[codes[flags]])


def _cells(table: Table, rows: Flags, columns: Flags) -> tuple[Floats, Words]:
    """The chosen part of a table, in the same memory layout."""
    if rows.all() and columns.all():
        return table.values, table.words
    require_room(8 * rows.sum() * columns.sum())
    by_row = table.values.flags.c_contiguous
    values = table.values[np.ix_(rows, columns)] if by_row else table.values.T[np.ix_(columns, rows)].T
    words = table.words[rows[table.words.rows] & columns[table.words.columns]]
    return values, Words(rows.cumsum()[words.rows] - 1, columns.cumsum()[words.columns] - 1, words.texts)


def _first_word(table: Table) -> str:
    return f" (its cells hold text such as {table.words.texts[0][:60]!r})" if len(table.words.texts) else ""
