"""Writing a file so that it is either whole or untouched."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from omicport_core.errors import InputError


@contextmanager
def atomic_path(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path, with the same name, that replaces ``path`` once the block has finished."""
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise InputError(f"{path} exists and is not an ordinary file. Give the name of a file to write.")
    try:
        with TemporaryDirectory(prefix=".omicport-", dir=target.parent) as folder:
            scratch = Path(folder, Path(path).name)
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            if target.exists():
                shutil.copymode(target, scratch)
            scratch.replace(target)
    except OSError as error:
        raise InputError(
            f"{path} could not be written: {error.strerror or error}. Nothing was changed; "
            "choose a folder that exists, is writable and has room."
        ) from error
