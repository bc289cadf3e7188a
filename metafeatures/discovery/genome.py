"""Putting measured genes in the order of the genome, and naming the bands that they span."""

import re
from typing import Any

import numpy as np
import pandas as pd

from metafeatures.expression import gene_names, varying_rows
from omicport_core.errors import InputError, listed, term
from omicport_core.labelled import Matrix, as_floats, as_text
from omicport_core.names import match_names

FEWEST_MEASURED = 10  # in a window; cafr skips a seed that has fewer
_CHROMOSOME_PREFIX = re.compile(r"^(chr)?(\d+|[XY])(?=[pq]|cen)", re.IGNORECASE)  # NCBI's "8q24.3" is UCSC's "q24.3"


def measured_genes(matrix: Matrix, genome: Any, window: int) -> pd.DataFrame:
    """The genes of ``genome`` that vary in ``matrix``, in order: ``chromosome``, ``cytoband``, ``position``, ``row``.

    A position counts every gene of ``genome``, and leaps between chromosomes so that no window spans two.
    """
    ordered = _in_genome_order(genome, leap=2 * window)
    genes = gene_names(matrix)
    repeated = genes[genes.duplicated()].intersection(ordered.index)
    if len(repeated):
        raise InputError(
            f"X has several rows for {listed(repeated)}. Make one of each, for example with collapse_probes."
        )
    rows = match_names(ordered.index, genes)
    found = rows >= 0
    if found.sum() < FEWEST_MEASURED:
        raise InputError(
            f"Only {found.sum()} genes of {term('X')} ({listed(genes, 3)}) are in {term('genome')} "
            f"({listed(ordered.index, 3)}), and {FEWEST_MEASURED} are needed. Name the genes in the same way in both."
        )
    return ordered.assign(row=rows)[found & varying_rows(matrix)[rows]]


def span_of(genes: pd.DataFrame) -> str:
    """The chromosome and bands of some measured genes, as in ``chr8q24.21-q24.3``."""
    cytobands = genes.sort_values("position")["cytoband"]
    bands = [_CHROMOSOME_PREFIX.sub("", band) for cytoband in cytobands for band in cytoband.split("-") if band]
    first_and_last = dict.fromkeys(bands[:1] + bands[-1:])
    return str(genes["chromosome"].iloc[0]) + "-".join(first_and_last)


def _in_genome_order(genome: Any, leap: int) -> pd.DataFrame:
    table = genome.rename(columns=lambda name: str(name).lower()) if isinstance(genome, pd.DataFrame) else None
    if table is None or not {"chromosome", "start"} <= set(table.columns):
        raise InputError("genome must be a DataFrame indexed by gene, with the columns chromosome and start.")
    genes = as_text(table.get("gene", table.index))
    if not genes.is_unique:
        raise InputError(
            f"genome lists genes more than once: {listed(genes[genes.duplicated()].unique())}. Keep one position each."
        )
    ends = table[["start", "end" if "end" in table else "start"]]
    midpoints = as_floats(ends, "genome").sum(axis=1) // 2
    chromosomes = as_text(table["chromosome"])
    unplaced = ~np.isfinite(midpoints) | (chromosomes == "")
    if unplaced.any():
        raise InputError(f"genome gives no position for {listed(genes[unplaced])}. Drop those rows.")

    chromosome_numbers, _ = chromosomes.factorize()
    order = np.lexsort((midpoints, chromosome_numbers))
    columns = {
        "chromosome": chromosomes[order],
        "cytoband": as_text(table["cytoband"])[order] if "cytoband" in table else "",
        "position": np.arange(len(order)) + leap * chromosome_numbers[order],
    }
    return pd.DataFrame(columns, index=genes[order])
