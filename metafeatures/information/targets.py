"""The vectors that genes are compared with, arranged for the kernel."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from metafeatures.information.marginals import Marginals, describe, unfilled_marginals
from metafeatures.information.splines import Splines
from metafeatures.simd.lanes import width_of
from omicport_core.compiled import inlined, kernel
from omicport_core.labelled import Floats

TILE = 160  # samples at a time, so that one power of one block fits in the first-level cache


class Targets(NamedTuple):
    """Vectors that genes are compared with, one per row, their samples grouped by tile and then by knot interval."""

    bounds: NDArray[np.uint32]  # where each group starts
    members: NDArray[np.uint8]  # each sample's position in its tile
    weights: Floats  # target × pair × sample × 2: the interval's splines but the first, two at a time
    probabilities: Floats  # target × bin
    entropy: Floats
    self_information: Floats


def as_targets(vectors: Floats, splines: Splines) -> Targets:
    count, samples = vectors.shape
    groups = -(-samples // TILE) * (splines.bins - splines.order + 1)
    targets = Targets(
        np.zeros((count, groups + 1), np.uint32),
        np.empty((count, samples), np.uint8),
        np.zeros((count, max(splines.order // 2, 1), samples, 2), vectors.dtype),
        np.zeros((count, splines.bins), vectors.dtype),
        np.empty(count, vectors.dtype),
        np.empty(count, vectors.dtype),
    )
    _arrange(vectors, splines, targets)
    return targets


@kernel
def _arrange(vectors: Floats, splines: Splines, out: Targets) -> None:
    count, samples = vectors.shape
    bins, order = splines.bins, splines.order
    intervals = bins - order + 1
    marginals, weights = _described(vectors, splines)
    interval_of = np.empty(samples, np.intp)
    for target in range(count):
        block, lane = divmod(target, width_of(vectors))
        out.entropy[target] = marginals.entropy[block, lane]
        out.self_information[target] = marginals.self_information[block, lane]
        bounds = out.bounds[target]
        for sample in range(samples):
            z = (vectors[target, sample] - marginals.low[block, lane]) / marginals.span[block, lane]
            interval = 0
            for knot in range(order, bins):
                interval += z >= splines.knots[knot]
            interval_of[sample] = interval
            bounds[sample // TILE * intervals + interval] += 1
        for group in range(len(bounds) - 1):
            bounds[group + 1] += bounds[group]
        for sample in range(samples - 1, -1, -1):
            interval = interval_of[sample]
            bounds[sample // TILE * intervals + interval] -= 1
            place = bounds[sample // TILE * intervals + interval]
            out.members[target, place] = sample % TILE
            for step in range(order):
                weight = weights[block, sample, interval + step, lane] / samples
                out.probabilities[target, interval + step] += weight
                if step:
                    out.weights[target, (step - 1) // 2, place, (step - 1) % 2] = weight


@inlined
def _described(vectors: Floats, splines: Splines) -> tuple[Marginals, Floats]:
    """Their marginals, and their splines as block × sample × bin × lane."""
    count, samples = vectors.shape
    width = width_of(vectors)
    size = -(-count // width)
    blocks = np.zeros((size, samples, width), vectors.dtype)
    weights = np.empty((size, samples, splines.bins, width), vectors.dtype)
    for target in range(count):
        for sample in range(samples):
            blocks[target // width, sample, target % width] = vectors[target, sample]
    marginals = unfilled_marginals(size, vectors.dtype)
    describe(blocks, splines, marginals, weights, 0, size)
    return marginals, weights
