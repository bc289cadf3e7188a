"""The complete scan, from the matrix to its list of attractors."""

from dataclasses import replace

import numpy as np

from metafeatures.discovery.attractor import TWIN_CORRELATION, strength_of
from metafeatures.discovery.complete.confirming import confirm_starts
from metafeatures.discovery.complete.plan import Plan, plans_for
from metafeatures.discovery.complete.scouting import scout_seeds
from metafeatures.discovery.complete.shuffling import Shuffle
from metafeatures.discovery.complete.sieve import Sieve
from metafeatures.discovery.complete.surveying import Survey
from metafeatures.discovery.complete.tally import Tally
from metafeatures.discovery.scan_request import Findings, ScanRequest
from metafeatures.engine.kept import KeptMetagenes
from metafeatures.engine.outcomes import Outcome, SearchLog
from metafeatures.engine.runner import Runner
from metafeatures.simd.blocks import Blocks
from omicport_core.labelled import Integers
from omicport_core.threads import Progress, thread_count

_FIRST_WAVE = 64
_FEWEST_SEEDS_TO_JOIN = 2000  # joining is the one shortcut with a measurable risk, and saves little time on fewer
_LANDMARKS_PER_SEED = 2
_LARGEST_BATCH = 512
_MOST_WORK_PER_BATCH = 30_000_000_000  # genes × samples × seeds; some seconds, so that progress is kept often


def complete_scan(request: ScanRequest, n_jobs: int | None, progress: Progress | None, log: SearchLog) -> Findings:
    shuffle = Shuffle.of(request.values, request.varying)
    seeds = np.flatnonzero(request.tried[shuffle.rows])
    scouting, confirming = plans_for(request, shuffle.apply(request.values), thread_count(n_jobs))
    genes = scouting.iteration.genes
    sieve = Sieve(genes.rows)
    tally = Tally(genes.rows, genes.samples)

    def report() -> None:
        if progress is not None:
            progress(int(np.count_nonzero(sieve.lone)) + tally.done, len(seeds))

    runner = Runner(n_jobs, log, report)
    if request.runs_to_the_end:
        if scouting.continuous and isinstance(genes, Blocks) and len(seeds) == request.varying.sum():
            sieve.sift(runner, scouting, genes)
        _scout(seeds[~sieve.lone[seeds]].tolist(), scouting, runner, tally)
    else:  # scouts look for where runs end, so they have nothing to tell about runs that are stopped on the way
        for seed in seeds.tolist():
            tally.add_unscouted(seed)
    for outcome in runner.outcomes(confirm_starts, tally.starts, confirming, largest_batch=_largest_batch(confirming)):
        tally.add_confirmed(outcome)
    report()
    return _findings(request, seeds, tally, shuffle)


def _scout(seeds: list[int], plan: Plan, runner: Runner, tally: Tally) -> None:
    """Each wave steers by the waves before it alone, so no outcome depends on which batch finished first."""
    may_join = plan.stable and len(seeds) >= _FEWEST_SEEDS_TO_JOIN
    capacity = _LANDMARKS_PER_SEED * len(seeds) if may_join else 0
    survey = Survey(plan.iteration.genes.samples, capacity, plan.stable)
    first = 0
    while first < len(seeds):
        wave = seeds[first : first + max(first // 2, _FIRST_WAVE)]
        for outcome in runner.outcomes(scout_seeds, wave, plan, survey.chart(), largest_batch=_largest_batch(plan)):
            tally.add_scouted(outcome, survey.add(outcome))
        first += len(wave)


def _largest_batch(plan: Plan) -> int:
    affordable = _MOST_WORK_PER_BATCH // plan.iteration.genes.work
    return min(max(affordable, plan.iteration.runs_per_pass), _LARGEST_BATCH)


def _findings(request: ScanRequest, seeds: Integers, tally: Tally, shuffle: Shuffle) -> Findings:
    """The attractors, and what became of each seed, in the caller's order of genes and samples."""
    attractors, position_of_result = _strongest_twins(tally.results)
    tally.results.clear()  # each holds a value per gene, and is let go as soon as it has been put back in order
    findings = Findings.before_any_run(request)
    rows = shuffle.rows[seeds]
    findings.verdicts[rows] = tally.verdicts[seeds]
    findings.iterations[rows] = tally.passes[seeds] - 1  # cafr does not count the pass against the seed itself
    for row, start in zip(rows.tolist(), tally.start_of[seeds].tolist(), strict=True):
        if start < 0:
            continue
        end = tally.ends[start]
        findings.iterations[row] += len(end.changes) + 1
        findings.verdicts[row] = "duplicate" if end.verdict == "found" else end.verdict
        findings.attractors[row] = position_of_result[end.result] if end.verdict == "found" else -1

    row_positions, column_positions = shuffle.row_positions, shuffle.column_positions
    for position in range(len(attractors)):
        attractor = attractors.pop(0)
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
