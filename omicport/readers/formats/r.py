"""R's .rds and .RData files. They are parsed as data: no R code runs."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from omicport.readers.opening import FilePath, Source, opened, reading, require_room
from omicport.readers.tables.columns import Column, from_columns
from omicport.readers.tables.table import Axis, Request, Table, choose, names_of
from omicport_core.errors import InputError

WORKSPACE_MAGIC = tuple(b"RD%c%d\n" % (form, version) for form in b"XAB" for version in (2, 3))
MAGIC = (*WORKSPACE_MAGIC, b"X\n\0\0\0", b"B\n\2\0\0\0", b"B\n\3\0\0\0", b"A\n2\n", b"A\n3\n")

_COPIES = 4  # that rdata holds at once
_ONLY_DATA = "If R loads it, it holds a function, a fit or raw bytes: save what is needed alone, with saveRDS()."
_TO_MATRIX = {
    "SummarizedExperiment": "SummarizedExperiment::assay(x)",
    "DESeqDataSet": "DESeq2::counts(x)",
    "Matrix": "Matrix::as.matrix(x)",
    "SingleCellExperiment": "as.matrix(SummarizedExperiment::assay(x))",
    "Seurat": "as.matrix(Seurat::GetAssayData(x))",
}


def load_r(path: FilePath, constructors: Mapping[str, Callable[..., Any]] | None = None) -> Any:
    """The object of an .rds file, or the dict of an .RData file, as rdata converts it with these added classes."""
    from rdata import conversion

    parsed = parse_r(path)
    with reading(path, "an R file", _ONLY_DATA):
        classes: dict[Any, Any] = {**conversion.DEFAULT_CLASS_MAP, **(constructors or {})}
        return conversion.convert(parsed, classes, default_encoding=parsed.extra.encoding or "utf_8")


def parse_r(path: FilePath) -> Any:
    """rdata's tree of an R file."""
    with opened(path) as source:
        return _parse(source)


def _parse(source: Source) -> Any:
    from rdata import parser

    if not source.start.startswith(MAGIC):
        raise InputError("It is not an R file. In R, write one with saveRDS().")
    extension = ".rda" if source.start.startswith(WORKSPACE_MAGIC) else ".rds"
    compact = {
        name: partial(_expand, expand) if name.startswith(b"compact") else expand
        for name, expand in parser.DEFAULT_ALTREP_MAP.items()
    }
    with reading(source.path, "an R file", _ONLY_DATA):
        return parser.parse_data(source.read(_COPIES), altrep_constructor_dict=compact, extension=extension)


def _expand(expand: Callable[[Any], Any], state: Any) -> Any:
    """R stores 1:n as three numbers, however large n is, and rdata spells it out as Python's integers."""
    require_room(48 * state.value[0])
    return expand(state)


def read_r(source: Source, request: Request) -> Table:
    # rdata's own conversion would merge columns of one name, and fail on unrelated objects in a workspace.
    root = _parse(source).object
    with reading(source.path, "an R file"):
        variables = _pairs(root) if root.info.type.name == "LIST" else {"": root}
        found = dict(pair for name, node in variables.items() for pair in _tables(name, node))
        likely = {name: node for name, node in found.items() if _holds_values(node)}
        part, node = choose(likely if likely and request.select is None else found, request.select, "variable")
        return replace(_table(node, request), part="" if node is root else part)


def _tables(name: str, node: Any) -> Iterator[tuple[str, Any]]:
    """Matrices, data frames and S4 objects, those in named lists too."""
    kind, attributes = node.info.type.name, _pairs(node.attributes)
    is_matrix = kind in ("REAL", "INT", "STR") and "dim" in attributes and len(attributes["dim"].value) == 2
    if is_matrix or kind == "S4" or "data.frame" in _strings(attributes.get("class")):
        yield name, node
    elif kind == "VEC":
        for key, child in zip(
            _strings(attributes.get("names")) or range(1, len(node.value) + 1), node.value, strict=True
        ):
            yield from _tables(f"{name}.{key}" if name else str(key), child)


def _holds_values(node: Any) -> bool:
    """A study that must be converted still counts, or the table of patients beside it would be read in its place."""
    return node.info.type.name != "S4" or _class_of(node).endswith(("ExpressionSet", *_TO_MATRIX))


def _class_of(node: Any) -> str:
    return _strings(_pairs(node.attributes).get("class"))[0] or ""


