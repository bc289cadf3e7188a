"""The options that ``fit`` and ``validate`` share, and the reading of the training set that they describe."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from omicport.cli import options
from omicport.cli.messages import say
from omicport.cli.options import option
from omicport_core.errors import about

if TYPE_CHECKING:
    from omicport.prepare.cohorts import Cohort, Labelling

# What the library's messages pass to `term`, and what a user of these commands knows it as.
STUDY_TERMS = {
    "threshold": "--threshold",
    "prevalence": "--prevalence",
    "folds=": "--folds ",
    "accept_unusual=True": "--accept-unusual",
    "annotations.drop(columns=NAME)": "--not-batch NAME",
    "annotations=None": "--group none",
}

AcceptUnusual = Annotated[
    bool, Option("--accept-unusual", help="Score and flag a table that is unlike the training set.")
]


@dataclass(frozen=True)
class Study:
    """Which samples and features to learn from."""

    label: options.Label
    case: options.Case = None
    control: options.Control = None
    labels: options.Labels = None
    group: Annotated[
        str | None, option("COLUMN", "Each sample's patient or batch. Else it is found; 'none' stops that.")
    ] = None
    not_batch: Annotated[
        list[str] | None, option("A,B", "Columns that are no patient or batch, such as a subtype.")
    ] = None
    features: options.Features = None
    shared_with: options.SharedWith = None
    scale: options.Scale = None

    @property
    def files(self) -> list[Path | None]:
        """The inputs, which no output may replace."""
        from omicport.prepare.cohorts import features_file

        return [self.labels, features_file(self.features), self.shared_with]

    @property
    def labelling(self) -> "Labelling":
        from omicport.prepare.cohorts import Labelling

        return Labelling(self.label, self.labels, self.case or (), self.control or (), self.group)

    def read(self, table: Path, read_options: options.ReadOptions) -> tuple["Cohort", dict[str, Any]]:
        """The training set, and the arguments that describe it to ``fit_panel`` or ``validate``."""
        from omicport.prepare.cohorts import read_training
        from omicport.prepare.groups import relations_of
        from omicport.prepare.name_lists import names_in

        arguments = read_options.arguments | {"scale": self.scale}
        cohort = read_training(table, arguments, self.labelling, self.features, self.shared_with)
        say(*cohort.notes)
        with about(self.labels or table):
            relations = relations_of(cohort.facts, self.label, self.group, names_in(self.not_batch))
        say(*relations.notes)
        return cohort, {
            "groups": relations.groups,
            "annotations": relations.annotations,
            "classes": (" or ".join(cohort.classes.control), " or ".join(cohort.classes.case)),
            "scale": self.scale,
        }


@dataclass(frozen=True)
class Settings:
    """How to fit the model."""

    threshold: Annotated[str, option("RULE", "A number, youden, sensitivity=0.9 or specificity=0.95.")] = "0"
    neighbors: options.Neighbors = 4
    min_features: options.MinFeatures = None
    eps: options.Eps = 1e-8

    @property
    def arguments(self) -> dict[str, Any]:
        """The same, checked, as ``fit_panel`` and ``validate`` take them."""
        from involbp import Hyperparameters
        from involbp.decisions import checked_threshold

        checked_threshold(self.threshold)
        return {"hp": Hyperparameters(self.neighbors, self.min_features, self.eps), "threshold": self.threshold}
