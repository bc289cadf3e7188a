"""Where results go: checked before the work starts, and written whole or not at all."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile

from omicport.writers.atomic import atomic_path, flush_to_disk
from omicport_core.errors import InputError

Writer = Callable[[Path], object]  # writes one file, at the path that it is given

TABLE_SUFFIXES = (".csv", ".tsv", ".txt")


def is_folder(path: Path) -> bool:
    """Whether ``-o`` names a folder, for a command that has several results."""
    has_extension = path.suffix[1:2].isalpha()  # "alpha2.5" has none
    return path.is_dir() or not has_extension


def require_suffix(path: Path, suffixes: Collection[str], what: str) -> None:
    """Refuse a name that promises another format than the one that would be written."""
    if path.suffix.lower() not in suffixes:
        *others, last = suffixes
        choices = f"{', '.join(others)} or {last}" if others else last
        raise InputError(f"{path}: the name of {what} must end in {choices}. Give -o such a name.")


def check_table_output(output: Path | None, inputs: Iterable[Path | None]) -> None:
    """For a command whose one result is a table."""
    if output is not None:
        require_suffix(output, TABLE_SUFFIXES, "a table")
        check_outputs([output], inputs)


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Path | None]) -> None:
    """Refuse now what could not be written later, and any output that is an input under whatever name."""
    sources = [source for source in inputs if source and source.exists()]
    targets = set()
    for output in outputs:
        target = output.resolve()
        if target in targets:
            raise InputError(f"{output} would be written twice. Give each output a name of its own.")
        targets.add(target)
        if target.exists():
            _require_replaceable(output, sources)
        nearest_folder = next(folder for folder in target.parents if folder.exists())
        try:
            TemporaryFile(dir=nearest_folder).close()
        except OSError as error:
            raise InputError(f"{output} cannot be written: {error.strerror}. Give -o another folder.") from None


def _require_replaceable(output: Path, sources: Iterable[Path]) -> None:
    target = output.resolve()
    if not target.is_file():
        raise InputError(f"{output} exists and is not an ordinary file. Give the name of a file to write.")
    for source in sources:
        if target.samefile(source):
            raise InputError(f"Writing {output} would overwrite the input {source}. Give -o another name.")
    if not os.access(target, os.W_OK):
        raise InputError(f"{output} is read-only. Remove it first, or give -o another name.")


def write_together(writers: Mapping[Path, Writer]) -> None:
    """Call each writer with a scratch path. The files take their real names only once all of them are whole."""
    with ExitStack() as pending:
        for path, write in writers.items():
            pending.enter_context(folders_for(path))
            scratch = pending.enter_context(atomic_path(path))
            try:
                write(scratch)
            except InputError as error:  # the library's own writers name the path that they were given
                raise InputError(str(error).replace(str(scratch), str(path))) from error
            flush_to_disk(scratch)


def text_writer(text: str) -> Writer:
    return lambda path: path.write_text(text, encoding="utf-8", errors="replace")


@contextmanager
def folders_for(path: Path) -> Iterator[None]:
    """Make the folders that lead to ``path``, and remove those that stay empty."""
    missing = [folder for folder in path.parents if not folder.exists()]
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    finally:
        for folder in missing:
            with suppress(OSError):
                folder.rmdir()
