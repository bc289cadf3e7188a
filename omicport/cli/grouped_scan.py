"""``omicport scan --by``: a scan of each group apart, and their consensus."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import metafeatures
from metafeatures.discovery.advice import without_advice
from omicport.cli.messages import progress_bar, say
from omicport.cli.output import show_or_write, write_all
from omicport.cli.summaries import summarise_consensus
from omicport.prepare.cell_groups import split_by
from omicport.writers.consensus_files import consensus_writer
from omicport.writers.h5ad_file import Cells, h5ad_writer, is_h5ad
from omicport_core.errors import InputError, about, counted


def scan_groups(cells: Cells, column: str, search: dict[str, Any], paths: Sequence[Path], top: int) -> None:
    """The scans are not assessed, since what several groups share is not chance."""
    table = cells.source
    with about(table):
        groups = split_by(cells.expression, cells.annotations, column)
    say(*groups.notes)
    scans = {}
    for name in groups.columns:
        with about(table), progress_bar("Seeds") as progress, without_advice():
            scan = metafeatures.scan_attractors(groups.expression_of(name), **search, n_jobs=-1, progress=progress)
        say(f"  {name}: {counted(len(scan), 'attractor')} in {counted(len(scan.samples), 'sample')}")
        scans[name] = scan
    with about(table):
        shared = metafeatures.consensus(scans)
    summarise_consensus(shared, "group", "No attractor is shared by two groups. Try a scan without --by.")
    if not paths:
        show_or_write(shared.to_frame(top))
        return

    writers = {path: consensus_writer(shared, path, top) for path in paths if not is_h5ad(path)}
    for path in filter(is_h5ad, paths):
        if not shared:
            raise InputError(f"{path} is not written, since there is no attractor to score the cells by.")
        scores = metafeatures.project(cells.expression, shared.gene_lists(top))
        writers[path] = h5ad_writer(scores, cells)
    write_all(writers)
