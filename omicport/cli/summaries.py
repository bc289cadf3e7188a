"""Results in a line each, for the terminal."""

from collections.abc import Iterator

from metafeatures.cohorts.agreement import Consensus
from metafeatures.discovery.attractor import top_rows
from metafeatures.matlab.result import MetafeaturesResult
from omicport.cli.messages import GENES_IN_A_LINE, say_rows
from omicport_core.errors import counted


def metagene_summaries(result: MetafeaturesResult) -> Iterator[str]:
    """Each metafeature's start and its heaviest genes."""
    for start, weights in zip(result.starts, result.W.T, strict=True):
        heaviest = result.genes[top_rows(weights, GENES_IN_A_LINE)]
        yield f"from {start}: {', '.join(heaviest)}"


def summarise_consensus(shared: Consensus, unit: str, if_empty: str) -> None:
    """``unit`` is what each scan was of, such as a cohort."""
    lines = (
        f"{found.name}, in {counted(len(found.members), unit)}: {', '.join(found.top_genes(GENES_IN_A_LINE).index)}"
        for found in shared
    )
    say_rows(f"{counted(len(shared), 'consensus attractor')}:" if shared else if_empty, lines, len(shared))
