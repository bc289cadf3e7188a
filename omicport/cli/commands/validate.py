"""``omicport validate``."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import involbp
from omicport.cli import options
from omicport.cli.messages import progress_bar, say
from omicport.cli.options import option, output
from omicport_core.errors import InputError, about


def run(
    table: options.Table,
    *,
    label: options.Label,
    out: Annotated[Path | None, output("Write a report, NAME.html.", "REPORT")] = None,
    case: options.Case = None,
    control: options.Control = None,
    labels: options.Labels = None,
    group: Annotated[
        str | None, option("COLUMN", "Keep each patient or batch on one side of every split, or none.")
    ] = None,
    features: options.Features = None,
    shared_with: options.SharedWith = None,
    external: Annotated[Path | None, option("TABLE", "Also score this cohort with the frozen model.")] = None,
    external_labels: Annotated[Path | None, option("FILE", "Its sample sheet, if it has its own.")] = None,
    external_reading: options.ExternalReading,
    partial_panel: options.PartialPanel = False,
    folds: Annotated[int, option("N", "Folds of cross-validation.", min=2)] = 5,
    repeats: Annotated[int, option("N", "Times to repeat it.", min=1)] = 10,
    permutations: Annotated[int, option("N", "Shuffles of the labels, for the p-value.", min=0)] = 200,
    random_seed: options.RandomSeed = 0,
    neighbors: options.Neighbors = 4,
    min_features: options.MinFeatures = None,
    eps: options.Eps = 1e-8,
    scale: options.Scale = None,
    reading: options.Reading,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Learn how well inv-olbp works on your cohort.

    Everything is refitted in each fold, beside an ordinary linear model.

    \b
    Examples:
      omicport validate serum.csv --label diagnosis --case cancer -o a.html
      omicport validate serum.csv --label y --group patient --external b.csv
    """
    from omicport.cli.long_runs import workers
    from omicport.cli.output import write_all
    from omicport.prepare.cohorts import Labelling, features_file, read_external, read_training
    from omicport.prepare.groups import groups_of
    from omicport.writers.outputs import check_outputs, require_suffix, text_writer

    hp = involbp.Hyperparameters(neighbors, min_features, eps)
    if not external and (external_labels or any(vars(external_reading).values()) or partial_panel):
        raise InputError("--partial-panel and the --external-… options need a cohort in --external.")
    if out is not None:
        require_suffix(out, (".html",), "a report")
        check_outputs([out], [table, labels, features_file(features), shared_with, external, external_labels])

    with workers(jobs, scheduler):
        labelling = Labelling(label, labels, case or (), control or (), group)
        cohort = read_training(table, reading.arguments | {"scale": scale}, labelling, features, shared_with)
        say(*cohort.notes)
        with about(labels or table):
            groups = groups_of(cohort.facts, group)
        other = None
        if external:
            with about(table):
                model = involbp.fit_inv_olbp(cohort.abundances, cohort.classes.labels, hp=hp)
            its_labelling = replace(labelling, sheet=external_labels or labels, group=None)
            other = read_external(external, external_reading.arguments, its_labelling, model, partial_panel)
            say(*other.notes)
        with about(table), progress_bar("Folds") as progress:
            validation = involbp.validate(
                cohort.abundances,
                cohort.classes.labels,
                groups=groups,
                hp=hp,
                folds=folds,
                repeats=repeats,
                permutations=permutations,
                external=None if other is None else (other.abundances, other.classes.labels),
                partial_panel=partial_panel,
                random_state=random_seed,
                n_jobs=-1,
                progress=progress,
            )
    if out is not None:
        from omicport.reports import validation_report

        inputs = options.given(table=table, labels=labels, external=external, external_labels=external_labels)
        used = options.given(
            label=label,
            group=None if groups is None else groups.name,
            features=features,
            shared_with=shared_with,
            **reading.arguments,
            scale=scale,
            **vars(external_reading),
            partial_panel=partial_panel,
        )
        names = (" or ".join(cohort.classes.control), " or ".join(cohort.classes.case))
        write_all({out: text_writer(validation_report(validation, inputs=inputs, options=used, classes=names))})
    print(validation)
