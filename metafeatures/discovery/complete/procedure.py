"""The complete scan, from the matrix to its list of attractors."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from metafeatures.discovery.attractor import TWIN_CORRELATION, strength_of
from metafeatures.discovery.complete.confirming import confirm_starts
from metafeatures.discovery.complete.scouting import Scout, ScoutRule, scout_seeds
from metafeatures.discovery.complete.shuffling import Shuffle
from metafeatures.discovery.complete.surveying import Survey
from metafeatures.discovery.complete.tally import Tally
from metafeatures.discovery.request import COMPLETE_MAX_ITER, Findings, ScanRequest
from metafeatures.discovery.rule import DEFAULT_SETTINGS, cafr_iteration
from metafeatures.engine.iteration import Iteration
from metafeatures.engine.kept import KeptMetagenes
from metafeatures.engine.outcomes import Outcome, SearchLog
from metafeatures.engine.pools import in_batches, pool_for
from omicport_core.threads import Progress, thread_count

# With fewer samples, a gene that changes sign or a sample that becomes the extreme moves the metagene enough to make
# many attractors lie close together. Joining runs by landmarks lost some of them, with up to 20 samples.
_FEWEST_SAMPLES_TO_JOIN = 40
_LANDMARKS_PER_SEED = 2
_LARGEST_BATCH = 256
_MOST_WORK_PER_BATCH = 30_000_000_000  # genes × samples × seeds; some seconds, so that progress is kept often


def complete_scan(request: ScanRequest, n_jobs: int | None, progress: Progress | None, log: SearchLog) -> Findings:
    shuffle = Shuffle.of(request.values, request.varying)
    seeds = np.flatnonzero(request.tried[shuffle.rows])
    exact, scout = _prepared(request, shuffle, thread_count(n_jobs))
    tally = Tally(seeds, exact.genes.samples, _survey(request))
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
        record(pool.map(scout_seeds, batches, scout, tally.chart))
    batches = in_batches(tally.starts[len(tally.ends) :], pool.slots, largest_batch)
    record(pool.map(confirm_starts, batches, exact, request.alpha))
    return _findings(request, tally, shuffle)


def _prepared(request: ScanRequest, shuffle: Shuffle, threads: int) -> tuple[Iteration, Scout]:
    values = shuffle.apply(request.values)
    exact = cafr_iteration(values, "mi", request.rank_based, threads, request.settings)
    # The slightest move can break ties between ranks.
    return exact, Scout(replace(exact, rule=ScoutRule()), request.alpha, smooth=not request.rank_based)


def _survey(request: ScanRequest) -> Survey | None:
    """Scouts look for where runs end. Under a rule that stops runs on the way, they have nothing to tell."""
    settings = request.settings
    if settings.max_iter < COMPLETE_MAX_ITER or settings.tolerance > DEFAULT_SETTINGS.tolerance:
        return None
    samples = request.values.shape[1]
    may_join = samples >= _FEWEST_SAMPLES_TO_JOIN and not request.rank_based
    capacity = _LANDMARKS_PER_SEED * int(request.tried.sum()) if may_join else 0
    return Survey(samples, capacity)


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
