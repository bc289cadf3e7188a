"""``omicport check``."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from omicport.cli.messages import progress_bar
from omicport.cli.options import option
from omicport_core.errors import InputError


def run(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH]...", help="Recordings (.rds, .mat) or folders of cases. Else the shipped ones."),
    ] = None,
    json: Annotated[Path | None, option("FILE", "Also write the results as JSON.", "--json")] = None,
    recorder: Annotated[
        Literal["r", "matlab"] | None, typer.Option(help="Only print the function that records a run of your own.")
    ] = None,
) -> None:
    """Replay answers recorded in R or MATLAB, and compare.

    The status is 0 if all match, 1 on a mismatch and 2 on bad input.

    \b
    Examples:
      omicport check
      omicport check --recorder r > omicport_record.R
      omicport check my_run.rds --json results.json
    """
    from omicport import parity
    from omicport.cli.output import write_all
    from omicport.writers.outputs import check_outputs, text_writer

    paths = paths or []
    if recorder:
        if paths or json:
            raise InputError("--recorder only prints a function. Give it alone.")
        return print(parity.recorder_source(recorder), end="")
    if json:
        cases = (case for path in paths or [parity.SHIPPED_CASES] for case in path.rglob("*"))
        check_outputs([json], [*paths, *cases])
    with progress_bar("Cases") as progress:
        report = parity.check(*paths, progress=progress)
    if json:
        write_all({json: text_writer(report.to_json())})
    print(report)
    raise typer.Exit(report.exit_code)
