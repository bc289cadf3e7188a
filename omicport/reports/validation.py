"""The report of a validation."""

from involbp.validation.findings import Validation
from omicport.plots.classifiers import CLASSES, Classes, code_histogram, roc, scores_by_class
from omicport.reports.page import Record, picture, render


def validation_report(
    validation: Validation, *, inputs: Record | None = None, options: Record | None = None, classes: Classes = CLASSES
) -> str:
    """One self-contained HTML page that says whether inv-olbp works on the cohort, and shows why.

    Parameters
    ----------
    validation : Validation
    inputs, options : dict, optional
        What else to record, by label.
    classes : two str
        The names of the controls and the cases.
    """
    parts = {"own": validation, "external": validation.external}
    pictures = {
        name: {"roc": picture(roc, part), "scores": picture(scores_by_class, part, classes)}
        for name, part in parts.items()
        if part is not None
    }
    codes = picture(code_histogram, validation.model, validation.histograms, validation.labels, classes, height=3.8)
    return render(
        "validation.html", inputs, options, validation=validation, classes=classes, pictures=pictures, codes=codes
    )
