"""The options that several commands share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from omicport.prepare.name_lists import names_in


def option(metavar: str, help: str, *names: str, **settings: Any) -> Any:
    return Option(*names, metavar=metavar, help=help, **settings)


def output(help: str, metavar: str = "FILE") -> Any:
    return option(metavar, help, "--out", "-o")


def given(**values: object) -> dict[str, str]:
    """The options that were used, for a report to record.

    >>> given(id_column="gene", exclude=["a", "b"], impute=None, take_logs=True)
    {'Id column': 'gene', 'Exclude': 'a, b', 'Take logs': 'yes'}
    """
    return {name.replace("_", " ").capitalize(): _in_words(value) for name, value in values.items() if value}


def _in_words(value: object) -> str:
    if value is True:
        return "yes"
    return ", ".join(value) if isinstance(value, list) else str(value)


ScaleName = Literal["linear", "log2", "log10", "ct"]
Direction = Literal["rows", "columns"]
Merge = Literal["mean", "sum"]

Table = Annotated[
    Path, Argument(metavar="TABLE", help="CSV, TSV, Excel, R, MATLAB, GEO series matrix, GCT, h5ad, 10x or Parquet.")
]
Scale = Annotated[ScaleName | None, Option(help="What the file holds, if not linear abundances.")]

Label = Annotated[str, option("COLUMN", "The column, or GEO characteristic, that holds the classes.")]
Labels = Annotated[Path | None, option("FILE", "A sample sheet to take that column from, matched by id.")]
Case = Annotated[list[str] | None, option("VALUE", "The label of the cases, unless it is 1. Repeatable.")]
Control = Annotated[
    list[str] | None, option("VALUE", "The label of the controls; other samples are left out. Repeatable.")
]
Features = Annotated[str | None, option("FILE|A,B", "Use only these features. A * stands for any text, as in 'hsa-*'.")]
SharedWith = Annotated[Path | None, option("TABLE", "Use only the features that this table has too.")]

Neighbors = Annotated[int, option("P", "Neighbours on the circle: 2, 4, 6 or 8.")]
MinFeatures = Annotated[int | None, option("N", "The fewest features on which the model may score.", min=1)]
Eps = Annotated[float, option("X", "The floor on a bin's standard deviation.")]
Alpha = Annotated[float, option("X", "A higher power gives more, and smaller, gene sets.", min=0)]
RandomSeed = Annotated[int, option("N", "The same seed gives the same result.", min=0)]

Jobs = Annotated[int | None, option("N", "Use at most N cores, instead of all.", "--jobs", "-j", min=1)]
Scheduler = Annotated[str | None, option("ADDRESS", "Run on the Dask cluster at this address.")]
PartialPanel = Annotated[
    bool, Option("--partial-panel", help="Score a table that lacks some of the model's features, as R does.")
]


@dataclass(frozen=True)
class ReadOptions:
    """How to read TABLE. A command takes all of these options with the parameter ``read_options``."""

    samples_in: Annotated[Direction | None, Option(help="Where the samples are.")] = None
    select: Annotated[str | None, option("NAME", "The sheet, variable or layer to read.")] = None
    id_column: Annotated[str | None, option("COLUMN", "The column that names the rows.")] = None
    columns: Annotated[list[str] | None, option("A,B", "Read only these columns: names, parts of them, or 'A*'.")] = (
        None
    )
    exclude: Annotated[list[str] | None, option("A,B", "Samples or features to leave out. A * is any text.")] = None
    keep: Annotated[list[str] | None, option("A,B", "Rows or columns that are measurements, whatever they seem.")] = (
        None
    )
    merge_repeats: Annotated[Merge | None, Option(help="Merge the features that share a name.")] = None
    floor: Annotated[float | None, option("X", "Raise lower values, such as negative intensities, to X.")] = None

    @property
    def arguments(self) -> dict[str, Any]:
        """The same, as ``read_matrix`` takes them."""
        return vars(self) | {name: names_in(getattr(self, name)) for name in ("columns", "exclude", "keep")}


@dataclass(frozen=True)
class ExternalReadOptions:
    """How to read the second cohort of ``validate``."""

    external_scale: Annotated[ScaleName | None, Option(help="What that file holds.")] = None
    external_select: Annotated[str | None, option("NAME", "Its sheet, variable or layer.")] = None
    external_exclude: Annotated[list[str] | None, option("A,B", "Its samples to leave out.")] = None
    external_samples_in: Annotated[Direction | None, Option(help="As --samples-in, for that file.")] = None
    external_id_column: Annotated[str | None, option("COLUMN", "As --id-column.")] = None
    external_columns: Annotated[list[str] | None, option("A,B", "As --columns.")] = None
    external_keep: Annotated[list[str] | None, option("A,B", "As --keep.")] = None
    external_merge_repeats: Annotated[Merge | None, Option(help="As --merge-repeats.")] = None
    external_floor: Annotated[float | None, option("X", "As --floor.")] = None

    @property
    def arguments(self) -> dict[str, Any]:
        """The same, as ``read_matrix`` takes them."""
        values = {name.removeprefix("external_"): value for name, value in vars(self).items()}
        scale = values.pop("scale")
        return ReadOptions(**values).arguments | {"scale": scale}


@dataclass(frozen=True)
class Preparation:
    """What to do to an expression table before attractors are sought or measured in it."""

    normalise: Annotated[bool, Option("--normalise", help="Even out depth and take logs, for raw counts.")] = False
    take_logs: Annotated[bool, Option("--take-logs", help="Use log2(x + 1), for intensities or TPM.")] = False
    as_is: Annotated[bool, Option("--as-is", help="Use the values as they are, even if they are no logs.")] = False
    impute: Annotated[int | None, option("K", "Fill missing values from the K nearest samples.", min=1)] = None
    probes: Annotated[
        Path | None, option("MAP", "Collapse probes to genes by a GEO platform table, or two columns.")
    ] = None
    probe_column: Annotated[str | None, option("COLUMN", "The column of that map that holds the genes.")] = None

    @property
    def arguments(self) -> dict[str, Any]:
        """The same, as ``read_expression`` takes them."""
        return dict(vars(self))
