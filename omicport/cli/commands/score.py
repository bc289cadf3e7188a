"""``omicport score``."""

from pathlib import Path
from typing import Annotated

from typer import Argument

import involbp
import omicport
from omicport.cli import options
from omicport.cli.messages import say
from omicport.cli.options import output
from omicport_core.errors import about, counted, listed


def run(
    model: Annotated[Path, Argument(metavar="MODEL", help="A .json or .rds model, from omicport fit or from R.")],
    table: options.Table,
    *,
    out: Annotated[Path | None, output("Write the scores here, instead of printing them.")] = None,
    partial_panel: options.PartialPanel = False,
    scale: options.Scale = None,
    reading: options.Reading,
) -> None:
    """Score samples with an inv-olbp model.

    A score above 0 is on the cases' side. The flag column marks samples whose score cannot be trusted.

    \b
    Examples:
      omicport score model.json plate.xlsx
      omicport score model.rds qpcr.csv --scale ct -o scores.csv
    """
    from omicport.cli.output import show_or_write
    from omicport.prepare.cohorts import read_abundances
    from omicport.writers.outputs import check_table_output

    check_table_output(out, [model, table])
    fitted = omicport.load_model(model)
    study = read_abundances(table, reading.arguments | {"scale": scale, "features": fitted.order_perm})
    say(study.description)
    with about(table):
        scores = involbp.score_panel(fitted, study.by_sample, partial_panel=partial_panel)
    if len(flagged := scores.index[scores["flag"] != ""]):
        say(f"Warning: {counted(len(flagged), 'score')} cannot be trusted; see the flag column: {listed(flagged)}.")
    show_or_write(scores.rename_axis("sample"), out)