def _table(node: Any, request: Request) -> Table:
    attributes = _pairs(node.attributes)
    if node.info.type.name == "S4":
        if (kind := _class_of(node)) == "ExpressionSet":
            return _expression_set(attributes, request)
        matrix = next((call for name, call in _TO_MATRIX.items() if kind.endswith(name)), "as.matrix(x)")
        raise InputError(f'It holds an object of class {kind}. In R, load it as x, then: saveRDS({matrix}, "m.rds")')
    if node.info.type.name == "VEC":
        names, columns = names_of(_strings(attributes["names"])), [_vector(column) for column in node.value]
        if uneven := [name for name, column in zip(names, columns, strict=True) if len(column) != len(columns[0])]:
            raise InputError(f"Its column {uneven[0]!r} is itself a table. In R, flatten it: do.call(data.frame, x)")
        rows = attributes["row.names"]  # automatic ones are stored as NA and their count
        return from_columns(names, columns, request, names_of(() if np.ma.is_masked(rows.value) else _vector(rows)))
    values = _vector(node).reshape(attributes["dim"].value, order="F")
    labels = attributes["dimnames"].value if "dimnames" in attributes else (None, None)
    rows, names = (names_of(_strings(label)) for label in labels)
    if values.dtype != object:
        return Table(values, Axis(rows), Axis(names))
    if names.empty:
        raise InputError("It holds a matrix of text with no column names. In R, set colnames(x) and save it again.")
    return from_columns(names, list(values.T), request, rows)


def _expression_set(slots: dict[str, Any], request: Request) -> Table:
    """``exprs``, with ``fData`` and ``pData`` as notes."""

    def described(axis: Axis, slot: str) -> Axis:
        frame = _pairs(slots[slot].attributes)["data"]
        names = names_of(_strings(_pairs(frame.attributes).get("names")))
        return replace(axis, notes=dict(zip(names, map(_vector, frame.value), strict=True)))

    table = _table(_members(slots["assayData"])["exprs"], request)
    features = described(table.rows, "featureData").named_by(request.id_column)
    return Table(table.values, features, described(table.columns, "phenoData"), samples_in="columns")


def _members(node: Any) -> dict[Any, Any]:
    """What a named list or an environment holds."""
    node = node.referenced_object or node
    if node.info.type.name == "VEC":
        return dict(zip(_strings(_pairs(node.attributes)["names"]), node.value, strict=True))
    chains = [node.value.frame, *(node.value.hash_table.value or ())]
    return {name: member for chain in chains for name, member in _pairs(chain).items()}


def _vector(node: Any) -> Column:
    """Numbers with NaN for NA, or objects for whatever is not a measurement."""
    kind, attributes = node.info.type.name, _pairs(node.attributes)
    if kind == "STR":
        return np.array(_strings(node), dtype=object)
    if kind not in ("REAL", "INT", "LGL"):
        return np.full(len(node.value), "(list)", dtype=object)
    if "levels" in attributes:
        return np.array([None, *_strings(attributes["levels"])], dtype=object)[np.ma.filled(node.value, 0)]
    if kind == "LGL":
        return np.array(["FALSE", "TRUE", None], dtype=object)[np.ma.filled(node.value.astype(int), 2)]
    values = np.ma.filled(node.value.astype(np.float64, copy=False), np.nan)
    classes = _strings(attributes.get("class"))
    if "integer64" in classes:  # data.table's large counts, whose bits are stored as if they were doubles
        whole = values.view(np.int64)
        return np.where(whole == np.iinfo(np.int64).min, np.nan, whole)
    if unit := "D" if "Date" in classes else "s" if "POSIXct" in classes else None:
        return values.astype(f"datetime64[{unit}]").astype(object)
    return values


def _pairs(node: Any) -> dict[str, Any]:
    """A pairlist, as attributes and workspaces are, by name."""
    pairs = {}
    while node is not None and node.info.type.name == "LIST":
        symbol = node.tag.referenced_object or node.tag
        pairs[_string(symbol.value) or ""], node = node.value
    return pairs


def _strings(node: Any) -> list[str | None]:
    return [_string(item) for item in node.value] if node is not None and node.info.type.name == "STR" else []


def _string(node: Any) -> str | None:
    latin1 = node.info.gp & 4
    return None if node.value is None else node.value.decode("latin_1" if latin1 else "utf_8", "replace")
