"""From a file to a checked study."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, get_args

import numpy as np
import pandas as pd

from omicport.readers import vocabulary
from omicport.readers.cells import known, names_of
from omicport.readers.formats.single_cell import StoredMatrix, matrix_file
from omicport.readers.layout import find_direction, with_names
from omicport.readers.opening import FilePath, opened, require_room
from omicport.readers.parts import read_table
from omicport.readers.request import Merge, Request, Scale, matching, option
from omicport.readers.roles import choose_lines, hint, text_lines
from omicport.readers.study import Study
from omicport.readers.table import Axis, Direction, Table, texts_at
from omicport.readers.values import check_names, check_values, merged
from omicport_core.errors import InputError, counted, listed
from omicport_core.labelled import Flags, Matrix, is_sparse
from omicport_core.names import match_names


def read_matrix(
    path: FilePath,
    *,
    samples_in: Direction | None = None,
    select: str | None = None,
    id_column: str | None = None,
    columns: Iterable[str] = (),
    exclude: Iterable[str] = (),
    keep: Iterable[str] = (),
    features: Iterable[str] | None = None,
    annotations: Iterable[str] = (),
    merge_repeats: Merge | None = None,
    scale: Scale | None = None,
    floor: float | None = None,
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
        Text, Excel, Parquet, R, MATLAB, GEO, GCT, h5ad, or a 10x folder or HDF5 file. The content tells which.
    samples_in : {"rows", "columns"}, optional
        Where the file has its samples. By default the format, the names given below or the values tell.
    select, id_column : str, optional
        The sheet, variable or layer to read, and the column that names its rows.
    columns, exclude, keep : list of str, optional
        The only columns to read, lines to leave out, and lines that are measurements whatever they seem. A ``*``
        stands for any text, and ``columns`` may also give a part of the names, such as "AVG_Signal".
    features : list of str, optional
        Read only these names or patterns; the rest may hold anything. Names may differ by letter case or by R's
        ``make.names``, and come back spelled as given here, in the file's order. At least one must be there.
    annotations : list of str, optional
        Columns about the samples, such as the label. They must be there, and are text even if they hold numbers.
    merge_repeats : {"mean", "sum"}, optional
        Merge the features that share a name, and leave out those that have none.
    scale : {"linear", "log2", "log10", "ct"}, optional
        What the file holds, to have the values made linear. Ct becomes 2^−Ct, and "Undetermined" 0.
    floor : float, optional
        Raise lower linear values, such as negative intensities, to this one.
    some_features, some_samples : list of str, optional
        Names that are expected, which serve only to tell which way round the table is.
    convention : {"rows", "columns"}, default "rows"
        Where the samples are if nothing tells.
    allow_missing, allow_negative : bool, default True
        Whether such values are returned, or are an error that names the first. Missing values are NaN.

    Returns
    -------
    Study
        With ``by_sample``, ``by_feature``, ``matrix`` and ``annotations``.

    Raises
    ------
    InputError
        If the file cannot be read, or leaves a question open. The message names the argument that answers it.

    See Also
    --------
    omicport.readers.read_sample_sheet : Annotations from a file of their own.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = pathlib.Path(folder, "serum.csv").write_text("sample;miR-1;miR-2;class\\n007;1,5;20;case\\n")
    ...     read_matrix(f"{folder}/serum.csv").by_sample
         miR-1  miR-2
    007    1.5   20.0
    """
    for name, value, choices in (
        *(("samples_in", samples_in, Direction), ("convention", convention, Direction)),
        *(("scale", scale, Scale), ("merge_repeats", merge_repeats, Merge)),
    ):
        if value not in (None, *get_args(choices)):
            raise InputError(f"{name} must be one of {listed(get_args(choices))}, not {value!r}.")
    lists = (annotations, exclude, keep, columns, () if features is None else features, some_features, some_samples)
    names = [names_of([each] if isinstance(each, str) else each).unique() for each in lists]
    request = Request(samples_in, convention, id_column, *names)
    if features is not None and request.features.empty:
        raise InputError("features is empty. Name at least one, or leave it out to read all.")
    with opened(matrix_file(path)) as source, np.errstate(invalid="ignore", over="ignore"):
        part, table = read_table(source, select)
        whole, is_sample, is_feature, in_columns, reason = _interpreted(table, request)
        if merge_repeats:
            is_feature &= np.array([known(name) != "" for name in whole.columns.names])
        unused = ~is_feature & (features is not None)
        unused[unused] = _could_be_features(whole, unused, is_feature, request)
        about_samples = _annotations(whole, is_sample, ~is_feature & ~unused, request.annotations)
        about_features = _annotations(whole.transposed(), is_feature, ~is_sample, names_of(()))
        table = _narrowed(whole, is_sample, is_feature, dense=scale not in (None, "linear") or bool(floor))
        samples, genes = (
            _without_unit(table.rows.names, request.columns),
            _as_asked(table.columns.names, request.features),
        )
        line, other = ("column", "row") if in_columns else ("row", "column")
        rename = "Give each its own name" + (
            "" if in_columns else f", or give {option('id_column')} a column of unique ids"
        )
        check_names(samples, "sample", line, f"{rename}.")
        merge = f"Give each its own name, or add {option('merge_repeats', 'mean')} or {option('merge_repeats', 'sum')}."
        check_names(genes.unique() if merge_repeats else genes, "feature", other, merge)
        check_values(table, in_columns, scale, floor, allow_missing, allow_negative)
    values, first = table.values, ~genes.duplicated()
    if not first.all():
        values = merged(values, genes, merge_repeats or "mean")
    title = whole.columns.title if in_columns else whole.rows.title
    aside = [*whole.columns.names[~is_feature & ~unused], *whole.rows.names[~is_sample]]
    aside = [name for name in aside if name not in ("", title, *request.annotations)]
    facts = (
        f"{path}{part and f', {part}'}: {counted(len(samples), 'sample')} in {line}s ({reason}) "
        f"and {counted(first.sum(), 'feature')}",
        title and f"rows named by {title!r}",
        scale not in (None, "linear") and f"{scale} values made linear",
        not first.all() and f"{counted(np.sum(~first), 'repeated name')} merged",
        aside and f"set aside: {listed(aside)}",
    )
    samples, genes = pd.Index(samples, dtype=str), pd.Index(genes[first], dtype=str)
    about_samples, about_features = about_samples.set_axis(samples), about_features[first].set_axis(genes)
    description = "; ".join(fact for fact in facts if fact) + "."
    return Study(
        Matrix(values.T, genes, samples), about_samples, about_features, whole.columns.names[unused], description
    )


