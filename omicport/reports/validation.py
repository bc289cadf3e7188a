"""The report of a validation, and the folder that holds all its results."""

import json
from collections.abc import Callable
from functools import partial
from os import PathLike
from pathlib import Path

from involbp.validation import wording
from involbp.validation.findings import Validation
from omicport.plots import classifiers as plots
from omicport.plots.classifiers import Classes
from omicport.reports.page import Record, figure_file, picture, render
from omicport.reports.validation_tables import cohorts_of, validation_summary, validation_tables
from omicport.stored.models import save_model
from omicport.writers.outputs import Writer, text_writer, write_together
from omicport.writers.tables import table_writer
from omicport_core.errors import InputError


def validation_report(
    validation: Validation,
    *,
    inputs: Record | None = None,
    options: Record | None = None,
    classes: Classes | None = None,
) -> str:
    """Make one self-contained HTML page that says whether inv-olbp works on the cohort, and shows why.

    Parameters
    ----------
    validation : Validation
        The result of :func:`involbp.validate`.
    inputs : dict, optional
        The input files to record, by label.
    options : dict, optional
        The options to record, by label.
    classes : two str, optional
        The names of the controls and the cases. By default, those that the model remembers.

    Returns
    -------
    str
        The page, which holds no script and loads nothing.

    Raises
    ------
    InputError
        If ``validation`` is something else.

    See Also
    --------
    save_validation : Write the page together with every table and figure.

    Examples
    --------
    >>> import numpy as np
    >>> from involbp import validate
    >>> result = validate(np.random.default_rng(0).gamma(20, 5, (40, 12)), np.repeat([0, 1], 20), repeats=1)
    >>> "Decision curve" in validation_report(result)
    True
    """
    _require_validation(validation)
    classes = classes or validation.model.classes
    pictures = {name: picture(draw) for name, draw in _drawings(validation, classes).items()}
    values = {"validation": validation, "classes": classes, "pictures": pictures, "wording": wording}
    return render("validation.html", inputs, options, **values)


def save_validation(validation: Validation, folder: str | PathLike[str], *, figures: str = "svg") -> list[Path]:
    """Write all that a paper needs: the report, the locked model, the Methods, and every table and figure.

    Parameters
    ----------
    validation : Validation
        The result of :func:`involbp.validate`.
    folder : str or path-like
        It is made if need be. Files of the same names are replaced, all together or not at all.
    figures : {"svg", "pdf"}, default "svg"
        The figures' format.

    Returns
    -------
    list of Path
        ``report.html``, ``model.json``, ``summary.json``, ``methods.txt``, the CSV tables and the figures.

    Raises
    ------
    InputError
        If the format is unknown, or a file cannot be written.

    See Also
    --------
    validation_report : The page alone, as text.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> import numpy as np
    >>> from involbp import validate
    >>> result = validate(np.random.default_rng(0).gamma(20, 5, (40, 12)), np.repeat([0, 1], 20), repeats=1)
    >>> with TemporaryDirectory() as folder:
    ...     [path.name for path in save_validation(result, folder)][:5]
    ['report.html', 'model.json', 'summary.json', 'methods.txt', 'metrics.csv']
    """
    writers = validation_writers(validation, Path(folder), figures, validation_report(validation))
    write_together(writers)
    return list(writers)


def validation_writers(validation: Validation, folder: Path, figures: str, report: str) -> dict[Path, Writer]:
    if figures not in ("svg", "pdf"):
        raise InputError(f"figures must be 'svg' or 'pdf', not {figures!r}.")
    summary = json.dumps(validation_summary(validation), indent=1, allow_nan=False)
    writers: dict[str, Writer] = {
        "report.html": text_writer(report),
        "model.json": partial(save_model, validation.model),
        "summary.json": text_writer(summary + "\n"),
        "methods.txt": text_writer(validation.methods + "\n"),
    }
    for name, table in validation_tables(validation).items():
        writers[f"{name}.csv"] = table_writer(table)
    for name, draw in _drawings(validation, validation.model.classes).items():
        writers[f"{name}.{figures}"] = partial(_write_figure, draw, figures)
    return {folder / name: writer for name, writer in writers.items()}


def _drawings(validation: Validation, classes: Classes) -> dict[str, Callable[..., object]]:
    drawings: dict[str, Callable[..., object]] = {}
    for name, cohort in cohorts_of(validation).items():
        prefix = "external_" if name == "external" else ""
        drawings[f"{prefix}roc"] = partial(plots.roc, cohort)
        drawings[f"{prefix}scores"] = partial(plots.scores_by_class, cohort, classes)
        drawings[f"{prefix}calibration"] = partial(plots.calibration_curve, cohort)
        drawings[f"{prefix}decision_curve"] = partial(plots.decision_curve, cohort)
    drawings["comparisons"] = partial(plots.driving_comparisons, validation, classes)
    return drawings


def _write_figure(draw: Callable[..., object], file_format: str, path: Path) -> None:
    path.write_bytes(figure_file(draw, file_format))


def _require_validation(validation: object) -> None:
    if not isinstance(validation, Validation):
        raise InputError(f"validation must come from involbp.validate, but it is a {type(validation).__name__}.")
