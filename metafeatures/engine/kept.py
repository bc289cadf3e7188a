"""The metagenes kept so far, searched for one that correlates with a new one."""

import numpy as np

from metafeatures.engine.similarities import standardised
from metafeatures.simd.lanes import WIDTH, fill, least, load, store
from omicport_core.compiled import kernel
from omicport_core.labelled import Floats, Integers


class KeptMetagenes:
    def __init__(self, samples: int) -> None:
        self.count = 0
        self.blocks = np.empty((0, samples, WIDTH))

    def add(self, metagene: Floats) -> None:
        block, lane = divmod(self.count, WIDTH)
        if block == len(self.blocks):
            self.blocks.resize((block + 1 + block // 8, *self.blocks.shape[1:]), refcheck=False)
            self.blocks[block:] = np.inf  # so that an unused lane never matches a metagene
        self.blocks[block, :, lane] = standardised(metagene[None])[0]
        self.count += 1

    def first_correlated(self, metagenes: Floats, lowest: float) -> Integers:
        """For each row, the first kept metagene whose Pearson correlation with it is ``lowest`` or more, or −1."""
        matches = np.full(len(metagenes), -1)
        # For standardised vectors r = 1 − distance² / 2. The margin lets equal ones reach r = 1 despite rounding.
        _first_within(self.blocks, standardised(metagenes), 2 * (1 - lowest) + 1e-16, matches)
        return matches


@kernel
def _first_within(blocks: Floats, vectors: Floats, limit: float, matches: Integers) -> None:
    distances = np.empty((1, WIDTH))
    for row, vector in enumerate(vectors):
        for block in range(len(blocks)):
            squares = fill(0.0)
            for sample, value in enumerate(vector):
                step = load(blocks, (block, sample)) - value
                squares += step * step
                # Unrelated metagenes are too far apart after a few samples.
                if sample % 8 == 7 and least(squares) > limit:
                    break
            if least(squares) <= limit:
                store(distances, (0,), squares)
                matches[row] = block * WIDTH + np.argmax(distances[0] <= limit)
                break