def _interpreted(table: Table, request: Request) -> tuple[Table, Flags, Flags, bool, str]:
    """The table with a row per sample, its samples and its features, whether it was transposed, and why."""
    table = with_names(table, request)
    declared, wordy, described = text_lines(table)
    direction, reason = find_direction(table, request, ~declared & ~wordy, ~described)
    # A sample that is a row of words has failed, and is reported. Under samples in columns such a row is a label.
    rows, columns = (~described, ~declared & ~wordy) if direction == "columns" else (~declared, ~described)
    table = table.transposed() if direction == "columns" else table
    height, width = table.values.shape
    samples = table.rows.names if len(table.rows.names) else names_of(range(1, height + 1))
    genes = table.columns.names if len(table.columns.names) else "Var" + names_of(range(1, width + 1))
    table = replace(table, rows=replace(table.rows, names=samples), columns=replace(table.columns, names=genes))
    return table, *choose_lines(table, request, rows, columns, direction == "columns"), direction == "columns", reason


def _could_be_features(table: Table, lines: Flags, features: Flags, request: Request) -> Flags:
    """Of the columns that were not asked for, those that are no annotations."""
    names = table.columns.names[lines]
    notes = matching(request.annotations, names) | np.isin(np.flatnonzero(lines), [*table.columns.described])
    if table.kind != "matrix":
        notes |= np.isnan(table.values[:20, lines]).all(axis=0) & np.isin(np.flatnonzero(lines), table.texts["column"])
        notes |= np.array([bool(vocabulary.NO_FEATURE(name)) for name in names], dtype=bool)
        stems = set(table.columns.names[features].str[:2])
        notes |= (
            (len(stems) == 1) & ~names.str[:2].isin(stems) & (len(names) < features.sum())
        )  # such as "lot" by "hsa-…"
    return ~notes


