"""``omicport consensus``."""

from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Annotated

from typer import Argument

import metafeatures
from omicport.cli.explaining import Everything
from omicport.cli.messages import GENES_IN_A_LINE, say_rows
from omicport.cli.options import option, output
from omicport_core.errors import InputError, counted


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
    from omicport.stored.scan_archive import load_scan
    from omicport.writers.outputs import TABLE_SUFFIXES, check_outputs, require_suffix
    from omicport.writers.scan_outputs import saved_file
    from omicport.writers.tables import gmt_writer, table_writer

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
    lines = (
        f"{found.name}, in {counted(len(found.members), 'cohort')}: {', '.join(found.top_genes(GENES_IN_A_LINE).index)}"
        for found in shared
    )
    heading = (
        f"{counted(len(shared), 'consensus attractor')}:" if shared else "No consensus. Try a lower --min-overlap."
    )
    say_rows(heading, lines, len(shared))
    if not out:
        show_or_write(shared.to_frame(top))
        return
    lists = gmt_writer(shared.gene_lists(top), "consensus attractor")
    table = table_writer(shared.to_frame(top))
    write_all({path: lists if path.suffix.lower() == ".gmt" else table for path in out})
