"""``omicport fit``."""

from functools import partial
from pathlib import Path
from typing import Annotated

import involbp
import omicport
from omicport.cli import options
from omicport.cli.messages import say
from omicport.cli.options import output
from omicport_core.errors import about


def run(
    table: options.Table,
    *,
    label: options.Label,
    out: Annotated[Path, output("The model: NAME.json, or NAME.rds for R.", "MODEL")],
    case: options.Case = None,
    control: options.Control = None,
    labels: options.Labels = None,
    features: options.Features = None,
    shared_with: options.SharedWith = None,
    neighbors: options.Neighbors = 4,
    min_features: options.MinFeatures = None,
    eps: options.Eps = 1e-8,
    scale: options.Scale = None,
    reading: options.Reading,
) -> None:
    """Fit an inv-olbp model to cases and controls.

    \b
    Examples:
      omicport fit serum.csv --label diagnosis --case cancer -o model.json
      omicport fit ct.xlsx --scale ct --labels clinic.csv --label y -o m.rds
      omicport fit GSE59856.txt.gz --scale log2 --label "disease state" \\
          --case "pancreatic cancer" --control healthy -o model.json
    """
    from omicport.cli.output import write_all
    from omicport.prepare.cohorts import Labelling, features_file, read_training
    from omicport.writers.outputs import check_outputs, require_suffix

    hp = involbp.Hyperparameters(neighbors, min_features, eps)
    require_suffix(out, (".json", ".rds"), "a model")
    check_outputs([out], [table, labels, features_file(features), shared_with])
    labelling = Labelling(label, labels, case or (), control or ())
    cohort = read_training(table, reading.arguments | {"scale": scale}, labelling, features, shared_with)
    say(*cohort.notes)
    with about(table):
        model = involbp.fit_inv_olbp(cohort.abundances, cohort.classes.labels, hp=hp)
    write_all({out: partial(omicport.save_model, model)})
    say("To learn how well it works, give the same options to: omicport validate")
