"""Which attractors count as programmes, and when two are the same one."""

import numpy as np

from metafeatures.discovery.attractor import Attractor, top_rows
from metafeatures.engine.similarities import standardised
from omicport_core.labelled import Floats

_FEWEST_CARRIERS = 3
_ALWAYS_SAME, _NEVER_SAME = 0.9, 0.5  # correlations of metagenes; between them the top genes decide
_TOP_GENES, _SHARED_GENES = 10, 5


def is_programme(attractor: Attractor) -> bool:
    """Whether it is a set of genes in a set of samples. Genes seen in one cell alone follow each other perfectly."""
    fewest = min(_FEWEST_CARRIERS, len(attractor.metagene) / 10)
    return attractor.converged and not attractor.dominated and carriers(attractor.metagene) >= fewest


def carriers(vector: Floats) -> float:
    """The effective number of samples that its variance comes from."""
    shares = standardised(vector[None])[0] ** 2
    return float(1 / (shares**2).sum())


def same_programme(one: Attractor, other: Attractor) -> bool:
    first, second = standardised(np.array([one.metagene, other.metagene]))
    correlation = (first * second).sum()
    shared = np.intersect1d(top_rows(one.mi, _TOP_GENES), top_rows(other.mi, _TOP_GENES))
    return bool(correlation >= _ALWAYS_SAME or (correlation >= _NEVER_SAME and len(shared) >= _SHARED_GENES))


def grouped(attractors: list[Attractor]) -> list[list[int]]:
    """Their positions, by programme. The programmes, and the members of each, come strongest first."""
    groups: list[list[int]] = []
    for position in sorted(range(len(attractors)), key=lambda each: -attractors[each].strength):
        for group in groups:
            if same_programme(attractors[group[0]], attractors[position]):
                group.append(position)
                break
        else:
            groups.append([position])
    return groups
