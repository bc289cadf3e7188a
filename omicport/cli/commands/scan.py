"""``omicport scan``."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import metafeatures
from omicport.cli import options
from omicport.cli.explaining import Everything, Knowledge, summarise
from omicport.cli.messages import GENES_IN_A_LINE, progress_bar, say, say_rows
from omicport.cli.options import option, output
from omicport.cli.search_options import Search
from omicport_core.errors import InputError, about, counted

_GENES_IN_A_SPAN = 10  # a region's cytoband spans at least so many, however few are listed


def run(
    table: options.Table,
    *,
    out: Annotated[
        list[Path] | None,
        output("NAME.scan to save it, NAME.html, NAME.csv, a folder for all three, or NAME.h5ad. Repeatable.", "OUT"),
    ] = None,
    search: Search,
    genome: Annotated[
        Path | None, option("FILE", "Find amplicons instead, by this table of gene, chromosome and start.")
    ] = None,
    by: Annotated[
        str | None, option("COLUMN", "Scan each group apart, such as each patient, and take the consensus.")
    ] = None,
    top: Annotated[int, option("N", "The genes to list for each attractor.", min=1)] = 10,
    assess: Annotated[bool, Option(help="Tell credible attractors from chance, by a scan of permuted data.")] = True,
    everything: Everything = False,
    knowledge: Knowledge,
    preparation: options.Preparation,
    read_options: options.ReadOptions,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Find every attractor in a cohort, and say which to believe. A scan that is stopped resumes.

    \b
    Examples:
      omicport scan tumours.tsv -o tumours
      omicport scan GSE2034.txt.gz --take-logs --probes GPL96.txt -o a.scan
      omicport scan tumours.tsv --genome positions.csv -o amplicons.csv
      omicport scan filtered_feature_bc_matrix --normalise -o cells.h5ad
      omicport scan atlas.h5ad --by patient -o shared
    """
    from metafeatures.discovery.advice import without_advice
    from metafeatures.interpretation.explanation import explain
    from omicport.cli.grouped_scan import scan_groups
    from omicport.cli.long_runs import resumable, workers
    from omicport.cli.output import show_or_write, write_all
    from omicport.prepare.context import read_context
    from omicport.prepare.gene_matrix import read_expression
    from omicport.readers import read_genome
    from omicport.writers import consensus_files, scan_outputs
    from omicport.writers.h5ad_file import Cells
    from omicport.writers.outputs import check_outputs

    if genome and knowledge != Knowledge():
        raise InputError("--genome gives regions, which are not explained. Drop --traits, --gene-sets and their like.")
    if by and (genome or knowledge != Knowledge()):
        raise InputError("--by gives a consensus, which is not explained. Drop --genome, --traits and their like.")
    method = search.arguments if genome is None else search.local_arguments
    paths = consensus_files.paths_for(out or []) if by else scan_outputs.paths_for(out or [], local=genome is not None)
    check_outputs(paths, [table, preparation.probes, genome, *knowledge.files])
    positions = None if genome is None else read_genome(genome)

    with workers(jobs, scheduler):
        genes = (search.arguments["seeds"] or ()) if positions is None else positions.index
        prepared = read_expression(table, read_options.arguments, genes, **preparation.arguments, need_logs=True)
        say(*prepared.notes)
        expression = prepared.values
        if positions is not None:
            _scan_locally(table, expression, positions, method, top, out[0] if out else None, paths)
            return

        suited = search.suited_to(prepared.single_cell)
        if suited != search:
            say("These seem to be single cells, so each programme gets its own α. --alpha 5 sets one for all.")
        method = suited.arguments
        cells = Cells(table, expression, prepared.annotations)
        if by:
            scan_groups(cells, by, method, paths, top)
            return

        context, notes = read_context(prepared, **knowledge.arguments)
        say(*notes)
        with resumable("scan", table, out[0] if out else None, expression, method) as journal:
            with about(table), progress_bar("Seeds") as progress, without_advice():
                scan = metafeatures.scan_attractors(expression, **method, n_jobs=-1, progress=progress, journal=journal)
            _count_seeds(scan)
            with about(table), progress_bar("Permuted seeds") as progress:
                explanation = explain(scan, expression, context, everything, assess, n_jobs=-1, progress=progress)
            summarise(explanation)
            say(*explanation.scan.advice)
            inputs = options.given(table=table, probes=preparation.probes)
            used = options.given(
                **read_options.arguments, **preparation.arguments | {"probes": None}, rank_based=search.rank_based
            )
            used |= options.given(**knowledge.record)
            if paths:
                write_all(scan_outputs.writers_for(explanation, paths, top, everything, cells, inputs, used))
            else:
                show_or_write(explanation.scan.to_frame(top, everything=everything))


def _scan_locally(
    table: Path, expression: Any, genome: Any, method: dict[str, Any], top: int, out: Path | None, paths: list[Path]
) -> None:
    from omicport.cli.long_runs import resumable
    from omicport.cli.output import show_or_write
    from omicport.writers.scan_outputs import region_table

    search = method | {"genome": genome.to_csv()}  # another genome is another search
    with resumable("scan", table, out, expression, search) as journal:
        with about(table), progress_bar("Seeds") as progress:
            regions = metafeatures.scan_local_attractors(
                expression,
                genome,
                **method,
                top=max(top, _GENES_IN_A_SPAN),
                n_jobs=-1,
                progress=progress,
                journal=journal,
            )
        lines = (_line(region.cytoband, region.score, region.genes) for region in regions)
        say_rows(f"{counted(len(regions), 'region')}, best first:", lines, len(regions))
        show_or_write(region_table(regions, top), *paths)


def _count_seeds(scan: "metafeatures.Scan") -> None:
    outcomes = ", ".join(f"{count:,} {outcome}" for outcome, count in scan.seeds["outcome"].value_counts().items())
    say(f"Seeds: {outcomes}.")


def _line(name: str, strength: float, genes: Iterable[str]) -> str:
    return f"{name} ({strength:.2f}): {', '.join(islice(genes, GENES_IN_A_LINE))}"
