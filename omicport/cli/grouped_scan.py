"""``omicport scan --by``: a scan of each group apart, and their consensus."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import metafeatures
from metafeatures.discovery.advice import Advice
from omicport.cli.messages import progress_bar, say
from omicport.cli.output import show_or_write, write_all
from omicport.cli.summaries import summarise_consensus
from omicport.prepare.cell_groups import split_by
from omicport.prepare.gene_matrix import Expression
from omicport.writers.consensus_files import consensus_writer
from omicport.writers.h5ad_file import h5ad_writer, is_h5ad
from omicport_core.errors import InputError, about, counted


def scan_groups(
    table: Path, prepared: Expression, column: str, search: dict[str, Any], paths: Sequence[Path], top: int
) -> None:
    with about(table):
        groups = split_by(prepared.values, prepared.annotations, column)
    say(*groups.notes)
    scans = {}
    for name in groups.columns:
        with about(table), progress_bar("Seeds") as progress, warnings.catch_warnings(action="ignore", category=Advice):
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
        scores = metafeatures.project(prepared.values, shared.gene_lists(top))
        writers[path] = h5ad_writer(scores, table, prepared.values, prepared.annotations, "attractors")
    write_all(writers)
