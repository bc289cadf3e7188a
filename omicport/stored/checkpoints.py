"""Keeping a long search's progress on disk, so that it survives being killed."""

import dataclasses
import hashlib
import json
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
from metafeatures.expression import as_expression
from omicport_core.errors import InputError
from omicport_core.labelled import as_text

_SECONDS_BETWEEN_COMMITS = 2
# A lock, a full disk or a failing one says nothing against the progress in the file.
_NOT_DAMAGE = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)
_FIELDS = [field.name for field in dataclasses.fields(Outcome)]


class CannotKeepProgress(InputError):
    """The checkpoint cannot be made or opened for writing."""


class StoredJournal:
    """A search's outcomes in an SQLite file, which is whole whenever the process dies.

    Each outcome's checksum also covers all those before it. Opening the file drops the first outcome that fails its
    check and all that follow, or everything if the database itself is damaged. The search then makes them again.

    Attributes
    ----------
    data_fingerprint : str
        The digest of the search's matrix and its labels, which spares the search from reading it again for one.
    was_damaged : bool
        Whether anything was dropped.
    """

    _checksum: bytes  # of the last outcome
    _length: int

    def __init__(self, path: Path, data_fingerprint: str) -> None:
        self.data_fingerprint = data_fingerprint
        self.was_damaged = False
        try:
            self._open(path)
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            if _result_code(error) in _NOT_DAMAGE:
                raise
            self.was_damaged = True
            path.unlink()
            self._open(path)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Outcome]:
        for [record] in self._database.execute("SELECT record FROM outcomes ORDER BY rowid"):
            yield _decoded(record)

    def append(self, outcome: Outcome, /) -> None:
        record = _encoded(outcome)
        self._checksum = _chained(self._checksum, record)
        self._database.execute("INSERT INTO outcomes VALUES (?, ?)", (record, self._checksum))
        self._length += 1
        if time.monotonic() - self._committed_at > _SECONDS_BETWEEN_COMMITS:
            self.commit()

    def commit(self) -> None:
        self._database.commit()
        self._committed_at = time.monotonic()

    def close(self) -> None:
        self._database.close()

    def _open(self, path: Path) -> None:
        self._database = sqlite3.connect(path, timeout=0)
        # Starting from the name ties the outcomes to the search that the file is named after.
        self._checksum, self._length = path.name.encode(), 0
        try:
            # The lock is held until the connection closes, so that two commands never add to one journal.
            self._database.execute("PRAGMA locking_mode = EXCLUSIVE")
            self._database.execute("BEGIN EXCLUSIVE")
            self._database.execute("CREATE TABLE IF NOT EXISTS outcomes (record, checksum)")
            if self._database.execute("PRAGMA integrity_check").fetchall() != [("ok",)]:
                raise sqlite3.DatabaseError("the database is damaged")
            self._keep_intact_outcomes()
            self.commit()
        except BaseException:
            self.close()
            raise

    def _keep_intact_outcomes(self) -> None:
        rows = self._database.execute("SELECT rowid, record, checksum FROM outcomes ORDER BY rowid")
        with closing(rows):
            for row_id, record, checksum in rows:
                in_place = row_id == self._length + 1 and isinstance(record, bytes)
                if not in_place or checksum != _chained(self._checksum, record):
                    break
                self._checksum, self._length = checksum, row_id
        dropped = self._database.execute("DELETE FROM outcomes WHERE rowid NOT BETWEEN 1 AND ?", [self._length])
        self.was_damaged |= dropped.rowcount > 0


@contextmanager
def checkpoint(folder: str | os.PathLike[str], X: Any, options: Mapping[str, object]) -> Iterator[StoredJournal]:
    """Yield the ``journal`` for a search of ``X`` with ``options``, and delete it once the block has succeeded.

    The file is named after the data, the options and this version of omicport, so no other search can resume from it.
    """
    data_fingerprint = _data_fingerprint(X)
    name = fingerprint(np.empty(0), [data_fingerprint, options, version("omicport"), _FIELDS])
    path = Path(folder, f"{name}.journal")
    journal = _open_journal(path, data_fingerprint)
    worth_keeping = True
    try:
        with closing(journal):
            try:
                yield journal
                worth_keeping = False
            except BaseException:
                journal.commit()
                worth_keeping = len(journal) > 0
                raise
    except sqlite3.Error as error:
        advice = "Free some space, or delete this file."
        raise InputError(f"{path}: the search's progress cannot be kept ({error}). {advice}") from error
    finally:
        if not worth_keeping:  # only now, since SQLite has a second file until it is closed
            with suppress(OSError):  # the folder stays if it holds another search's progress
                path.unlink()
                path.parent.rmdir()


def _open_journal(path: Path, data_fingerprint: str) -> StoredJournal:
    try:
        path.parent.mkdir(exist_ok=True)
        return StoredJournal(path, data_fingerprint)
    except (OSError, sqlite3.Error) as error:
        if _result_code(error) == sqlite3.SQLITE_BUSY:
            raise InputError(f"{path} is in use. If the same command is running, let it finish.") from error
        cause = getattr(error, "strerror", None) or error
        raise CannotKeepProgress(
            f"{path.parent} cannot hold the search's progress: {cause}. Write to another folder."
        ) from error


def _result_code(error: Exception) -> int:
    """SQLite's primary result code, which is the low byte of the extended one, or 0 for an error from elsewhere."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _data_fingerprint(X: Any) -> str:
    matrix = as_expression(X)
    labels = [None if index is None else as_text(index).tolist() for index in (matrix.rows, matrix.columns)]
    return fingerprint(matrix.values, labels)


def _chained(previous_checksum: bytes, record: bytes) -> bytes:
    return hashlib.sha256(previous_checksum + record).digest()


def _encoded(outcome: Outcome) -> bytes:
    """A line of JSON with the scalar fields and each array's type and shape, and then the arrays' bytes."""
    values = {name: getattr(outcome, name) for name in _FIELDS}
    arrays = {name: value for name, value in values.items() if isinstance(value, np.ndarray)}
    scalars = {name: value for name, value in values.items() if name not in arrays}
    layouts = {name: (array.dtype.str, array.shape) for name, array in arrays.items()}
    header = json.dumps([scalars, layouts], default=np.generic.item)
    return b"".join([header.encode(), b"\n", *(array.tobytes() for array in arrays.values())])


def _decoded(record: bytes) -> Outcome:
    header, _, data = record.partition(b"\n")
    values, layouts = json.loads(header)
    offset = 0
    for name, (dtype, shape) in layouts.items():
        values[name] = np.ndarray(shape, dtype, data, offset).copy()
        offset += values[name].nbytes
    return Outcome(**values)