def _without_unit(samples: pd.Index, columns: pd.Index) -> pd.Index:
    """Once "AVG_Signal" is picked, "P01.AVG_Signal" is called P01, as a sample sheet has it."""
    if len(columns) != 1 or not vocabulary.UNIT.search(columns[0]):
        return samples
    short = samples.str.replace(columns[0].strip("*"), "", regex=False).str.strip("_.-:( ")
    return short if short.is_unique and "" not in short else samples


def _as_asked(names: pd.Index, wanted: pd.Index) -> pd.Index:
    if wanted.empty:
        return names
    codes, distinct = names.factorize()
    found, spellings = match_names(wanted, distinct), distinct.to_numpy(copy=True)
    spellings[found[found >= 0]] = wanted[found >= 0]
    return pd.Index(spellings[codes], dtype=object)


def _annotations(table: Table, rows: Flags, columns: Flags, asked: pd.Index) -> pd.DataFrame:
    """Text about the chosen rows: their notes, and the flagged columns. Those ``asked`` for must be there."""
    notes = list(table.rows.notes.items())
    if table.kind != "matrix" or (isinstance(table.values, np.ndarray) and not table.samples_in):
        notes += [(table.columns.names[column], table.column(column)) for column in np.flatnonzero(columns)]
    notes = [(name, cells) for name, cells in notes if name and (name != table.rows.title or name in asked)]
    names = [name for name, _ in notes]
    for name, position in zip(asked, match_names(asked, names_of(names)), strict=True):
        if names.count(name) > 1:
            raise InputError(f"It has more than one row or column called {name!r}. Rename all but one.")
        if position < 0:
            others = f"Its annotations are {listed(names, 20)}." if names else "It has no annotations."
            nearest = hint(name, [*names, *table.columns.names])
            raise InputError(f"It has no row or column {name!r} that describes the samples. {others}{nearest}")
        names[position] = name
    texts = np.empty((rows.sum(), len(notes)), dtype=object)
    for position, (_, cells) in enumerate(notes):
        codes, distinct = pd.Series(cells)[rows].factorize(use_na_sentinel=False)
        texts[:, position] = np.array(list(map(known, distinct)), dtype=object)[codes]
    return pd.DataFrame(texts, columns=pd.Index(names, dtype=str), dtype=str)


def _narrowed(table: Table, rows: Flags, columns: Flags, dense: bool) -> Table:
    """The chosen cells. A run of lines is taken as a view, so that a column of ids does not cost a second matrix."""

    def part(flags: Flags) -> Any:
        chosen = np.flatnonzero(flags)
        return slice(chosen[0], chosen[-1] + 1) if len(chosen) and np.ptp(chosen) < len(chosen) else chosen

    values = table.values
    values = (
        values.read(columns)
        if isinstance(values, StoredMatrix)
        else values
        if columns.all()
        else values[:, part(columns)]
    )
    values = values if rows.all() else values[part(rows)]
    if dense or not is_sparse(values):
        require_room(8 * values.shape[0] * values.shape[1] * (is_sparse(values) or values.dtype != np.float64))
        values = np.require(values.toarray() if is_sparse(values) else values, np.float64, ["W", "E"])
    texts = table.texts[rows[table.texts["row"]] & columns[table.texts["column"]]]
    texts = texts_at(rows.cumsum()[texts["row"]] - 1, columns.cumsum()[texts["column"]] - 1, texts["text"])
    return Table(values, Axis(table.rows.names[rows]), Axis(table.columns.names[columns]), texts)
