"""A consensus as a table, or as gene lists."""

from collections.abc import Sequence
from pathlib import Path

from metafeatures.cohorts.agreement import Consensus
from omicport.writers.h5ad_file import require_writable
from omicport.writers.outputs import TABLE_SUFFIXES, Writer, is_folder
from omicport.writers.tables import gmt_writer, table_writer


def paths_for(outputs: Sequence[Path]) -> list[Path]:
    """The files that ``-o`` stands for in ``scan --by``."""
    paths = []
    for output in outputs:
        if is_folder(output):
            paths += [output / "consensus.csv", output / "consensus.gmt"]
        else:
            require_writable(output, (".gmt", *TABLE_SUFFIXES), "a consensus, unless it is a folder,")
            paths.append(output)
    return paths


def consensus_writer(shared: Consensus, path: Path, top: int) -> Writer:
    if path.suffix.lower() == ".gmt":
        return gmt_writer(shared.gene_lists(top), "consensus attractor")
    return table_writer(shared.to_frame(top))
