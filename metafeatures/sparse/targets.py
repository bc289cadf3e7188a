"""The vectors that sparse genes are compared with, as a table of their splines."""

from typing import NamedTuple

import numpy as np

from metafeatures.information.splines import Splines, evaluate_splines
from metafeatures.simd.lanes import HALF, WIDTH, load, zeros
from metafeatures.sparse.marginals import describe_rows
from metafeatures.sparse.stored import Stored, read_only
from omicport_core.compiled import kernel
from omicport_core.labelled import Floats


class TargetTable(NamedTuple):
    """Every target's splines but the first, side by side as columns, and cut into strips of one cache line."""

    strips: Floats  # strip × sample × lane
    probabilities: Floats  # target × bin
    entropy: Floats
    self_information: Floats


def as_target_table(vectors: Floats, splines: Splines) -> TargetTable:
    count, samples = vectors.shape
    starts = np.minimum(np.arange(-(-count // WIDTH) * WIDTH + 1), count) * samples
    as_rows = Stored(read_only(vectors.ravel()), read_only(np.empty(0, np.uint32)), starts, samples)
    description = describe_rows(as_rows, splines)
    low, span, entropy, self_information = (field.ravel()[:count] for field in description.marginals)

    strip_count = -(-count * (splines.bins - 1) // HALF)
    room = zeros(-(-strip_count * samples * HALF // WIDTH)).ravel()
    strips = room[: strip_count * samples * HALF].reshape(strip_count, samples, HALF)
    _tabulate(vectors, low, span, splines, strips)
    probabilities = (description.mean_powers[:count, None] * splines.coefficients).sum(axis=2)
    return TargetTable(strips, probabilities, entropy, self_information)


@kernel
def _tabulate(vectors: Floats, low: Floats, span: Floats, splines: Splines, strips: Floats) -> None:
    bins, order, samples = splines.bins, splines.order, vectors.shape[1]
    chunk, powers, values = zeros(1), zeros(bins), zeros(bins)
    for start in range(0, samples, WIDTH):
        size = min(WIDTH, samples - start)
        for target in range(len(vectors)):
            for place in range(size):
                chunk[0, place] = vectors[target, start + place]
            evaluate_splines((load(chunk, (0,)) - low[target]) / span[target], splines, (bins, order), powers, values)
            for spline in range(1, bins):
                strip, lane = divmod(target * (bins - 1) + spline - 1, HALF)
                for place in range(size):
                    strips[strip, start + place, lane] = values[spline, place]
