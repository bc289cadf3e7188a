"""The small tables that go with a matrix: probe maps, gene positions and gene lists."""

import re
import warnings
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from omicport.readers.cells import known, number_in, text_of
from omicport.readers.formats import excel, parse, r
from omicport.readers.formats.text import MOST_LINES, Lines
from omicport.readers.opening import FilePath, Source, naming, opened
from omicport.readers.parts import choose
from omicport.readers.request import matching, option
from omicport.readers.values import check_names
from omicport.readers.vocabulary import ANY_IDS, dates_among, named
from omicport_core.errors import InputError, OmicportWarning, in_terms, listed

_GENOME = {
    "chromosome": "#?(chr|chrom|chromosome(/scaffold)?( name)?|seqnames?)",
    "start": r"((gene|tx|chrom) )?start( (position|\(bp\)))?|pos|position",
    "end": r"((gene|tx|chrom) )?(end|stop)( (position|\(bp\)))?",
    "cytoband": "cytoband|(karyotype )?band",
}
_SYMBOLS = (
    "gene symbols?",
    "(hgnc )?symbol",
    "ilmn gene",
    "gene assignment",
    "mirna id( list)?",
    "gene( name)?|orf|name2",
)
_PROBES = ("(?-i:ID)", ".*probe( set)?s?( (id|name))?|id ref|(affy|agilent|illumina) .+")  # GEO's series use its "ID"
_SEVERAL = re.compile(r"\s*(?:///|[;,|])\s*")
_NO_GENE = ("", "---", "-", "null")


@dataclass(frozen=True)
class ProbeMap:
    """The gene of each probe that has exactly one, and the probes that were dropped for having none or several."""

    genes: pd.Series
    without_gene: pd.Index
    with_several: pd.Index


def read_cells(path: FilePath, select: str | None = None, having: str | None = None) -> pd.DataFrame:
    """A file's table as text. Of several, it is the one selected, or else the one that has the column ``having``."""
    with opened(path) as source, in_terms({} if select else {"select=": ""}):
        noun, tables = parse(source, select, as_text=True)
        frames = [name for name, table in tables.items() if table.kind != "matrix"]
        likely = [
            name for name in frames if having and not select and matching([having], tables[name].columns.names).any()
        ]
        table = tables[choose(likely or frames, select, noun)]
        if not len(table.values):
            raise InputError("It has no rows below its header. Save or download it again.")
        return table.frame()


def _first(patterns: tuple[str, ...], names: list[str]) -> str | None:
    """The first name that fits the earliest pattern that any fits."""
    return next((name for pattern in patterns for name in filter(named(pattern), names)), None)


def read_probe_map(path: FilePath, column: str | None = None) -> ProbeMap:
    """Read a GEO platform table, or two columns of probes and genes. ``column`` names the one that holds the genes."""
    with naming(path):
        probes, cells = _probes_and_genes(read_cells(path), column)
        genes: dict[str, set[str]] = {}
        for probe, cell in zip(probes, cells, strict=True):
            genes.setdefault(probe, set()).update(_genes_in(known(cell)))
        dates = _dates_among(sorted(set().union(*genes.values())), path)
        genes = {probe: set() if found <= dates else found for probe, found in genes.items()}
        single = {probe: next(iter(found)) for probe, found in genes.items() if len(found) == 1}
        if not single:
            raise InputError("It gives no probe a single gene. Check that it is the platform's annotated table.")
        without = pd.Index([probe for probe, found in genes.items() if not found], dtype=str)
        several = pd.Index([probe for probe, found in genes.items() if len(found) > 1], dtype=str)
        return ProbeMap(pd.Series(single, dtype=str), without, several)


def _probes_and_genes(table: pd.DataFrame, column: str | None) -> tuple[list[str], list[str]]:
    names, columns = table.columns.tolist(), [cells.tolist() for _, cells in table.items()]
    gene = _first((re.escape(column).replace("\\ ", " "),) if column else _SYMBOLS, names)
    others = [name for name in names if name != gene]
    if gene and others:
        return columns[names.index(_first(_PROBES, others) or _ids_among(table[others]))], columns[names.index(gene)]
    if len(names) == 2 and not column:
        has_header = not names[0] or any(map(ANY_IDS, names))
        return (columns[0], columns[1]) if has_header else ([names[0], *columns[0]], [names[1], *columns[1]])
    advice = f"Name it, as in {option('column', names[-1])}."
    raise InputError(f"None of its columns ({listed(names, 20)}) is known to hold the genes of probes. {advice}")


def _ids_among(table: pd.DataFrame) -> str:
    """The first column, unless it is R's or pandas' row numbers, or a strand, and another is named for ids."""
    first, cells = table.columns[0], table.iloc[:, 0]
    is_filler_column = cells.str.fullmatch("[-+.]" if first else r"\d+").all()
    return next(filter(ANY_IDS, table.columns), first) if is_filler_column else first


def _dates_among(genes: list[str], path: FilePath) -> set[str]:
    """Published platform tables have these too, so they are no reason to refuse one."""
    dates = dates_among(genes)
    if dates:
        message = f"{path}: {listed(dates)} will match no gene. Excel makes such dates of names like MARCH1 and SEPT2."
        warnings.warn(message, OmicportWarning, stacklevel=3)
    return set(dates)


