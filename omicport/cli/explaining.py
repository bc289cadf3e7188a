"""What ``scan`` and ``explain`` share: the options that explain attractors, and the summary."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from omicport.cli.messages import GENES_IN_A_LINE, say, say_rows
from omicport.cli.options import option
from omicport_core.errors import counted, listed

if TYPE_CHECKING:
    from metafeatures.interpretation.explanation import Explanation, Programme

Everything = Annotated[bool, Option("--all", help="Include the attractors that are not credible.")]


@dataclass(frozen=True)
class Knowledge:
    """What the user knows beside the table."""

    gene_sets: Annotated[list[Path] | None, option("GMT", "Gene sets to name the attractors by. Repeatable.")] = None
    traits: Annotated[Path | None, option("FILE", "A sample sheet, to add to the table's own annotations.")] = None
    survival: Annotated[
        str | None, option("TIME,EVENT", "The two annotations that hold survival. EVENT=VALUE names the event.")
    ] = None
    batch: Annotated[
        list[str] | None, option("A,B", "The technical annotations, unless named like batch, plate or run.")
    ] = None

    @property
    def arguments(self) -> dict[str, Any]:
        """The same, as ``read_context`` takes them."""
        return dict(vars(self))

    @property
    def files(self) -> list[Path | None]:
        return [*(self.gene_sets or ()), self.traits]

    @property
    def record(self) -> dict[str, Any]:
        """The same, as a report records them."""
        return self.arguments | {"gene_sets": [str(path) for path in self.gene_sets or ()]}


def summarise(explanation: "Explanation") -> None:
    """Print the credible attractors, and count the rest."""
    scan = explanation.scan
    if not scan:
        say("No attractor. Try a lower --alpha.")
        return

    found, credible = counted(len(scan), "attractor"), scan.credible
    if scan.assessment is None:
        heading = f"{found}, not assessed, strongest first:"
    elif credible:
        heading = f"{len(credible):,} of {found} {'is' if len(credible) == 1 else 'are'} credible, strongest first:"
    else:
        heading = f"Of {found}, none is credible."
    lines = (_line(each, explanation) for each in explanation.programmes if each.position in credible)
    say_rows(heading, lines, len(credible))

    if scan.assessment is not None and len(credible) < len(scan):
        reasons = ", ".join(f"{kind} ({count:,})" for kind, count in explanation.set_aside.items())
        advice = "" if len(explanation.programmes) == len(scan) else " --all lists them."
        say(f"Set aside: {reasons}.{advice}")
    if explanation.projection is not None:
        say_coherence(explanation.projection.coherence)


def say_coherence(coherence: Any) -> None:
    """Name the signatures whose genes do not move together, among those that could be judged."""
    judged = coherence.dropna()
    loose = judged.index[~judged["coherent"]]
    total = counted(len(judged), "signature")
    if len(loose):
        say(f"The genes do not move together in {len(loose):,} of {total}: {listed(loose)}.")
    elif len(judged):
        say(f"The genes move together in {len(judged):,} of {total}.")


def _line(programme: "Programme", explanation: "Explanation") -> str:
    attractor = programme.attractor
    parts = [explanation.top_labels(attractor, GENES_IN_A_LINE)]
    if programme.best_match:
        parts.append(f"matches {programme.best_match}")
    if programme.batches:
        parts.append(f"follows {programme.batches[0]}, so it may be technical")
    elif programme.goes_with:
        parts.append(f"goes with {programme.goes_with[0]}")
    return f"attractor {programme.position} ({attractor.strength:.2f}): {'; '.join(parts)}"
