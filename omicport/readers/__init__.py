"""Reading users' files. ``formats`` parses them into raw tables, which ``layout`` and ``roles`` interpret."""

from omicport.readers.lookups import ProbeMap, read_gene_lists, read_genome, read_names, read_probe_map
from omicport.readers.matrix import read_matrix
from omicport.readers.sample_sheet import read_sample_sheet
from omicport.readers.study import Study

__all__ = [
    "ProbeMap",
    "Study",
    "read_gene_lists",
    "read_genome",
    "read_matrix",
    "read_names",
    "read_probe_map",
    "read_sample_sheet",
]
