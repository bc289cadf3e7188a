"""The complete scan, from the matrix to its list of attractors."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from metafeatures.discovery.attractor import TWIN_CORRELATION, strength_of
from metafeatures.discovery.complete.confirming import confirm_starts
from metafeatures.discovery.complete.plan import plans_for
from metafeatures.discovery.complete.scouting import scout_seeds
from metafeatures.discovery.complete.shuffling import Shuffle
from metafeatures.discovery.complete.surveying import Survey
from metafeatures.discovery.complete.tally import Tally
from metafeatures.discovery.request import Findings, ScanRequest
from metafeatures.engine.kept import KeptMetagenes
from metafeatures.engine.outcomes import Outcome, SearchLog
from metafeatures.engine.pools import in_batches, pool_for
from omicport_core.threads import Progress, thread_count

_LANDMARKS_PER_SEED = 2
_LARGEST_BATCH = 256
_MOST_WORK_PER_BATCH = 30_000_000_000  # genes × samples × seeds; some seconds, so that progress is kept often


def complete_scan(request: ScanRequest, n_jobs: int | None, progress: Progress | None, log: SearchLog) -> Findings:
    shuffle = Shuffle.of(request.values, request.varying)
    seeds = np.flatnonzero(request.tried[shuffle.rows])
    scouting, confirming = plans_for(request, shuffle.apply(request.values), thread_count(n_jobs))
    exact = confirming.iteration
    landmarks = _LANDMARKS_PER_SEED * len(seeds) if scouting.stable else 0
    # Scouts look for where runs end. Under a rule that stops runs on the way, they have nothing to tell.
    survey = Survey(exact.genes.samples, landmarks) if request.runs_to_the_end else None
    tally = Tally(seeds, exact.genes.samples, survey)
    pool = pool_for(n_jobs)
    largest_batch = int(np.clip(_MOST_WORK_PER_BATCH // exact.genes.work, exact.runs_per_pass, _LARGEST_BATCH))

    def record(outcomes: Iterable[Outcome]) -> None:
        for outcome in outcomes:
            tally.record(outcome)
            log.append(outcome)
            if progress is not None:
                progress(tally.done, len(seeds))

    for outcome in log.replay():
        tally.record(outcome)
    if progress is not None:
        progress(tally.done, len(seeds))
    while tally.rest_of_wave:
        batches = in_batches(tally.rest_of_wave, pool.slots, largest_batch)
        record(pool.map(scout_seeds, batches, scouting, tally.chart))
    batches = in_batches(tally.starts[len(tally.ends) :], pool.slots, largest_batch)
    record(pool.map(confirm_starts, batches, confirming))
    return _findings(request, tally, shuffle)


def _findings(request: ScanRequest, tally: Tally, shuffle: Shuffle) -> Findings:
    """The attractors, and what became of each seed, in the caller's order of genes and samples."""
    attractors, position_of_result = _strongest_twins(tally.results)
    findings = Findings.before_any_run(request)
    rows = shuffle.rows[tally.seeds]
    findings.verdicts[rows] = tally.verdicts
    findings.iterations[rows] = tally.passes - 1  # cafr does not count the pass against the seed itself
    for row, start in zip(rows.tolist(), tally.start_of.tolist(), strict=True):
        if start < 0:
            continue
        end = tally.ends[start]
        findings.iterations[row] += len(end.changes) + 1
        findings.verdicts[row] = "duplicate" if end.verdict == "found" else end.verdict
        findings.attractors[row] = position_of_result[end.result] if end.verdict == "found" else -1

    row_positions, column_positions = shuffle.row_positions, shuffle.column_positions
    for position, attractor in enumerate(attractors):
        mi = attractor.profile[row_positions]
        its_seeds = rows[findings.attractors[rows] == position]
        its_seeds = its_seeds[np.argsort(-mi[its_seeds], kind="stable")]
        findings.verdicts[its_seeds[0]] = "found"
        findings.found.append(replace(attractor, profile=mi, metagene=attractor.metagene[column_positions]))
        findings.seeds_of.append(its_seeds)
    return findings


def _strongest_twins(results: list[Outcome]) -> tuple[list[Outcome], dict[int, int]]:
    """The results that have no stronger twin, strongest first, and the position there that stands for each result."""
    kept: list[Outcome] = []
    positions: dict[int, int] = {}
    metagenes = KeptMetagenes(len(results[0].metagene) if results else 0)
    for number in sorted(range(len(results)), key=lambda number: -strength_of(results[number].profile)):
        result = results[number]
        [twin] = metagenes.first_correlated(result.metagene[None], TWIN_CORRELATION).tolist()
        positions[number] = len(kept) if twin < 0 else twin
        if twin < 0:
            kept.append(result)
            metagenes.add(result.metagene)
    return kept, positions
