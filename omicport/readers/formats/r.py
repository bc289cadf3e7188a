"""R's .rds and .RData files. They are parsed as data: no R code runs."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from statistics import mode
from typing import Any

import numpy as np

from omicport.readers.cells import names_of
from omicport.readers.opening import FilePath, Source, opened, parsing, require_room
from omicport.readers.table import Axis, Table, from_columns
from omicport_core.errors import InputError

_WORKSPACE_MAGIC = tuple(b"RD%c%d\n" % (form, version) for form in b"XAB" for version in (2, 3))
MAGIC = (*_WORKSPACE_MAGIC, b"X\n\0\0\0", b"B\n\2\0\0\0", b"B\n\3\0\0\0", b"A\n2\n", b"A\n3\n")
_ONLY_DATA = "If R loads it, it holds a function, a fit or raw bytes: save what is needed alone, with saveRDS()."


def load_r(path: FilePath, constructors: Mapping[str, Callable[..., Any]] | None = None) -> Any:
    """The object of an .rds file, or the dict of an .RData file, as rdata converts it with these added classes."""
    from rdata import conversion

    with opened(path) as source, parsing(path, "an R file", _ONLY_DATA):
        parsed = _parse(source)
        classes: dict[Any, Any] = {**conversion.DEFAULT_CLASS_MAP, **(constructors or {})}
        return conversion.convert(parsed, classes, default_encoding=parsed.extra.encoding or "utf_8")


def _parse(source: Source) -> Any:
    from rdata.parser import DEFAULT_ALTREP_MAP, parse_data

    def sequence(state: Any, kind: bytes) -> Any:
        require_room(48 * state.value[0])  # R stores 1:n as three numbers, however large n is
        return DEFAULT_ALTREP_MAP[kind](state)

    def strings(state: Any) -> Any:
        """R may store as.character(x) as the numbers, and rdata does not spell them as R does."""
        numbers, scipen = state.value[0].value, int(state.value[1].value[0])
        blank = replace(state.value[0], value=np.zeros(len(numbers)))
        info, items = DEFAULT_ALTREP_MAP[b"deferred_string"](replace(state, value=(blank, state.value[1])))
        return info, [
            replace(item, value=_spelled(each, scipen)) for item, each in zip(items, numbers.tolist(), strict=True)
        ]

    if not source.start.startswith(MAGIC):
        raise InputError("It is not an R file. In R, write one with saveRDS().")
    compact = {kind: partial(sequence, kind=kind) for kind in (b"compact_intseq", b"compact_realseq")}
    constructors: Any = {**DEFAULT_ALTREP_MAP, **compact, b"deferred_string": strings}
    extension = ".rda" if source.start.startswith(_WORKSPACE_MAGIC) else ".rds"
    return parse_data(source.read(copies=4), altrep_constructor_dict=constructors, extension=extension)


def _spelled(number: float | None, scipen: int) -> bytes | None:
    """As R's as.character: 15 significant digits, and an exponent only for a double that it makes shorter."""
    if number is None or isinstance(number, int) or not np.isfinite(number):
        return None if number is None or np.isnan(number) else str(number).title().encode()
    fixed = np.format_float_positional(number, max(15, len(f"{abs(number):.0f}")), False, False, trim="-")
    scientific = re.sub(r"\.?0*e", "e", f"{number:.14e}")
    return (scientific if len(fixed) > len(scientific) + scipen else fixed).encode()


def read_r(source: Source) -> dict[str, Table]:
    # rdata's own conversion would merge columns of one name, and fail on unrelated objects in a workspace.
    with parsing(source.path, "an R file", _ONLY_DATA):
        root = _parse(source).object
        variables = _pairs(root) if root.info.type.name == "LIST" else {"": root}
        tables = dict(pair for name, node in variables.items() for pair in _tables(name, node))
    if not tables:
        raise InputError('It holds no matrix or data frame. In R, load it as x, then: saveRDS(as.matrix(x), "m.rds")')
    return tables


def _tables(name: str, node: Any) -> Iterator[tuple[str, Table]]:
    """Matrices, data frames and vectors, with those in a list as ``name.member``."""
    kind, slots = node.info.type.name, _pairs(node.attributes)
    classes, prefix = _strings(slots.get("class")), f"{name}." if name else ""
    if "phenoData" in slots:  # an ExpressionSet
        rows, columns = (_pairs(slots[slot].attributes)["data"] for slot in ("featureData", "phenoData"))
        yield name, _described(_members(slots["assayData"])["exprs"], rows, columns)
    elif "colData" in slots and "assays" in slots:  # a SummarizedExperiment, or one of its kin
        assays = _members(_slot(slots["assays"], "data", "listData"))
        ranges = slots.get("rowRanges")
        genes = (
            slots["NAMES"]
            if ranges is None
            else _slot(ranges, "partitioning", "NAMES") or _slot(ranges, "ranges", "NAMES")
        )
        for assay, matrix in assays.items():
            table = _described(matrix, _slot(ranges or node, "elementMetadata"), slots["colData"], genes)
            yield prefix + assay if len(assays) > 1 else name, table
    elif classes == ["Seurat"]:
        raise InputError(
            'It holds a Seurat object. In R, load it as x, then: saveRDS(Seurat::GetAssayData(x), "m.rds")'
        )
    elif "data.frame" in classes:
        yield name, _frame(node)
    elif classes == ["dgCMatrix"] or (
        kind in ("REAL", "INT", "STR") and "dim" in slots and len(slots["dim"].value) == 2
    ):
        yield name, _matrix(node)
    elif kind in ("REAL", "INT", "STR", "LGL"):
        yield name, from_columns([name.rpartition(".")[2]], [_vector(node)], _strings(slots.get("names")))
    elif kind == "VEC":
        for key, member in _members(node).items():
            for path, table in _tables(prefix + key, member):
                yield path, replace(table, samples_in="columns") if {"DGEList", "EList"} & {*classes} else table