def _genes_in(cell: str) -> list[str]:
    if " // " in cell:  # Affymetrix's "accession // symbol // title /// accession // …"
        names = [part.split("//")[1].strip() for part in cell.split("///") if "//" in part]
    else:
        names = _SEVERAL.split(cell)
    return [name for name in names if name not in _NO_GENE]


def read_genome(path: FilePath) -> pd.DataFrame:
    """Read ``chromosome``, ``start`` and, where they are given, ``end`` and ``cytoband``, indexed by gene.

    A gene with several rows keeps its first, with whole chromosomes ahead of patches, and X ahead of Y.
    """
    with naming(path):
        table = read_cells(path)
        found = {key: name for key, pattern in _GENOME.items() for name in filter(named(pattern), table.columns[::-1])}
        others = [name for name in table.columns if name not in found.values()]
        if not others or not {"chromosome", "start"} <= found.keys() or not table.columns.is_unique:
            raise InputError(f"It needs columns of gene, chromosome and start, but has {listed(table.columns, 20)}.")
        genome = table[list(found.values())].map(known).set_axis(list(found), axis=1)
        genome.index = pd.Index(table[_first(_SYMBOLS, others) or _ids_among(table[others])], name="gene")
        genome = genome[(genome.index != "") & (genome["chromosome"] != "") & (genome["start"] != "")]
        _dates_among(genome.index.tolist(), path)
        ranks = [(len(name) > len("chr22"), name.endswith("Y")) for name in genome["chromosome"]]
        order = np.array(sorted(range(len(genome)), key=ranks.__getitem__), dtype=np.intp)
        genome = genome.iloc[np.sort(order[~genome.index[order].duplicated()])]
        return genome.assign(**{key: _positions(genome[key], found[key]) for key in ("start", "end") if key in found})


def _positions(cells: pd.Series, column: str) -> np.ndarray:
    """A position is whole, so in "15.000" as in "15,000" the mark stands between thousands."""
    numbers = np.array([number_in(cell, "," if re.fullmatch(r"\d{1,3}(\.\d{3})+", cell) else ".") for cell in cells])
    for gene, cell in cells[~(np.abs(numbers) < 2**53) | (numbers != np.floor(numbers))].items():
        raise InputError(f"Row {gene!r}, column {column!r} holds {cell!r}. Give a whole number of bases.")
    return numbers.astype(np.intp)


def read_gene_lists(path: FilePath) -> dict[str, list[str]]:
    """Read a ``.gmt`` file, an R list of vectors, or one plain list, which is named after its file."""
    with opened(path) as source:
        if source.start.startswith(r.MAGIC):
            vectors = {name: table for name, table in r.read_r(source).items() if table.values.shape[1] == 1}
            # The genes of a named vector, such as cafr's attractors, are its names.
            lists = {name: table.frame().iloc[:, 0].tolist() for name, table in vectors.items() if len(table.values)}
            if not lists:
                raise InputError("It holds no vector of genes. In R, save a named list of them with saveRDS().")
            return {name or Path(path).stem: genes for name, genes in lists.items()}
        lines = _lines(source)
        if ".gmt" not in map(str.lower, Path(path).suffixes):
            return {Path(path).name.partition(".")[0]: _plain_list(lines)}
        check_names(pd.Index([line[0] for line in lines]), "list", "line", "Give each list its own name.")
        for name, *genes in lines:
            if not any(genes[1:]):
                raise InputError(f"{name!r} has no genes. A GMT line is a name, a description and genes, between tabs.")
        return {name: list(dict.fromkeys(filter(None, genes[1:]))) for name, *genes in lines}


def read_names(path: FilePath) -> list[str]:
    """Read a plain list: a name on each line, or all of them on one."""
    return list(dict.fromkeys(chain.from_iterable(read_gene_lists(path).values())))


def _lines(source: Source) -> list[list[str]]:
    if source.start.startswith(excel.MAGIC):
        every_sheet, hidden = excel.load_sheets(source)
        sheets = {name: rows for name, rows in every_sheet.items() if name not in hidden}
        with in_terms({"select=": ""}):
            return [list(map(text_of, cells)) for cells in sheets[choose([*sheets], None, "sheet")]]
    lines = Lines(source)
    return [list(map(text_of, cells)) for _, cells in lines.rows(lines.take(MOST_LINES), "\t")]


def _plain_list(lines: list[list[str]]) -> list[str]:
    rows = [list(filter(None, re.split(r'[\s"]*[,;][\s"]*', ",".join(cells)))) for cells in lines]
    for row in rows:
        if len(rows) > 1 and len(row) > 1:
            advice = "Keep only the names or, if it is a GMT file, end its name in .gmt."
            raise InputError(f"A list has one name on each line, but one line has {listed(row)}. {advice}")
    names = list(dict.fromkeys(chain.from_iterable(rows)))
    if names and (ANY_IDS(names[0]) or names[0] == "x"):  # R's write.csv heads a vector so
        del names[0]
    if not names:
        raise InputError("It lists no names. Give one on each line.")
    return names
