"""From a file to a checked study."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from omicport.readers import vocabulary
from omicport.readers.cells import known, names_of
from omicport.readers.formats.single_cell import StoredMatrix, matrix_file
from omicport.readers.layout import find_direction, with_names
from omicport.readers.opening import FilePath, opened, require_room
from omicport.readers.parts import read_table
from omicport.readers.request import Merge, Request, Scale, matching
from omicport.readers.roles import FEATURE_ENDS, choose_lines, flag, hint, text_lines
from omicport.readers.study import Study
from omicport.readers.table import Axis, Direction, Table, texts_at
from omicport.readers.values import check_axes, check_values, merged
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
    lists = (annotations, exclude, keep, columns, () if features is None else features, some_features, some_samples)
    names = [names_of([each] if isinstance(each, str) else each).unique() for each in lists]
    request = Request(
        samples_in, convention, id_column, merge_repeats, scale, floor, allow_missing, allow_negative, *names
    )
    if features is not None and request.features.empty:
        raise InputError("features is empty. Name at least one, or leave it out to read all.")
    with opened(matrix_file(path)) as source, np.errstate(invalid="ignore", over="ignore"):
        part, table = read_table(source, select)
        return _study(f"{path}, {part}" if part else str(path), table, request)


def _study(origin: str, raw: Table, request: Request) -> Study:
    whole, is_sample, is_feature, in_columns, reason = _interpreted(raw, request)
    is_unused = _unused(whole, is_feature, request)
    about_samples = _annotations(whole, is_sample, ~is_feature & ~is_unused, request.annotations)
    about_features = _annotations(whole.transposed(), is_feature, ~is_sample, names_of(()))

    table = _narrowed(whole, is_sample, is_feature, request)
    samples = pd.Index(_without_unit(table.rows.names, request.columns), dtype=str)
    genes = pd.Index(_as_asked(table.columns.names, request.features), dtype=str)
    check_axes(samples, genes, in_columns, request)
    check_values(table, in_columns, request)
    values, repeats = table.values, 0 if genes.is_unique else genes.duplicated().sum()
    if repeats:
        values = merged(values, genes, request.merge_repeats)
        about_features, genes = about_features[~genes.duplicated()], genes.unique()

    title = whole.columns.title if in_columns else whole.rows.title
    aside = [*whole.columns.names[~is_feature & ~is_unused], *whole.rows.names[~is_sample]]
    aside = [name for name in aside if name not in ("", title, *request.annotations)]
    facts = (
        f"{counted(len(samples), 'sample')} in {'columns' if in_columns else 'rows'} ({reason}) "
        f"and {counted(len(genes), 'feature')}",
        title and f"rows named by {title!r}",
        request.scale not in (None, "linear") and f"{request.scale} values made linear",
        repeats and f"{counted(repeats, 'repeated name')} merged",
        aside and f"set aside: {listed(aside)}",
    )
    description = f"{origin}: {'; '.join(str(fact) for fact in facts if fact)}."
    about_samples.index, about_features.index = samples, genes
    unused = whole.columns.names[is_unused]
    return Study(Matrix(values.T, genes, samples), about_samples, about_features, unused, description)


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


def _unused(table: Table, features: Flags, request: Request) -> Flags:
    """Flag the columns that are left out only because they were not asked for. The others are annotations."""
    names, unused = table.columns.names, ~features & (len(request.features) > 0)
    if unused.any() and not table.samples_in:
        unused &= ~text_lines(table)[2] & ~matching(request.annotations, names)
        unused &= ~flag(vocabulary.NO_FEATURE, names, FEATURE_ENDS)
        stems = tuple({name[:2] for name in names[features]})
        if len(stems) == 1 and unused.sum() < features.sum():  # such as "lot" beside "hsa-…"
            unused &= names.str.startswith(stems)
    return unused & ~np.isin(np.arange(len(names)), [*table.columns.described])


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
        wanted = np.flatnonzero(columns)
        wanted = wanted[(table.columns.names[wanted] != table.rows.title) | (table.rows.title in asked)]
        notes += [(table.columns.names[column], table.column(column)) for column in wanted]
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


def _narrowed(table: Table, rows: Flags, columns: Flags, request: Request) -> Table:
    """The chosen cells. A run of lines is taken as a view, so that a column of ids does not cost a second matrix."""

    def part(flags: Flags) -> Any:
        chosen = np.flatnonzero(flags)
        return slice(chosen[0], chosen[-1] + 1) if len(chosen) and np.ptp(chosen) < len(chosen) else chosen

    values = table.values
    if isinstance(values, StoredMatrix):
        values = values.read(columns)
    elif not columns.all():
        values = values[:, part(columns)]
    values = values if rows.all() else values[part(rows)]
    if not is_sparse(values) or request.floor or request.scale not in (None, "linear"):
        require_room(8 * values.shape[0] * values.shape[1] * (is_sparse(values) or values.dtype != np.float64))
        values = np.require(values.toarray() if is_sparse(values) else values, np.float64, ["W", "E"])
    texts = table.texts[np.flatnonzero(rows[table.texts["row"]] & columns[table.texts["column"]])]
    texts = texts_at(rows.cumsum()[texts["row"]] - 1, columns.cumsum()[texts["column"]] - 1, texts["text"])
    return Table(values, Axis(table.rows.names[rows]), Axis(table.columns.names[columns]), texts)
