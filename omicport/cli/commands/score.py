"""``omicport score``."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import involbp
import omicport
from omicport.cli import options
from omicport.cli.messages import say
from omicport.cli.options import output
from omicport.cli.study_options import STUDY_TERMS, AcceptUnusual
from omicport_core.errors import InputError, counted, in_terms, listed


@in_terms(STUDY_TERMS)
def run(
    model: Annotated[Path, Argument(metavar="MODEL", help="A .json or .rds model, from omicport fit or from R.")],
    table: options.Table,
    *,
    out: Annotated[Path | None, output("Write the scores here, instead of printing them.")] = None,
    partial_panel: options.PartialPanel = False,
    accept_unusual: AcceptUnusual = False,
    scale: Annotated[options.ScaleName | None, Option(help="What the file holds, if not as in training.")] = None,
    read_options: options.ReadOptions,
) -> None:
    """Score and call samples with an inv-olbp model.

    A score above the model's threshold is called a case. The flag column marks samples whose score cannot be trusted.

    \b
    Examples:
      omicport score model.json plate.xlsx
      omicport score model.rds qpcr.csv --scale ct -o scores.csv
    """
    from omicport.cli.output import show_or_write
    from omicport.prepare.scales import read_plate, scale_note
    from omicport.writers.outputs import check_table_output

    check_table_output(out, [model, table])
    fitted = omicport.load_model(model)
    plate, used_scale = read_plate(table, read_options.arguments, scale, fitted)
    say(plate.description)
    note = scale_note(used_scale) if scale is None and used_scale != "linear" else ""
    try:
        scores = involbp.score_panel(
            fitted, plate.by_sample, partial_panel=partial_panel, accept_unusual=accept_unusual
        )
    except InputError as error:
        raise InputError(f"{table}: {error} {note}".rstrip()) from error
    if note:
        say(note)
    flagged = scores.index[scores["flag"] != ""]
    if len(flagged):
        say(f"Warning: {counted(len(flagged), 'score')} cannot be trusted; see the flag column: {listed(flagged)}.")
    show_or_write(scores.rename_axis("sample"), out)
