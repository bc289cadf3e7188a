"""One seed's way down through α, to the strongest form of the first programme that it gives."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from metafeatures.discovery.adaptive import SeedKeepingRule, strongest_alpha
from metafeatures.discovery.attractor import Attractor
from metafeatures.discovery.programmes.identity import is_programme, same_programme
from metafeatures.engine.iteration import Iteration, Run
from metafeatures.engine.outcomes import Outcome
from metafeatures.engine.similarities import standardised
from metafeatures.engine.workers import Workers
from omicport_core.labelled import Floats

_LAST_RESORTS = (4, 3, 2, 1.5, 1.25)  # values of α for a seed that is still alone, as those of faint programmes are
_JOINING_CORRELATION = 0.98


@dataclass(frozen=True, kw_only=True)
class JoiningRule(SeedKeepingRule):
    """A run also ends once it has reached a programme that is already known."""

    known: Floats  # standardised metagenes

    def update(self, run: Run, similarities: Floats, weights: Floats, metagene: Floats) -> float:
        change = super().update(run, similarities, weights, metagene)
        if (correlations(self.known, metagene) >= _JOINING_CORRELATION).any():
            run.state = "joined"
            return max(change, self.tolerance)
        return change


def correlations(known: Floats, metagene: Floats) -> Floats:
    return np.einsum("ks,s->k", known, standardised(metagene[None])[0])


class Descent:
    """The steps of adaptive α, with one more way for a step to fail: by leaving the programme found so far.

    Without it a small programme is lost to a larger neighbour, as monocytes are to all the myeloid cells.
    """

    def __init__(self, iteration: Iteration, seed: int, known: Floats, threads: int) -> None:
        usual, self.genes = iteration.rule, iteration.genes
        rule = JoiningRule(usual.tolerance, usual.most_passes, seed_row=seed, gene_count=self.genes.rows, known=known)
        self.workers = Workers(replace(iteration, rule=rule), threads)
        self.seed, self.known = seed, known
        self.programme: Attractor | None = None
        self.joined: Attractor | None = None

    def outcome(self) -> Outcome:
        """``found``, with the programme; ``duplicate``, with the known one's position; or why there is none."""
        best = strongest_alpha(self._step)
        # A lone gene's strength is noise, so a fall in it is no reason to stop.
        still_alone = self.programme is None and best.converged
        lower_alphas = [float(alpha) for alpha in _LAST_RESORTS if alpha < best.alpha]
        for alpha in lower_alphas if still_alone else ():
            if not self._step(alpha).converged or self.programme is not None:
                break

        if self.programme is not None:
            found = self.programme
            return Outcome(self.seed, "found", True, -1, found.changes, found.mi, found.metagene, alpha=found.alpha)
        if self.joined is not None:
            position = int(correlations(self.known, self.joined.metagene).argmax())
            return Outcome(self.seed, "duplicate", True, position, self.joined.changes)
        return Outcome(self.seed, "dominated" if best.converged else "unsettled", best.converged, -1, best.changes)

    def _step(self, alpha: float) -> Attractor:
        """The run at ``alpha``. A step that fails is marked as not converged."""
        if self.joined is not None and self.programme is None:  # finer steps would find only the way there
            return self.joined
        run = Run(self.seed, alpha, self.genes.row(self.seed), np.zeros(self.genes.padded_rows))
        self.workers.finish([run])
        reached = unnamed_attractor(run, self.genes.rows)
        if run.state == "joined":
            self.joined = reached
        if self.programme is None:
            self.programme = reached if is_programme(reached) else None
        elif not (is_programme(reached) and same_programme(self.programme, reached)):
            return replace(reached, converged=False)
        elif reached.strength >= self.programme.strength:
            self.programme = reached
        return reached


def unnamed_attractor(run: Run, genes: int) -> Attractor:
    return Attractor(
        mi=run.profile[:genes],
        metagene=run.metagene,
        genes=pd.RangeIndex(genes),
        samples=pd.RangeIndex(len(run.metagene)),
        seeds=(),
        alpha=run.alpha,
        converged=run.state == "converged",
        changes=np.array(run.changes[1:]),
    )
