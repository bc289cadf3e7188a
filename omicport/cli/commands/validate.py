"""``omicport validate``."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

import involbp
from omicport.cli import options
from omicport.cli.messages import progress_bar, say
from omicport.cli.options import option, output
from omicport.cli.study_options import STUDY_TERMS, AcceptUnusual, Settings, Study
from omicport_core.errors import InputError, in_terms, listed

if TYPE_CHECKING:
    from omicport.prepare.cohorts import Cohort


@in_terms(STUDY_TERMS)
def run(
    table: options.Table,
    *,
    study: Study,
    out: Annotated[
        Path | None, output("A report, NAME.html, or a folder for it with the model, tables and figures.", "PATH")
    ] = None,
    figures: Annotated[Literal["svg", "pdf"], Option(help="The format of the figures in that folder.")] = "svg",
    prevalence: Annotated[
        float | None, option("SHARE", "The share of cases where the test would be used, such as 0.02.")
    ] = None,
    external: Annotated[Path | None, option("TABLE", "Also score this cohort with the locked model.")] = None,
    external_labels: Annotated[Path | None, option("FILE", "Its sample sheet, if it has its own.")] = None,
    external_reading: options.ExternalReadOptions,
    partial_panel: options.PartialPanel = False,
    accept_unusual: AcceptUnusual = False,
    folds: Annotated[int, option("N", "Folds of cross-validation.", min=2)] = 5,
    repeats: Annotated[int, option("N", "Times to repeat it.", min=1)] = 10,
    permutations: Annotated[int, option("N", "Shuffles of the labels, for the p-value.", min=0)] = 200,
    random_seed: options.RandomSeed = 0,
    settings: Settings,
    read_options: options.ReadOptions,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Learn how well inv-olbp works on your cohort.

    Everything is refitted in each fold, beside an ordinary linear model.

    \b
    Examples:
      omicport validate serum.csv --label diagnosis --case cancer -o a.html
      omicport validate serum.csv --label y --group patient --external b.csv
      omicport validate serum.csv --label y --threshold sensitivity=0.9 \\
          --prevalence 0.02 --figures pdf -o paper
    """
    from omicport.cli.long_runs import workers

    fitting = settings.arguments
    if not external and (external_labels or any(vars(external_reading).values()) or partial_panel or accept_unusual):
        raise InputError("--partial-panel, --accept-unusual and the --external-… options need a cohort in --external.")
    sources = [table, *study.files, external, external_labels]
    if out is not None:
        _check_destination(out, sources)

    with workers(jobs, scheduler):
        cohort, description = study.read(table, read_options)
        other = None
        if external:
            other = _read_external(external, external_reading, external_labels, study, cohort)
        with _naming_the_file(table, external), progress_bar("Folds") as progress:
            validation = involbp.validate(
                cohort.abundances,
                cohort.classes.labels,
                **description,
                **fitting,
                prevalence=prevalence,
                folds=folds,
                repeats=repeats,
                permutations=permutations,
                external=other,
                partial_panel=partial_panel,
                accept_unusual=accept_unusual,
                random_state=random_seed,
                n_jobs=-1,
                progress=progress,
            )
    if validation.grouped_by:
        say(
            f"Samples with the same {listed(validation.grouped_by)} are much more alike than others of their class, so "
            "they were kept on one side of every split. --group none changes that."
        )
    if out is not None:
        from omicport.reports import validation_report

        groups = description["groups"]
        inputs = options.given(table=table, labels=study.labels, external=external, external_labels=external_labels)
        used = options.given(
            label=study.label,
            group=study.group if groups is None else groups.name,
            not_batch=study.not_batch,
            features=study.features,
            shared_with=study.shared_with,
            **read_options.arguments,
            scale=study.scale,
            **vars(external_reading),
            partial_panel=partial_panel,
            accept_unusual=accept_unusual,
        )
        _write(validation, validation_report(validation, inputs=inputs, options=used), out, figures, sources)
    print(validation)


def _check_destination(out: Path, sources: list[Path | None]) -> None:
    from omicport.writers.outputs import check_outputs, is_folder, require_suffix

    if not is_folder(out):
        require_suffix(out, (".html",), "a report")
    check_outputs([out / "report.html" if is_folder(out) else out], sources)


def _read_external(
    path: Path, read_options: options.ExternalReadOptions, sheet: Path | None, study: Study, training: "Cohort"
) -> tuple[Any, ...]:
    """The cohort, as ``validate`` takes it."""
    from omicport.prepare.cohorts import read_external
    from omicport.prepare.groups import NO_GROUP, external_annotations

    labelling = replace(study.labelling, sheet=sheet or study.labels, group=None)
    cohort = read_external(path, read_options.arguments, labelling, training.abundances.columns)
    say(*cohort.notes)
    annotations = None if study.group == NO_GROUP else external_annotations(cohort.facts, training.facts.columns)
    return cohort.abundances, cohort.classes.labels, annotations


@contextmanager
def _naming_the_file(table: Path, external: Path | None) -> Iterator[None]:
    from involbp.validation.external import ExternalCohortError

    try:
        with in_terms({"2 ** -Ct": "--external-scale ct"}):
            yield
    except InputError as error:
        source = external if isinstance(error, ExternalCohortError) else table
        raise InputError(f"{source}: {error}") from error


def _write(validation: "involbp.Validation", report: str, out: Path, figures: str, sources: list[Path | None]) -> None:
    from omicport.cli.output import write_all
    from omicport.reports.validation import validation_writers
    from omicport.writers.outputs import check_outputs, is_folder, text_writer

    writers = validation_writers(validation, out, figures, report) if is_folder(out) else {out: text_writer(report)}
    check_outputs(writers, sources)
    write_all(writers)
