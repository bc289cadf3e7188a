"""``omicport consensus``."""

from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Annotated

from typer import Argument

import metafeatures
from omicport.cli.explaining import Everything
from omicport.cli.options import option, output
from omicport_core.errors import InputError


def run(
    scans: Annotated[list[Path], Argument(metavar="SCAN...", help="Two or more .scan files, or folders from scan.")],
    out: Annotated[
        list[Path] | None, output("NAME.csv for the table, or NAME.gmt for lists that project takes. Repeatable.")
    ] = None,
    top: Annotated[int, option("N", "The genes to list for each attractor.", min=1)] = 10,
    compare: Annotated[int, option("N", "Compare attractors by their top N genes.", min=2)] = 100,
    min_overlap: Annotated[
        float, option("X", "The least cosine between two such lists, with genes weighted by MI².", min=0.01, max=1)
    ] = 0.6,
    min_cohorts: Annotated[int, option("N", "The fewest cohorts that must have an attractor.", min=2)] = 2,
    everything: Everything = False,
) -> None:
    """Find the credible attractors that several cohorts have in common.

    \b
    Examples:
      omicport consensus breast.scan colon.scan ovary.scan
      omicport consensus breast.scan colon.scan -o shared.csv -o shared.gmt
    """
    from omicport.cli.output import show_or_write, write_all
    from omicport.cli.summaries import summarise_consensus
    from omicport.stored.scan_archive import load_scan
    from omicport.writers.consensus_files import consensus_writer
    from omicport.writers.outputs import TABLE_SUFFIXES, check_outputs, require_suffix
    from omicport.writers.scan_outputs import saved_file

    if len(scans) < 2:
        raise InputError("A consensus needs at least two scans. Give one for each cohort.")
    if min_cohorts > len(scans):
        raise InputError(f"--min-cohorts is {min_cohorts}, but there are {len(scans)} scans. Lower it, or add scans.")
    files = [saved_file(path) for path in scans]
    for path in out or ():
        require_suffix(path, (".gmt", *TABLE_SUFFIXES), "the result")
    check_outputs(out or (), files)
    cohorts = {str(path): load_scan(file) for path, file in zip(scans, files, strict=True)}
    for first, second in combinations(files, 2):
        if first.samefile(second):
            raise InputError(f"{second} is given twice, and would agree with itself. Give each cohort once.")
    if everything:
        cohorts = {name: replace(scan, assessment=None) for name, scan in cohorts.items()}

    shared = metafeatures.consensus(cohorts, top=compare, min_overlap=min_overlap, min_cohorts=min_cohorts)
    summarise_consensus(shared, "cohort", "No consensus. Try a lower --min-overlap.")
    if out:
        write_all({path: consensus_writer(shared, path, top) for path in out})
    else:
        show_or_write(shared.to_frame(top))
