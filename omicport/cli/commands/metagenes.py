"""``omicport metafeatures``."""

import sys
from contextlib import nullcontext, redirect_stdout
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

import metafeatures
from omicport.cli import options
from omicport.cli.messages import progress_bar, say, say_rows
from omicport.cli.options import option, output
from omicport.prepare.name_lists import names_in
from omicport_core.errors import InputError, about, counted

_MANY_RUNS = 100  # fewer take moments, and need no checkpoint


def run(
    table: options.Table,
    *,
    out: Annotated[
        Path | None, output("A .mat or .h5ad file, a folder for tables, or NAME.csv. Else M is printed.", "OUT")
    ] = None,
    seeds: Annotated[list[str] | None, option("A,B", "Start one run from each of these genes.")] = None,
    start: Annotated[
        str | None, option("HOW", "random (the default), robust (every gene), or a file of weights.")
    ] = None,
    replicates: Annotated[int, option("N", "The number of random starts.", min=1)] = 1,
    random_seed: options.RandomSeed = 0,
    alpha: options.Alpha = 5,
    return_unique: Annotated[bool, Option(help="Drop results that repeat another.")] = True,
    unique_tolerance: Annotated[float, option("R", "The correlation of a repeat.", min=0, max=1)] = 0.98,
    max_iter: Annotated[int, option("N", "The most iterations in a run.", min=1)] = 100,
    tolerance: Annotated[float, option("X", "Stop when the weights move less.", min=0)] = 1e-6,
    display: Annotated[Literal["off", "iter"], Option(help="List every iteration.")] = "off",
    preparation: options.Preparation,
    read_options: options.ReadOptions,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Find metagenes as MATLAB's metafeatures is documented to.

    \b
    Examples:
      omicport metafeatures tcga.csv --seeds ERBB2,ESR1 --impute 3 -o out.mat
      omicport metafeatures tcga.csv --replicates 20 --random-seed 7 -o out
      omicport metafeatures tcga.csv --start robust -o out.mat
    """
    from omicport.cli.long_runs import resumable, workers
    from omicport.cli.output import show_or_write, write_all
    from omicport.cli.summaries import metagene_summaries
    from omicport.prepare.gene_matrix import read_expression
    from omicport.prepare.seed_genes import chosen_starts
    from omicport.writers import metagene_files
    from omicport.writers.h5ad_file import Cells
    from omicport.writers.outputs import check_outputs

    starts = chosen_starts(names_in(seeds) if seeds else None, start, replicates)
    paths = [] if out is None else metagene_files.paths_for(out)
    check_outputs(paths, [table, preparation.probes, starts.file])

    with workers(jobs, scheduler):
        prepared = read_expression(table, read_options.arguments, starts.seeds, **preparation.arguments)
        say(*prepared.notes)
        expression = prepared.values
        controls = {"MaxIter": max_iter, "Tolerance": tolerance, "Streams": random_seed}
        arguments: dict[str, Any] = {
            "Start": starts.among(prepared.genes, table),
            "Replicates": replicates,
            "Alpha": alpha,
            "ReturnUnique": return_unique,
            "UniqueTolerance": unique_tolerance,
        }
        if starts.keyword == "random":
            say(f"{counted(replicates, 'random start')}, from --random-seed {random_seed}.")
        long = starts.keyword == "robust" or replicates >= _MANY_RUNS
        keeping = resumable("metafeatures", table, out, expression, arguments | controls) if long else nullcontext()
        with keeping as journal:
            with about(table), progress_bar("Runs") as progress, redirect_stdout(sys.stderr):
                result = metafeatures.metafeatures(
                    expression,
                    **arguments,
                    Options=controls | {"Display": display, "UseParallel": True},
                    progress=progress,
                    journal=journal,
                )
            if not len(result.M):
                raise InputError(f"{table}: no run gave a metafeature. Start from genes that vary between samples.")
            say_rows(
                f"{counted(len(result.M), 'metafeature')} from {counted(len(result.runs), 'run')}:",
                metagene_summaries(result),
                len(result.M),
            )
            if paths:
                write_all(metagene_files.writers_for(result, paths, Cells(table, expression, prepared.annotations)))
            else:
                show_or_write(metagene_files.metagenes(result))
