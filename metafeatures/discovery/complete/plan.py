"""Which shortcuts the data allows, and the iterations that scout and confirm."""

from dataclasses import dataclass, replace

import numpy as np

from metafeatures.discovery.rule import Settings, cafr_iteration
from metafeatures.discovery.scan_request import ScanRequest
from metafeatures.discovery.sparse_scouts import with_sparse_shortcuts
from metafeatures.engine.iteration import Iteration, Run
from metafeatures.engine.similarities import Information
from metafeatures.information.splines import USUAL
from metafeatures.simd.blocks import Blocks
from omicport_core.labelled import Floats, Sparse

# With fewer samples, a gene that changes sign or a sample that becomes the extreme jolts the metagene enough to make
# many attractors lie close together. In trials, joining runs by landmarks lost some of them with up to 20 samples.
_FEWEST_STABLE_SAMPLES = 40
_WIDEST_RATIO_OF_SPANS = 1e9  # between genes; single precision has room for that times the least weight that counts


@dataclass(frozen=True)
class Plan:
    """What a worker needs for one stage of the scan."""

    iteration: Iteration
    alpha: float
    settings: Settings
    continuous: bool  # whether a tiny move of the metagene changes MI only a little. It can break ties between ranks
    stable: bool  # whether runs that are close together can be trusted to end together


class _ScoutRule:
    """Leaves the stopping to the scout, which judges all the runs of a pass together."""

    tolerance = 0.0
    most_passes = 300  # a run that is still moving is left to the exact passes

    def update(self, run: Run, similarities: Floats, weights: Floats, metagene: Floats) -> float:
        run.profile = similarities
        return 0.0


def plans_for(request: ScanRequest, values: Floats | Sparse, threads: int) -> tuple[Plan, Plan]:
    """The plans for scouting and for confirming, on ``values``, which are the request's in another order."""
    continuous = not request.rank_based
    stable = continuous and request.runs_to_the_end and values.shape[1] >= _FEWEST_STABLE_SAMPLES
    exact = cafr_iteration(values, "mi", request.rank_based, threads, request.settings)
    scouting = replace(exact, rule=_ScoutRule())
    usual_splines = (request.settings.bins, request.settings.order) == USUAL  # others can lose too many digits
    if stable and usual_splines and isinstance(exact.genes, Blocks):
        scouting = _in_single_precision(values, threads) or scouting
    elif stable and usual_splines:
        scouting = with_sparse_shortcuts(scouting, threads)
    confirming = Plan(exact, request.alpha, request.settings, continuous, stable)
    return replace(confirming, iteration=scouting), confirming


def _in_single_precision(values: Floats, threads: int) -> Iteration | None:
    """Twice as fast. Runs ignore each gene's mean and a common scale, which are taken out to save digits."""
    spans = np.ptp(values, axis=1)
    widest = spans.max()
    if widest >= _WIDEST_RATIO_OF_SPANS * spans.min(where=spans > 0, initial=widest):
        return None

    def centred(rows: Floats) -> Floats:
        return (rows - rows.mean(axis=1, keepdims=True)) / widest

    genes = Blocks.of(values, threads, centred, np.float32)
    return Iteration(genes, Information(genes, threads), _ScoutRule())
