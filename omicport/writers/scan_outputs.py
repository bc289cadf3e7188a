"""The files of a scan: the saved scan itself, its table and its report."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

from metafeatures.discovery.local import Region
from metafeatures.interpretation.explanation import Explanation
from omicport.stored.scan_archive import save_scan
from omicport.writers.h5ad_file import H5AD_SUFFIX, Cells, h5ad_writer, require_writable
from omicport.writers.outputs import TABLE_SUFFIXES, Writer, is_folder, require_suffix, text_writer
from omicport.writers.tables import table_writer
from omicport_core.errors import InputError

SCAN_SUFFIX = ".scan"
_SAVED = f"attractors{SCAN_SUFFIX}"
_IN_A_FOLDER = (_SAVED, "attractors.csv", "report.html")


def paths_for(outputs: Sequence[Path], local: bool) -> list[Path]:
    """The files that ``-o`` stands for. A ``local`` scan has a table and nothing else."""
    if local and len(outputs) > 1:
        raise InputError("With --genome the result is one table. Give -o once.")
    paths = []
    for output in outputs:
        if is_folder(output):
            paths += [output / name for name in (["regions.csv"] if local else _IN_A_FOLDER)]
            continue
        if local:
            require_suffix(output, TABLE_SUFFIXES, "the result, unless it is a folder,")
        else:
            require_writable(output, (SCAN_SUFFIX, ".html", *TABLE_SUFFIXES), "the result, unless it is a folder,")
        paths.append(output)
    return paths


def writers_for(
    explanation: Explanation,
    paths: Sequence[Path],
    top: int,
    everything: bool,
    cells: Cells,
    inputs: Mapping[str, object],
    options: Mapping[str, object],
) -> dict[Path, Writer]:
    scan = explanation.scan

    def writer(suffix: str) -> Writer:
        if suffix == ".html":
            from omicport.reports.attractor_page import explanation_page

            return text_writer(explanation_page(explanation, inputs, options))
        if suffix == H5AD_SUFFIX:
            return h5ad_writer(replace(scan, assessment=None) if everything else scan, cells)
        if suffix == SCAN_SUFFIX:
            return partial(save_scan, scan)
        return table_writer(scan.to_frame(top, everything=everything))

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
