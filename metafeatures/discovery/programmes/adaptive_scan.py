"""The adaptive scan: choose seeds, follow each down through α, and list each programme once."""

from collections.abc import Iterator
from dataclasses import replace
from typing import cast

import numpy as np
import pandas as pd

from metafeatures.discovery.advice import is_mostly_one_gene
from metafeatures.discovery.attractor import Attractor, top_rows
from metafeatures.discovery.programmes.descent import Descent, unnamed_attractor
from metafeatures.discovery.programmes.identity import grouped, is_programme
from metafeatures.discovery.programmes.partners import Partners
from metafeatures.discovery.rule import cafr_iteration
from metafeatures.discovery.scan_request import Findings, ScanRequest
from metafeatures.engine.iteration import Iteration, Run
from metafeatures.engine.outcomes import Outcome, SearchLog
from metafeatures.engine.similarities import standardised
from metafeatures.engine.workers import Workers
from metafeatures.sparse.rows import canonical_rows
from omicport_core.labelled import Floats, Integers, Sparse, is_sparse
from omicport_core.threads import Progress, thread_count

MOST_SCOUTS = 20_000  # samples; a programme in one cell of a thousand still has 20 of them
PATIENCE = 50  # seeds in a row that may give nothing new
_RUNNERS_UP = 2


def adaptive_scan(request: ScanRequest, n_jobs: int | None, progress: Progress | None, log: SearchLog) -> Findings:
    threads = thread_count(n_jobs)

    def iteration_on(values: Floats | Sparse) -> Iteration:
        return cafr_iteration(values, "mi", request.rank_based, threads, request.settings)

    from_all_genes = bool(request.chosen.all())
    scouts = _scouts(request.values) if from_all_genes else request.values
    search = _Search(iteration_on(scouts), threads, progress, log)
    outcomes = list(search.from_all_genes() if from_all_genes else search.from_seeds(np.flatnonzero(request.tried)))

    attractors = [_as_attractor(outcome) for outcome in outcomes if outcome.verdict == "found"]
    if scouts is not request.values:
        attractors = _confirmed(attractors, iteration_on(request.values), threads)
    return _findings(request, outcomes, attractors)


def _scouts(values: Floats | Sparse) -> Floats | Sparse:
    """The samples, or a fixed random subset if there are many."""
    samples = values.shape[1]
    if samples <= MOST_SCOUTS:
        return values
    chosen = np.sort(np.random.default_rng(0).choice(samples, MOST_SCOUTS, replace=False))
    return canonical_rows(values[:, chosen]) if is_sparse(values) else values[:, chosen]


class _Search:
    """Seeds are followed one at a time, since each result decides which of the later ones need a run."""

    def __init__(self, iteration: Iteration, threads: int, progress: Progress | None, log: SearchLog) -> None:
        self.iteration, self.threads, self.log = iteration, threads, log
        self.progress = progress or (lambda done, total: None)
        self.replayed = {outcome.number: outcome for outcome in log.replay()}
        self.known = np.empty((0, iteration.genes.samples))

    def from_seeds(self, seeds: Integers) -> Iterator[Outcome]:
        for done, seed in enumerate(seeds):
            self.progress(done, len(seeds))
            yield self._follow(int(seed))
        self.progress(len(seeds), len(seeds))

    def from_all_genes(self) -> Iterator[Outcome]:
        """Try the most promising gene each time, until none is left or they stop giving any."""
        total = self.iteration.genes.rows
        self.progress(0, total)
        partners = Partners(self.iteration.genes, self.threads)
        fruitless = 0
        while partners.remaining and fruitless < PATIENCE:
            first = self._follow(partners.take_best())
            outcomes = [first, *(self._follow(seed) for seed in _runners_up(first) if partners.take(seed))]
            yield from outcomes
            fruitless = 0 if first.verdict == "found" else fruitless + 1
            for metagene in (outcome.metagene for outcome in outcomes if outcome.verdict == "found"):
                self.known = np.vstack([self.known, standardised(metagene[None])])
                partners.discount(metagene)
            self.progress(total - partners.remaining, total)
        self.progress(total, total)

    def _follow(self, seed: int) -> Outcome:
        if seed in self.replayed:
            return self.replayed[seed]
        outcome = Descent(self.iteration, seed, self.known, self.threads).outcome()
        self.log.append(outcome)
        return outcome


def _runners_up(outcome: Outcome) -> list[int]:
    """The next genes of a programme that is mostly one gene. As seeds they often give a fuller form of it."""
    if outcome.verdict != "found" or not is_mostly_one_gene(_as_attractor(outcome)):
        return []
    return top_rows(outcome.profile, 1 + _RUNNERS_UP).tolist()


def _as_attractor(found: Outcome) -> Attractor:
    genes, samples = pd.RangeIndex(len(found.profile)), pd.RangeIndex(len(found.metagene))
    return Attractor(found.profile, found.metagene, genes, samples, (), cast(float, found.alpha), True, found.changes)


def _confirmed(scouted: list[Attractor], iteration: Iteration, threads: int) -> list[Attractor]:
    """Each attractor again, on all the samples, starting from the weights that the scouts gave."""
    genes = iteration.genes
    runs = []
    for number, attractor in enumerate(scouted):
        weights = np.pad(attractor.weights, (0, genes.padded_rows - genes.rows))
        metagene = genes.weighted_sums(weights[None], threads)[0]
        runs.append(Run(number, attractor.alpha, metagene, np.zeros(genes.padded_rows)))
    return [unnamed_attractor(run, genes.rows) for run in Workers(iteration, threads).finish(runs)]


def _findings(request: ScanRequest, outcomes: list[Outcome], attractors: list[Attractor]) -> Findings:
    """``attractors`` are those of the outcomes that found one, in their order."""
    findings = Findings.before_any_run(request)
    finders = [outcome for outcome in outcomes if outcome.verdict == "found"]
    for outcome in outcomes:
        findings.verdicts[outcome.number] = outcome.verdict
        findings.iterations[outcome.number] = len(outcome.changes)
    seeds_of = [[finder.number] for finder in finders]
    for outcome in outcomes:
        if outcome.verdict == "duplicate":
            seeds_of[outcome.result].append(outcome.number)
    for seeds, attractor in zip(seeds_of, attractors, strict=True):
        if not is_programme(attractor):  # on all the samples
            findings.verdicts[seeds] = "dominated" if attractor.converged else "unsettled"

    kept = [position for position, attractor in enumerate(attractors) if is_programme(attractor)]
    for group in grouped([attractors[position] for position in kept]):
        members = [kept[place] for place in group]
        rows = np.concatenate([seeds_of[member] for member in members])
        findings.verdicts[rows[1:]] = "duplicate"
        findings.attractors[rows] = len(findings.found)
        best = attractors[members[0]]
        findings.found.append(
            replace(finders[members[0]], changes=best.changes, profile=best.mi, metagene=best.metagene)
        )
        findings.seeds_of.append(rows)
    return findings
