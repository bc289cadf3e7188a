"""Damaged progress is dropped and redone. ``OMICPORT_FUZZ_ROUNDS`` asks for a longer run."""

import dataclasses
import os
import random
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from metafeatures import metafeatures, scan_attractors
from omicport.stored.checkpoints import checkpoint

ROUNDS = int(os.environ.get("OMICPORT_FUZZ_ROUNDS", 20))
SEARCHES = {
    "scan": lambda X, **more: [found.mi for found in scan_attractors(X, **more)],
    "robust": lambda X, **more: metafeatures(X, Start="robust", **more).W,
}


@pytest.fixture(scope="module")
def X():
    rng = np.random.default_rng(0)
    return rng.normal(size=(40, 50)) + np.repeat(3 * rng.normal(size=(4, 50)) * [[1], [1], [1], [0]], 10, axis=0)


def stop_after(search, X, folder):
    """The outcomes of a search that is stopped just before its results are written, and the file that it leaves."""
    outcomes = []
    search(X, journal=outcomes)

    def store():
        with checkpoint(folder, X, {}) as journal:
            for outcome in outcomes:
                journal.append(outcome)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        store()
    [path] = folder.iterdir()
    return outcomes, path


def as_values(outcomes):
    return [dataclasses.astuple(outcome) for outcome in outcomes]


def damaged_copies(whole):
    """Cut, with a bit flipped anywhere, and with one flipped in SQLite's header or schema."""
    yield whole[:-100]
    for seed in range(ROUNDS):
        chance = random.Random(seed)
        yield whole[: chance.randrange(len(whole))]
        for place in (chance.randrange(len(whole)), chance.randrange(110), chance.randrange(4000, 4110)):
            flipped = bytearray(whole)
            flipped[place] ^= 1 << chance.randrange(8)
            yield flipped


@pytest.mark.parametrize("search", SEARCHES.values(), ids=SEARCHES)
def test_damage_leaves_the_first_outcomes_unchanged(X, tmp_path, search):
    outcomes, path = stop_after(search, X, tmp_path)
    lengths = set()
    for content in damaged_copies(path.read_bytes()):
        tmp_path.mkdir(exist_ok=True)
        path.write_bytes(content)
        with checkpoint(tmp_path, X, {}) as journal:
            lengths.add(len(journal))
            for outcome in outcomes[len(journal) :]:
                journal.append(outcome)
            for kept, original in zip(as_values(journal), as_values(outcomes), strict=True):
                assert all(np.array_equal(*pair) for pair in zip(kept, original, strict=True))
    assert {0, len(outcomes)} < lengths


@pytest.mark.parametrize("search", SEARCHES.values(), ids=SEARCHES)
def test_a_search_redoes_a_lost_outcome_and_all_after_it(X, tmp_path, search):
    def interrupted():
        with checkpoint(tmp_path, X, {}) as journal:
            search(X, journal=journal)
            raise KeyboardInterrupt

    for lost in (1, 2, 3):
        with pytest.raises(KeyboardInterrupt):
            interrupted()
        with closing(sqlite3.connect(next(tmp_path.iterdir()))) as database, database:
            database.execute("DELETE FROM outcomes WHERE rowid = ?", [lost])
        with checkpoint(tmp_path, X, {}) as journal:
            assert (journal.was_damaged, len(journal)) == (True, lost - 1)
            np.testing.assert_array_equal(search(X, journal=journal), search(X))
