"""Finding cases and recordings, and replaying each."""

import os
from collections.abc import Callable, Iterable
from functools import lru_cache
from importlib import resources
from pathlib import Path

import pandas as pd

from omicport.parity.cases import KINDS, Case, read_input
from omicport.parity.replaying import load_recording, replay
from omicport.parity.report import Report, Result
from omicport.readers.opening import FilePath, opened, parsing
from omicport.stored.fields import Fields
from omicport.stored.recordings import SUFFIXES, NotARecording
from omicport_core.errors import InputError, listed
from omicport_core.threads import Progress

SHIPPED_CASES = Path(str(resources.files("omicport.fixtures")))


def check(*paths: FilePath, progress: Progress | None = None) -> Report:
    """Replay recorded answers, and compare ours with them stage by stage.

    Parameters
    ----------
    *paths : str or Path
        Folders of cases or recordings, or single files. With none, the shipped cases are replayed.
    progress : callable, optional
        Called with the number of cases done, and their total.

    Returns
    -------
    Report
        Print it for the table. Its ``exit_code`` is 0 only if something was compared and nothing differs.

    Raises
    ------
    InputError
        If a path is missing or holds nothing to check. A damaged file is reported as unreadable instead.

    See Also
    --------
    omicport.assert_matches : Test one recording.
    recorder_source : Record a call in R or MATLAB.

    Examples
    --------
    >>> check(SHIPPED_CASES / "mutual_information")
    <Report of 8 cases: 8 match.>
    """
    named = [Path(path) for path in paths] or [SHIPPED_CASES]
    files = list(dict.fromkeys(file for path in named for file in _files(path)))
    # A case's kind is its folder's name, so ".." must go, while a link must keep its own place.
    cases = {file: Path(os.path.abspath(file)) for file in files if file.suffix.lower() == ".json"}  # noqa: PTH100
    sets = {case.parent.parent for case in cases.values()}
    read = lru_cache(4)(read_input)  # neighbouring cases share their inputs
    results = []
    for file in files:
        if file in cases:
            case = cases[file]
            name = case.relative_to(os.path.commonpath(sets)).with_suffix("").as_posix()
            results.append(_check_case(case, name, read))
        else:
            results.append(_check_recording(file, required=file in named))
        if progress:
            progress(len(results), len(files))
    return Report(tuple(results))


def _files(path: Path) -> Iterable[Path]:
    suffixes = (".json", *SUFFIXES)
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        raise InputError(f"{path}: There is no such file or folder. Check the path.")
    if not path.is_dir():
        if path.suffix.lower() not in suffixes:
            raise InputError(f"{path}: It is neither a case (.json) nor a recording ({' or '.join(SUFFIXES)}).")
        return [path]
    found: list[Path] = []
    for folder, subfolders, names in os.walk(path, onerror=_refuse_folder, followlinks=True):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith(".") and name != "inputs")
        files = [Path(folder, name) for name in sorted(names) if not name.startswith(".")]
        found += [file for file in files if file.suffix.lower() in suffixes and not _is_saved_model(file)]
    if not found:
        raise InputError(
            f"{path}: It holds no cases and no recordings. A case is a .json file in a folder named for its kind, "
            f"such as {listed(KINDS, 2)}."
        )
    return found


def _refuse_folder(error: OSError) -> None:
    raise InputError(f"{error.filename}: It cannot be searched: {error.strerror}.")


def _is_saved_model(file: Path) -> bool:
    """Such a file is checked with the case of its name."""
    return file.suffix == ".rds" and file.absolute().parent.name == "inv_olbp" and file.with_suffix(".json").exists()


def _check_case(path: Path, name: str, read: Callable[[Path], pd.DataFrame]) -> Result:
    kind = path.parent.name
    if kind not in KINDS:
        return Result(name, kind, "not checked", note=f"Its folder, {kind!r}, is not a kind that this omicport knows.")
    try:
        with opened(path) as source, parsing(path, "a case"):
            fields = Fields.from_json(source)
            return Result.of(name, kind, fields.text("recorded_by"), KINDS[kind](Case(path, fields, read)))
    except InputError as error:
        return Result(name, kind, "unreadable", note=str(error).removeprefix(f"{path}: "))


def _check_recording(path: Path, required: bool) -> Result:
    try:
        with parsing(path, "a recording"):
            try:
                return replay(load_recording(path), str(path))
            except NotARecording as error:
                return Result(str(path), "", "unreadable" if required else "not checked", note=str(error))
    except InputError as error:
        return Result(str(path), "", "unreadable", note=str(error).removeprefix(f"{path}: "))
