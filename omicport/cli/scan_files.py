"""The files of a scan: the saved scan itself, its table and its report."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from metafeatures.discovery.local import Region
from metafeatures.discovery.scan import Scan
from omicport.cli.outputs import TABLE_SUFFIXES, Writer, is_folder, require_suffix, text_writer
from omicport.cli.tables import table_writer
from omicport.readers import read_gene_lists
from omicport.readers.opening import naming
from omicport.readers.sheets import read_cells, read_lines
from omicport.scans import load_scan, save_scan
from omicport_core.errors import InputError

_SUFFIX = ".scan"
_SAVED = f"attractors{_SUFFIX}"
_IN_A_FOLDER = (_SAVED, "attractors.csv", "report.html")


def paths_for(outputs: Sequence[Path], local: bool) -> list[Path]:
    """The files that ``-o`` stands for. A ``local`` scan has a table and nothing else."""
    if local and len(outputs) > 1:
        raise InputError("With --genome the result is one table. Give -o once.")
    paths = []
    for output in outputs:
        if is_folder(output):
            paths += [output / name for name in (["regions.csv"] if local else _IN_A_FOLDER)]
        else:
            suffixes = TABLE_SUFFIXES if local else (_SUFFIX, ".html", *TABLE_SUFFIXES)
            require_suffix(output, suffixes, "the result, unless it is a folder,")
            paths.append(output)
    return paths


def writers_for(
    scan: Scan,
    paths: Sequence[Path],
    top: int,
    expression: pd.DataFrame,
    inputs: Mapping[str, object],
    options: Mapping[str, object],
) -> dict[Path, Writer]:
    def writer(suffix: str) -> Writer:
        if suffix == ".html":
            from omicport.reports import scan_report

            return text_writer(scan_report(scan, expression, inputs=inputs, options=options))
        return partial(save_scan, scan) if suffix == _SUFFIX else table_writer(scan.to_frame(top))

    return {path: writer(path.suffix.lower()) for path in paths}


def region_table(regions: Sequence[Region], top: int) -> pd.DataFrame:
    rows = [
        (number, region.cytoband, region.score, region.alpha, rank, gene, mi)
        for number, region in enumerate(regions)
        for rank, (gene, mi) in enumerate(zip(region.genes[:top], region.mi[:top], strict=True), 1)
    ]
    return pd.DataFrame(rows, columns=["region", "cytoband", "score", "alpha", "rank", "gene", "mi"])


def saved_file(path: Path) -> Path:
    """A folder that ``scan`` wrote stands for the scan in it."""
    return path / _SAVED if path.is_dir() else path


def read_signatures(path: Path, top: int) -> Scan | dict[str, list[str]]:
    """A saved scan, gene lists, or the table of ranked genes that one of these commands wrote."""
    if path.suffix.lower() == _SUFFIX:
        return load_scan(path)
    with naming(path):
        ranked = {"rank", "gene"} <= set(",".join(read_lines(path)[0]).split(","))
        table = read_cells(path) if ranked else None
    if table is None:
        return read_gene_lists(path)
    names = table.iloc[:, 0] + ("_" + table["name"] if "name" in table else "")  # as a consensus' GMT file has them
    return {name: genes.tolist()[:top] for name, genes in table["gene"].groupby(names, sort=False)}
