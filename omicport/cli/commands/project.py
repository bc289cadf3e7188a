"""``omicport project``."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import metafeatures
from omicport.cli import options
from omicport.cli.explaining import Everything, say_coherence
from omicport.cli.messages import say, say_rows
from omicport.cli.options import option, output
from omicport_core.errors import about, counted, listed


def run(
    signatures: Annotated[
        Path, Argument(metavar="SIGNATURES", help="What scan or consensus wrote, a GMT file or a list of genes.")
    ],
    table: options.Table,
    *,
    out: Annotated[Path | None, output("NAME.csv, or NAME.h5ad for scanpy. Else the table is printed.")] = None,
    top: Annotated[int, option("N", "The genes to take from each attractor.", min=1)] = 10,
    units: Annotated[
        Literal["expression", "z-score", "rank"],
        Option(help="What to average. z-scores, and ranks within a sample, compare across platforms."),
    ] = "expression",
    everything: Everything = False,
    preparation: options.Preparation,
    read_options: options.ReadOptions,
) -> None:
    """Measure attractors, or any gene lists, in another cohort.

    A signature's value in a sample is the mean of those of its genes that were measured.

    \b
    Examples:
      omicport project breast.scan ovary.tsv -o levels.csv
      omicport project shared.gmt GSE2034.txt.gz --probes GPL96.txt
    """
    from omicport.cli.output import show_or_write, write_all
    from omicport.prepare.gene_matrix import read_expression
    from omicport.prepare.gene_sets import read_signatures
    from omicport.writers.h5ad_file import Cells, h5ad_writer, is_h5ad, require_writable
    from omicport.writers.outputs import TABLE_SUFFIXES, check_outputs
    from omicport.writers.scan_outputs import saved_file

    source = saved_file(signatures)
    if out is not None:
        require_writable(out, TABLE_SUFFIXES, "the result")
        check_outputs([out], [source, table, preparation.probes])
    wanted, notes = read_signatures(source, top, everything)
    say(*notes)
    genes = [gene for names in wanted.values() for gene in names]
    only_genes = units != "rank"  # a rank is among all the genes
    prepared = read_expression(table, read_options.arguments, genes, **preparation.arguments, only_genes=only_genes)
    say(*prepared.notes)
    with about(table):
        projection = metafeatures.project(prepared.values, wanted, units=units)

    coverage = projection.coverage
    partial = coverage[coverage["found"] < coverage["genes"]].sort_values("found", kind="stable")
    say_rows(
        f"Found {coverage['found'].sum():,} of the {counted(coverage['genes'].sum(), 'gene')} in "
        f"{counted(len(coverage), 'signature')}{':' if len(partial) else '.'}",
        (f"{row.Index}: {row.found} of {row.genes}, lacking {listed(row.missing)}" for row in partial.itertuples()),
        len(partial),
    )
    say_coherence(projection.coherence)
    if out is not None and is_h5ad(out):
        write_all({out: h5ad_writer(projection, Cells(table, prepared.values, prepared.annotations), "signatures")})
    else:
        show_or_write(projection.scores.T.rename_axis("sample"), out)
