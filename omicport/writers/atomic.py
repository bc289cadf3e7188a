"""Writing a file so that it is either whole or untouched."""

import os
import platform
import re
import secrets
import shutil
import stat
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from omicport_core.errors import InputError

_PREFIX = ".omicport-"
_SCRATCH_NAME = re.compile(r"\.omicport-(?P<machine>[0-9a-f]{8})-(?P<process>\d{1,9})-.*")
_SECONDS_UNTIL_ABANDONED = 24 * 3600


@contextmanager
def atomic_path(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield an empty scratch file, with the same suffix, that replaces ``path`` once the block has finished."""
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise InputError(f"{path} exists and is not an ordinary file. Give the name of a file to write.")
    _remove_abandoned(target.parent)
    # Beside the target, it gets the permissions of any new file there. On Windows, one in a temporary folder does not.
    scratch = target.with_name(f"{_PREFIX}{_machine_id()}-{os.getpid()}-{secrets.token_hex(4)}{Path(path).suffix}")
    try:
        scratch.touch(_scratch_mode(target), exist_ok=False)
        yield scratch
        flush_to_disk(scratch)
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)
    except OSError as error:
        raise InputError(
            f"{path} could not be written: {error.strerror or error}. Nothing was changed; "
            "choose a folder that exists, is writable and has room."
        ) from error
    finally:
        with suppress(OSError):
            scratch.unlink()


def flush_to_disk(path: Path) -> None:
    """Some file systems admit only now that they are full."""
    with path.open("rb+") as written:
        os.fsync(written.fileno())


def _scratch_mode(target: Path) -> int:
    """What replaces a private file is private from its first byte."""
    return stat.S_IMODE(target.stat().st_mode) | 0o600 if target.exists() else 0o666


def _machine_id() -> str:
    """Machines may share a folder, and a process id means something only on its own."""
    return f"{zlib.crc32(platform.node().encode()):08x}"


def _remove_abandoned(folder: Path) -> None:
    """Remove what runs that were killed while writing have left."""
    for leftover in folder.glob(f"{_PREFIX}*"):
        with suppress(OSError):  # it may be another user's, or have just gone
            if _is_abandoned(leftover):
                leftover.unlink()


def _is_abandoned(path: Path) -> bool:
    """Whether a scratch file's process has ended, or it has lain for a day. A name that is not ours never counts."""
    name = _SCRATCH_NAME.fullmatch(path.name)
    if name is None:
        return False
    if name["machine"] == _machine_id() and not psutil.pid_exists(int(name["process"])):
        return True
    return time.time() - path.stat().st_mtime > _SECONDS_UNTIL_ABANDONED
