"""``omicport metafeatures``."""

import sys
from contextlib import nullcontext, redirect_stdout
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

import metafeatures
from omicport.cli import options
from omicport.cli.messages import about, progress_bar, say, say_rows
from omicport.cli.options import names_in, option, output
from omicport_core.errors import InputError, counted, listed

_MANY_RUNS = 100  # fewer take moments, and need no checkpoint


def run(
    table: options.Table,
    out: Annotated[
        Path | None, output("A .mat file, a folder for tables, or NAME.csv. Else M is printed.", "OUT")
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
    impute: options.Impute = None,
    probes: options.Probes = None,
    samples_in: options.SamplesIn = None,
    select: options.Select = None,
    id_column: options.IdColumn = None,
    exclude: options.Exclude = None,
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
    from omicport.cli import metagene_files
    from omicport.cli.expression import read_expression
    from omicport.cli.outputs import check_outputs, write_all
    from omicport.cli.tables import show_or_write
    from omicport.cli.workers import resumable, workers

    genes = names_in(seeds)
    if seeds and (start or not genes):
        raise InputError("--seeds takes gene names, and stands in place of --start. Give one or the other.")
    keyword = None if genes else (start or "random").lower()
    start_file = Path(start) if start and keyword not in ("random", "robust") else None
    if replicates > 1 and keyword != "random":
        raise InputError("--replicates applies only to random starts. Drop it: other starts set the number of runs.")
    paths = [] if out is None else metagene_files.paths_for(out)
    check_outputs(paths, [table, probes, start_file])

    with workers(jobs, scheduler):
        reading = options.reading(samples_in, select, id_column, exclude)
        expression = read_expression(table, reading, impute, probes, genes)
        controls = {"MaxIter": max_iter, "Tolerance": tolerance, "Streams": random_seed}
        arguments: dict[str, Any] = {
            "Start": _weights(start_file, expression) if start_file else keyword or _known(genes, expression, table),
            "Replicates": replicates,
            "Alpha": alpha,
            "ReturnUnique": return_unique,
            "UniqueTolerance": unique_tolerance,
        }
        if keyword == "random":
            say(f"{counted(replicates, 'random start')}, from --random-seed {random_seed}.")
        long = keyword == "robust" or replicates >= _MANY_RUNS
        with (
            resumable("metafeatures", table, out, expression, arguments | controls)
            if long
            else nullcontext() as journal
        ):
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
                metagene_files.summaries(result),
                len(result.M),
            )
            if paths:
                write_all(metagene_files.writers_for(result, paths))
            else:
                show_or_write(metagene_files.metagenes(result))


def _known(seeds: list[str], expression: Any, table: Path) -> list[str]:
    from metafeatures.expression import gene_row

    with about(table):
        return [expression.index[gene_row(expression.index, seed, "--seeds")] for seed in seeds]


def _weights(path: Path, expression: Any) -> Any:
    """Starting weights, with a row for each gene and a column for each run. Genes that are not listed start at 0."""
    from omicport.readers import read_matrix

    if not path.exists():
        raise InputError(f"--start must be random, robust or a file, not {str(path)!r}. Gene names go in --seeds.")
    weights = read_matrix(path, some_features=expression.index, convention="columns", allow_missing=False).by_feature
    if len(unknown := weights.index.difference(expression.index)):
        raise InputError(f"{path} has weights for {listed(unknown)}, which the table lacks. Use the table's names.")
    return weights.reindex(expression.index, fill_value=0)
