"""``omicport fit``."""

from functools import partial
from pathlib import Path
from typing import Annotated

import involbp
import omicport
from omicport.cli import options
from omicport.cli.messages import say
from omicport.cli.options import output
from omicport.cli.study_options import STUDY_TERMS, Settings, Study
from omicport_core.errors import about, in_terms


@in_terms(STUDY_TERMS)
def run(
    table: options.Table,
    *,
    out: Annotated[Path, output("The model: NAME.json, or NAME.rds for R.", "MODEL")],
    study: Study,
    settings: Settings,
    read_options: options.ReadOptions,
) -> None:
    """Fit an inv-olbp model to cases and controls.

    The model remembers the scale, the class names, the threshold, and what sound samples look like.

    \b
    Examples:
      omicport fit serum.csv --label diagnosis --case cancer -o model.json
      omicport fit ct.xlsx --scale ct --labels clinic.csv --label y -o m.rds
      omicport fit GSE59856.txt.gz --scale log2 --label "disease state" \\
          --case "pancreatic cancer" --control healthy -o model.json
    """
    from omicport.cli.output import write_all
    from omicport.writers.outputs import check_outputs, require_suffix

    fitting = settings.arguments
    require_suffix(out, (".json", ".rds"), "a model")
    check_outputs([out], [table, *study.files])
    cohort, description = study.read(table, read_options)
    with about(table):
        model = involbp.fit_panel(cohort.abundances, cohort.classes.labels, **description, **fitting)
    if model.threshold:
        say(f"A score above {model.threshold:.4g} is called {model.classes[1]!r}.")
    write_all({out: partial(omicport.save_model, model)})
    say("To learn how well it works, give the same options to: omicport validate")