def _matrix(node: Any) -> Table:
    slots = _pairs(node.attributes)
    labels = slots.get("dimnames") or slots.get("Dimnames")
    rows, columns = (names_of(_strings(label)) for label in (labels.value if labels else (None, None)))
    if node.info.type.name == "S4":
        from scipy import sparse

        matrix = sparse.csc_array(tuple(np.array(slots[part].value) for part in "xip"), tuple(slots["Dim"].value))
        matrix.check_format()  # SciPy's compiled code trusts the indices
        return Table(matrix, Axis(rows), Axis(columns), samples_in="columns")
    values = _vector(node).reshape(slots["dim"].value, order="F")
    if values.dtype == object:
        table = from_columns(columns if len(columns) else [""] * values.shape[1], list(values.T), rows)
        return replace(table, columns=Axis(table.columns.names))
    return Table(values, Axis(rows), Axis(columns))


def _frame(node: Any) -> Table:
    """A data frame, or Bioconductor's DataFrame. A column that is itself a table cannot be read."""
    slots = _pairs(node.attributes)
    members = slots.get("listData", node)
    names, columns = _strings(_pairs(members.attributes).get("names")), list(map(_vector, members.value))
    labels = slots.get("row.names") or slots["rownames"]
    numbered = labels.info.type.name not in ("STR", "INT") or np.ma.is_masked(labels.value)  # stored as NA and a count
    coded = [position for position, cells in enumerate(members.value) if "levels" in _pairs(cells.attributes)]
    height = mode(map(len, columns)) if columns else 0
    columns = [cells if len(cells) == height else np.full(height, "(table)", dtype=object) for cells in columns]
    return from_columns(names, columns, () if numbered else _vector(labels), coded)


def _described(matrix: Any, features: Any, samples: Any, genes: Any = None) -> Table:
    """A Bioconductor matrix, with the data frames about its rows and columns as notes."""
    table, axes = _matrix(matrix), []
    for axis, frame, names in ((table.rows, _frame(features), genes), (table.columns, _frame(samples), None)):
        notes = {name: frame.column(position) for position, name in enumerate(frame.columns.names)}
        axes.append(Axis(max(names_of(_strings(names)), frame.rows.names, axis.names, key=len), notes))
    return Table(table.values, axes[0], axes[1], samples_in="columns")


def _slot(node: Any, *names: str) -> Any:
    for name in names:
        node = _pairs(node.attributes).get(name) if node else None
    return node


def _members(node: Any) -> dict[str, Any]:
    """What a list or an environment holds."""
    node = node.referenced_object or node
    if node.info.type.name == "VEC":
        names = _strings(_slot(node, "names")) or [""] * len(node.value)
        return {
            name or str(number): member for number, (name, member) in enumerate(zip(names, node.value, strict=True), 1)
        }
    chains = [node.value.frame, *(node.value.hash_table.value or ())]
    return {name: member for chain in chains for name, member in _pairs(chain).items()}


def _vector(node: Any) -> np.ndarray:
    """Numbers with NaN for NA, or objects for whatever is not a measurement."""
    kind, attributes = node.info.type.name, _pairs(node.attributes)
    if kind == "STR":
        return np.array(_strings(node), dtype=object)
    if kind not in ("REAL", "INT", "LGL"):
        return np.full(len(node.value) if kind == "VEC" else 0, "(list)", dtype=object)
    if "levels" in attributes:
        return np.array([None, *_strings(attributes["levels"])], dtype=object)[np.ma.filled(node.value, 0)]
    if kind == "LGL":
        return np.array(["FALSE", "TRUE", None], dtype=object)[np.ma.filled(node.value.astype(int), 2)]
    values = np.ma.filled(node.value.astype(np.float64, copy=False), np.nan)
    classes = _strings(attributes.get("class"))
    if "integer64" in classes:  # data.table's large counts, whose bits are stored as if they were doubles
        whole = values.view(np.int64)
        return np.where(whole == np.iinfo(np.int64).min, np.nan, whole)
    if "Date" in classes or "POSIXct" in classes:
        return values.astype("datetime64[D]" if "Date" in classes else "datetime64[s]").astype(object)
    return values


def _pairs(node: Any) -> dict[str, Any]:
    """A pairlist, as attributes and workspaces are, by name."""
    pairs = {}
    while node is not None and node.info.type.name == "LIST":
        symbol = node.tag.referenced_object or node.tag
        pairs[_string(symbol.value) or ""], node = node.value
    return pairs


def _strings(node: Any) -> list[Any]:
    return [_string(item) for item in node.value] if node is not None and node.info.type.name == "STR" else []


def _string(node: Any) -> str | None:
    latin1 = node.info.gp & 4
    return None if node.value is None else node.value.decode("latin_1" if latin1 else "utf_8", "replace")
