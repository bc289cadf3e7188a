"""``omicport project``."""

from pathlib import Path
from typing import Annotated

from typer import Argument

import metafeatures
from omicport.cli import options
from omicport.cli.messages import about, say_rows
from omicport.cli.options import option, output
from omicport_core.errors import counted, listed


def run(
    signatures: Annotated[
        Path, Argument(metavar="SIGNATURES", help="What scan or consensus wrote, a GMT file or a list of genes.")
    ],
    table: options.Table,
    out: Annotated[Path | None, output("Write the table here, instead of printing it.")] = None,
    top: Annotated[int, option("N", "The genes to take from each attractor.", min=1)] = 10,
    take_logs: options.TakeLogs = False,
    impute: options.Impute = None,
    probes: options.Probes = None,
    samples_in: options.SamplesIn = None,
    select: options.Select = None,
    id_column: options.IdColumn = None,
    exclude: options.Exclude = None,
) -> None:
    """Measure attractors, or any gene lists, in another cohort.

    A signature's value in a sample is the mean of those of its genes that were measured.

    \b
    Examples:
      omicport project breast.scan ovary.tsv -o levels.csv
      omicport project shared.gmt GSE2034.txt.gz --probes GPL96.txt
    """
    from omicport.prepare.gene_matrix import read_expression
    from omicport.prepare.signatures import read_signatures
    from omicport.writers.outputs import check_table_output
    from omicport.writers.scan_outputs import saved_file
    from omicport.writers.tables import show_or_write

    source = saved_file(signatures)
    check_table_output(out, [source, table, probes])
    wanted = read_signatures(source, top)
    genes = [gene for names in wanted.values() for gene in names]
    reading = options.reading(samples_in, select, id_column, exclude)
    # A gap matters only in a gene that is used.
    expression = read_expression(table, reading, take_logs, impute, probes, genes, keep_gaps=True)
    with about(table):
        projection = metafeatures.project(expression, wanted)

    coverage = projection.coverage
    partial = coverage[coverage["found"] < coverage["genes"]].sort_values("found", kind="stable")
    say_rows(
        f"Found {coverage['found'].sum():,} of the {counted(coverage['genes'].sum(), 'gene')} in "
        f"{counted(len(coverage), 'signature')}{':' if len(partial) else '.'}",
        (f"{row.Index}: {row.found} of {row.genes}, lacking {listed(row.missing)}" for row in partial.itertuples()),
        len(partial),
    )
    show_or_write(projection.scores.T.rename_axis("sample"), out)
