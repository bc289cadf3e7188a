"""Results in a line each, for the terminal."""

from collections.abc import Iterator

from metafeatures.discovery.attractor import top_rows
from metafeatures.matlab.result import MetafeaturesResult
from omicport.cli.messages import GENES_IN_A_LINE


def metagene_summaries(result: MetafeaturesResult) -> Iterator[str]:
    """Each metafeature's start and its heaviest genes."""
    for start, weights in zip(result.starts, result.W.T, strict=True):
        heaviest = result.genes[top_rows(weights, GENES_IN_A_LINE)]
        yield f"from {start}: {', '.join(heaviest)}"
