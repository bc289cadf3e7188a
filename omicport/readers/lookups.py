"""The small tables that go with a matrix: probe maps, gene positions and gene lists."""

import re
import warnings
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from omicport.readers import vocabulary
from omicport.readers.checks import check_names
from omicport.readers.opening import FilePath, naming
from omicport.readers.sheets import read_cells, read_lines
from omicport.readers.tables.cells import known, number_in
from omicport_core.errors import InputError, OmicportWarning, listed
from omicport_core.labelled import Integers

_GENOME = {
    "chromosome": vocabulary.CHROMOSOME,
    "start": vocabulary.START,
    "end": vocabulary.END,
    "cytoband": vocabulary.CYTOBAND,
}
_SEVERAL = re.compile(r"\s*(?:///|[;,|])\s*")
_NO_GENE = ("", "---", "-", "null")


@dataclass(frozen=True)
class ProbeMap:
    """The gene of each probe that has exactly one, and the probes that were dropped for having none or several."""

    genes: pd.Series
    without_gene: pd.Index
    with_several: pd.Index


def read_probe_map(path: FilePath) -> ProbeMap:
    """Read a GEO platform table, or two columns of probes and genes, with or without a header."""
    with naming(path):
        probes, cells = _probes_and_genes(read_cells(path))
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


def _probes_and_genes(table: pd.DataFrame) -> tuple[list[str], list[str]]:
    names, columns = table.columns.tolist(), [cells.tolist() for _, cells in table.items()]
    if gene := vocabulary.first_match(vocabulary.SYMBOLS, names):
        others = [name for name in names if name != gene]
        # GEO's "ID" is what its series use, whatever else a platform's table calls a probe.
        probe = "ID" if "ID" in others else vocabulary.first_match([vocabulary.PROBES], others)
        if others:
            return columns[names.index(probe or _ids_among(table[others]))], columns[names.index(gene)]
    elif len(names) == 2:
        has_header = not names[0] or any(map(vocabulary.ANY_IDS.fullmatch, names))
        return (columns[0], columns[1]) if has_header else ([names[0], *columns[0]], [names[1], *columns[1]])
    raise InputError(
        f"None of its columns ({listed(names, 20)}) is known to hold the genes of probes. "
        "Call that column 'Gene Symbol', or keep only two: probe and gene."
    )


def _ids_among(table: pd.DataFrame) -> str:
    """The first column, unless it is R's or pandas' row numbers, or a strand, and another is named for ids."""
    first, cells = table.columns[0], table.iloc[:, 0]
    if cells.str.fullmatch("[-+.]" if first else r"\d+").all():
        return vocabulary.first_match([vocabulary.ANY_IDS], table.columns) or first
    return first


def _dates_among(genes: list[str], path: FilePath) -> set[str]:
    """Published platform tables have these too, so they are no reason to refuse one."""
    if dates := vocabulary.dates_among(genes):
        message = f"{path}: {listed(dates)} will match no gene. Excel makes such dates of names like MARCH1 and SEPT2."
        warnings.warn(message, OmicportWarning, stacklevel=3)
    return set(dates)


def _genes_in(cell: str) -> list[str]:
    if " // " in cell:  # Affymetrix's "accession // symbol // title /// accession // …"
        names = [fields[1].strip() for part in cell.split("///") if len(fields := part.split("//")) > 1]
    else:
        names = _SEVERAL.split(cell)
    return [name for name in names if name not in _NO_GENE]


def read_genome(path: FilePath) -> pd.DataFrame:
    """Read ``chromosome``, ``start`` and, where they are given, ``end`` and ``cytoband``, indexed by gene.

    A gene with several rows keeps its first, with whole chromosomes ahead of patches, and X ahead of Y.
    """
    with naming(path):
        table = read_cells(path)
        found = {
            key: name for key, pattern in _GENOME.items() if (name := vocabulary.first_match([pattern], table.columns))
        }
        others = [name for name in table.columns if name not in found.values()]
        if not others or not {"chromosome", "start"} <= found.keys() or not table.columns.is_unique:
            raise InputError(
                f"It needs a column each for gene, chromosome and start, but has {listed(table.columns, 20)}."
            )
        genome = table[list(found.values())].map(known).set_axis(list(found), axis=1)
        genome.index = pd.Index(
            table[vocabulary.first_match(vocabulary.SYMBOLS, others) or _ids_among(table[others])], name="gene"
        )
        genome = genome[(genome.index != "") & (genome["chromosome"] != "") & (genome["start"] != "")]
        _dates_among(genome.index.tolist(), path)
        ranks = [(len(name) > len("chr22"), name.endswith("Y")) for name in genome["chromosome"]]
        order = np.array(sorted(range(len(genome)), key=ranks.__getitem__), dtype=np.intp)
        genome = genome.iloc[np.sort(order[~genome.index[order].duplicated()])]
        return genome.assign(**{key: _positions(genome[key], found[key]) for key in ("start", "end") if key in found})


def _positions(cells: pd.Series, column: str) -> Integers:
    numbers = np.array([float(cell) if cell.isdecimal() else _position(cell) for cell in cells], float)
    if len(faulty := cells[~(np.abs(numbers) < 2**53) | (numbers != np.floor(numbers))]):
        raise InputError(
            f"Row {faulty.index[0]!r}, column {column!r} holds {faulty.iloc[0]!r}, which is no position. "
            "Give a whole number of bases."
        )
    return numbers.astype(np.intp)


def _position(cell: str) -> float | None:
    """A position is whole, so in "15.000" as in "15,000" the mark stands between thousands."""
    return number_in(cell, "," if re.fullmatch(r"\d{1,3}(\.\d{3})+", cell) else ".")


def read_gene_lists(path: FilePath) -> dict[str, list[str]]:
    """Read a ``.gmt`` file, or one plain list, which is named after its file."""
    with naming(path):
        lines = read_lines(path)
        if ".gmt" not in map(str.lower, Path(path).suffixes):
            return {Path(path).name.partition(".")[0]: _plain_list(lines)}
        check_names(pd.Index([line[0] for line in lines]), "list", "line", "Give each list its own name.")
        lists = {name: list(dict.fromkeys(filter(None, genes[1:]))) for name, *genes in lines}
        if empty := [name for name, genes in lists.items() if not genes]:
            raise InputError(
                f"{listed(empty)} has no genes. A GMT line is a name, a description and genes, between tabs."
            )
        return lists


def read_names(path: FilePath) -> list[str]:
    """Read a plain list: a name on each line, or all of them on one."""
    with naming(path):
        return _plain_list(read_lines(path))


def _plain_list(lines: list[list[str]]) -> list[str]:
    rows = [[name for cell in line for part in re.split("[,;]", cell) if (name := part.strip(' "'))] for line in lines]
    if len(rows) > 1 and (wide := next((row for row in rows if len(row) > 1), None)):
        raise InputError(
            f"A list has one name on each line, but one line has {listed(wide)}. "
            "Keep only the names or, if it is a GMT file, end its name in .gmt."
        )
    names = list(dict.fromkeys(chain.from_iterable(rows)))
    if names and (vocabulary.ANY_IDS.fullmatch(names[0]) or names[0] == "x"):  # R's write.csv heads a vector so
        del names[0]
    if not names:
        raise InputError("It lists no names. Give one on each line.")
    return names
