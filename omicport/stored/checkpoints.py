"""Keeping a long search's progress on disk, so that it survives being killed."""

import os
import sqlite3
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from metafeatures.engine.outcomes import Outcome, fingerprint
from omicport_core.errors import InputError
from omicport_core.labelled import as_matrix, as_text

_SECONDS_BETWEEN_COMMITS = 2
_ARRAYS = {"changes": "<f8", "profile": "<f8", "metagene": "<f8", "skips": "<i8"}


class StoredJournal:
    """A search's outcomes in an SQLite file, which is whole whenever the process dies."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database, self._committed = database, time.monotonic()
        # Held until the connection closes, so that two commands never add to one journal.
        database.execute("PRAGMA locking_mode = EXCLUSIVE")
        database.execute("BEGIN EXCLUSIVE")
        database.execute(
            f"CREATE TABLE IF NOT EXISTS outcomes (number, verdict, converged, result, search, {', '.join(_ARRAYS)})"
        )
        database.commit()

    def __len__(self) -> int:
        return self._database.execute("SELECT count(*) FROM outcomes").fetchone()[0]

    def __iter__(self) -> Iterator[Outcome]:
        for number, verdict, converged, result, search, *blobs in self._database.execute(
            "SELECT * FROM outcomes ORDER BY rowid"
        ):
            arrays = {name: np.frombuffer(blob, _ARRAYS[name]) for name, blob in zip(_ARRAYS, blobs, strict=True)}
            yield Outcome(number, verdict, bool(converged), result, search=search, **arrays)

    def append(self, outcome: Outcome, /) -> None:
        blobs = (np.asarray(getattr(outcome, name), kind).tobytes() for name, kind in _ARRAYS.items())
        row = (outcome.number, outcome.verdict, outcome.converged, outcome.result, outcome.search, *blobs)
        self._database.execute("INSERT INTO outcomes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
        if time.monotonic() - self._committed > _SECONDS_BETWEEN_COMMITS:
            self._database.commit()
            self._committed = time.monotonic()


@contextmanager
def checkpoint(folder: str | os.PathLike[str], X: Any, options: Mapping[str, object]) -> Iterator[StoredJournal]:
    """Yield the ``journal`` for a search of ``X`` with ``options``, and delete it once the block has succeeded.

    The file is named after the data, the options and this version of omicport, so no other search can resume from it.
    """
    path = Path(folder, f"{_fingerprint(X, options)}.journal")
    try:
        path.parent.mkdir(exist_ok=True)
        database = sqlite3.connect(path, timeout=0)
    except (OSError, sqlite3.Error) as error:
        raise InputError(f"{folder} cannot hold the search's progress: {error}. Write to another folder.") from error
    worth_keeping = True
    try:
        with closing(database):
            journal = StoredJournal(database)
            try:
                yield journal
                worth_keeping = False
            except BaseException:
                database.commit()
                worth_keeping = len(journal) > 0
                raise
    except sqlite3.Error as error:
        advice = "If the same command is running, let it finish. If not, free some space or delete this file."
        raise InputError(f"{path}: the search's progress cannot be kept ({error}). {advice}") from error
    finally:
        if not worth_keeping:  # only now, since SQLite has a second file until it is closed
            with suppress(OSError):  # the folder stays if it holds another search's progress
                path.unlink()
                path.parent.rmdir()


def _fingerprint(X: Any, options: Mapping[str, object]) -> str:
    matrix = as_matrix(X, "X")
    labels = [None if index is None else as_text(index).tolist() for index in (matrix.rows, matrix.columns)]
    return fingerprint(matrix.values, [version("omicport"), labels, options])
