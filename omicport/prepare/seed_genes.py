"""From ``--seeds``, ``--start`` and ``--replicates`` to MATLAB's ``Start``."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from metafeatures.expression import gene_names, gene_row
from omicport.readers import read_matrix
from omicport_core.errors import InputError, about, listed
from omicport_core.labelled import Matrix


@dataclass(frozen=True)
class Starts:
    """Where the runs begin. Exactly one of these is set."""

    seeds: tuple[str, ...] = ()
    keyword: str = ""
    file: Path | None = None

    def among(self, genes: pd.Index, table: Path) -> str | list[str] | pd.DataFrame:
        if self.file:
            return _weights(self.file, genes)
        with about(table):
            return self.keyword or [genes[gene_row(genes, seed, "--seeds")] for seed in self.seeds]


def chosen_starts(seeds: list[str] | None, start: str | None, replicates: int) -> Starts:
    """Check the options against each other, before the table is read."""
    genes, keyword = seeds or [], (start or "random").lower()
    if seeds is not None and (start or not genes):
        raise InputError("--seeds takes gene names, and stands in place of --start. Give one or the other.")
    if replicates > 1 and (genes or keyword != "random"):
        raise InputError("--replicates applies only to random starts. Drop it: other starts set the number of runs.")
    if genes:
        return Starts(seeds=tuple(genes))
    if not start or keyword in ("random", "robust"):
        return Starts(keyword=keyword)
    if not Path(start).exists():
        raise InputError(f"--start must be random, robust or a file, not {start!r}. Gene names go in --seeds.")
    return Starts(file=Path(start))


def _weights(path: Path, genes: pd.Index) -> pd.DataFrame:
    """A row for each gene and a column for each run. Genes that are not listed start at 0; unnamed rows go in order."""
    weights = read_matrix(path, some_features=genes, convention="columns", allow_missing=False).by_feature
    if weights.index.equals(gene_names(Matrix(weights.to_numpy()))) and len(weights) == len(genes):
        return weights.set_axis(genes)
    unknown = weights.index.difference(genes)
    if len(unknown):
        raise InputError(f"{path} has weights for {listed(unknown)}, which the table lacks. Use the table's names.")
    return weights.reindex(genes, fill_value=0)
