"""``omicport explain``."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from omicport.cli import options
from omicport.cli.explaining import Everything, Knowledge, summarise
from omicport.cli.messages import progress_bar, say
from omicport.cli.options import output
from omicport_core.errors import about


def run(
    scan: Annotated[Path, Argument(metavar="SCAN", help="A .scan file, or a folder from scan.")],
    table: options.Table,
    *,
    out: Annotated[
        list[Path] | None,
        output("NAME.html for a report, NAME.csv, NAME.scan, or a folder for the report and all tables.", "OUT"),
    ] = None,
    knowledge: Knowledge,
    everything: Everything = False,
    preparation: options.Preparation,
    read_options: options.ReadOptions,
    jobs: options.Jobs = None,
) -> None:
    """Say which attractors to believe, what they are, and what they go with.

    TABLE is the one that was scanned, prepared in the same way, or another cohort to measure the attractors in.

    \b
    Examples:
      omicport explain tumours.scan tumours.tsv --traits clinical.csv -o explained
      omicport explain tumours.scan tumours.tsv --gene-sets hallmark.gmt -o report.html
      omicport explain tumours.scan trial.rds --survival months,died -o trial
    """
    from metafeatures.interpretation.explanation import explain
    from omicport.cli.long_runs import workers
    from omicport.cli.output import show_or_write, write_all
    from omicport.prepare.context import read_context
    from omicport.prepare.gene_matrix import read_expression
    from omicport.stored.scan_archive import load_scan
    from omicport.writers.explanation_files import contents_by_path, writers_for
    from omicport.writers.outputs import check_outputs
    from omicport.writers.scan_outputs import saved_file

    source = saved_file(scan)
    contents = contents_by_path(out or [], with_enrichment=bool(knowledge.gene_sets))
    check_outputs(list(contents), [source, table, preparation.probes, *knowledge.files])
    saved = load_scan(source)

    with workers(jobs, None):
        prepared = read_expression(table, read_options.arguments, saved.genes, **preparation.arguments, need_logs=True)
        say(*prepared.notes)
        context, notes = read_context(prepared, saved.genes, **knowledge.arguments)
        say(*notes)
        with about(table), progress_bar("Permuted seeds") as progress:
            explanation = explain(saved, prepared.values, context, everything, n_jobs=-1, progress=progress)

    if explanation.projection is not None:
        say(f"{table} does not hold the values that were scanned, so each attractor is measured by its top genes.")
    summarise(explanation)
    if contents:
        inputs = options.given(scan=source, table=table, probes=preparation.probes)
        used = options.given(**read_options.arguments, **preparation.arguments | {"probes": None}, **knowledge.record)
        write_all(writers_for(explanation, contents, inputs, used))
    else:
        show_or_write(explanation.to_frame())
