"""From any file of gene sets to the named lists that ``project`` measures."""

from pathlib import Path

import pandas as pd

from omicport.readers import read_gene_lists
from omicport.readers.lookups import read_cells
from omicport.stored.scan_archive import load_scan
from omicport.writers.scan_outputs import SCAN_SUFFIX
from omicport_core.errors import InputError, counted, listed

_NUMBERED_BY = ("attractor", "region")


def read_signatures(path: Path, top: int, everything: bool = False) -> tuple[dict[str, list[str]], list[str]]:
    """The gene lists in a saved scan, a GMT file or a table of ranked genes, and notes for the user.

    ``top`` shortens only the sets that a command found. A scan gives its credible attractors, or ``everything``.
    """
    notes: list[str] = []
    if path.suffix.lower() == SCAN_SUFFIX:
        scan = load_scan(path)
        if not scan:
            raise InputError(f"{path} holds no attractor, so there is nothing to measure. Scan with a lower --alpha.")
        if not (scan.credible or everything):
            raise InputError(f"{path} holds no credible attractor. To measure the others, add --all.")
        return _ranked_lists(scan.to_frame(top, everything=everything), path, top, notes), notes
    try:
        table = read_cells(path)
    except InputError:  # gene lists need not form a table, and their reader words its own faults
        table = pd.DataFrame()
    if {"rank", "gene"} <= set(table):
        return _ranked_lists(table, path, top, notes), notes
    return read_gene_lists(path), notes


def _ranked_lists(table: pd.DataFrame, path: Path, top: int, notes: list[str]) -> dict[str, list[str]]:
    """A spreadsheet may have sorted the rows, so the ranks decide."""
    ranks = pd.to_numeric(table["rank"], errors="coerce")
    unranked = table["gene"][ranks.isna()]
    if len(unranked):
        raise InputError(f"{path}: the rank of {listed(unranked)} is not a number. Correct it, or delete the row.")
    genes = table["gene"].iloc[ranks.argsort(kind="stable")]

    def lists_by(column: str) -> dict[str, list[str]]:
        sets = genes.groupby(table[column])
        longest = sets.size().max()
        if longest < top:
            notes.append(f"Warning: {path} lists only {counted(longest, 'gene')} of each set, and --top is {top:,}.")
        return {name: sets.get_group(name).tolist()[:top] for name in table[column].unique()}

    for column in _NUMBERED_BY:
        if column in table:
            return {f"{number}_{names[0]}": names for number, names in lists_by(column).items()}
    if "metafeature" in table:
        return lists_by("metafeature")
    if (ranks == ranks.min()).sum() > 1:
        raise InputError(f"{path}: several genes rank first, as in several sets. Save one set, or all as a GMT file.")
    return {path.name.partition(".")[0]: genes.tolist()}
