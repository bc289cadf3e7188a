"""Regression tests for a user's own pipeline."""

import platform
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

import involbp
from omicport.parity.answers import model_stages
from omicport.parity.calls import METHODS, Arguments
from omicport.parity.comparison import Stage, closely, exactly, magnitude
from omicport.parity.report import Result
from omicport.parity.runner import replay
from omicport.parity.tolerances import DIRECT
from omicport.readers.opening import FilePath, naming, reading
from omicport.stored.fields import Fields
from omicport.stored.recordings import Recording, read_recording, stored, write_recording
from omicport_core.errors import InputError, OmicportWarning, listed

# The first two change no result. Another reading is how a MATLAB recording is met, and shows in the outputs.
_FREE_TO_DIFFER = ("n_jobs", "UseParallel", "reading")


def record(path: FilePath, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Call ``function``, save its inputs, options and outputs, and return its result.

    Parameters
    ----------
    path : str or Path
        An ``.rds`` file, which ``omicport check`` and :func:`assert_matches` replay.
    function
        ``fit_inv_olbp``, ``score_inv_olbp``, ``metafeatures``, ``knnimpute``, ``find_attractor`` or
        ``scan_attractors``.
    *args, **kwargs
        Its usual arguments. Random starts are drawn here, and saved. Metadata, ``Display``, ``progress`` and
        ``journal`` do not bear on the result, and are left out of the call.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from metafeatures import knnimpute
    >>> data = [[1, 2, 5], [4, 5, 7], [np.nan, -1, 8]]
    >>> with TemporaryDirectory() as folder:
    ...     filled = record(f"{folder}/impute.rds", knnimpute, data, 2)
    ...     assert_matches(f"{folder}/impute.rds", knnimpute, data, 2)
    """
    name = _method_name(function)
    if Path(path).suffix.lower() != ".rds":
        raise InputError(f"{path}: A recording is written as an .rds file. End its name with .rds.")
    arguments = METHODS[name].arguments(*args, **kwargs)
    result = function(**arguments)
    recorded_by = f"omicport {version('omicport')}; Python {platform.python_version()}, {platform.machine()}"
    write_recording(Recording(name, recorded_by, arguments, Fields(METHODS[name].outputs(result, arguments))), path)
    return result


def assert_matches(path: FilePath, function: Callable[..., Any] | None = None, /, *args: Any, **kwargs: Any) -> None:
    """Assert that a recording from R, MATLAB or :func:`record` is still reproduced.

    With a path alone, the recorded call is replayed. With a function and the arguments that your pipeline gives it
    today, those are first compared with the recorded inputs, and then its result with the recorded outputs.

    Parameters
    ----------
    path : str or Path
    function, *args, **kwargs : optional
        As for :func:`record`. Random starts are replaced by the recorded ones.

    Raises
    ------
    AssertionError
        Naming the first input or stage that differs.
    InputError
        If the recording is missing or damaged. It is never written here.
    """
    __tracebackhide__ = True  # pytest then shows the caller's line
    with reading(path, "a recording"):
        recording = read_recording(Path(path))
    arguments = recording.arguments
    if function is not None:
        if (name := _method_name(function)) != recording.method:
            raise AssertionError(f"{path} records {recording.method}, not {name}.")
        arguments = METHODS[name].arguments(*args, **kwargs)
        if name == "metafeatures" and _starts_at_random(args, kwargs):
            drawn = recording.arguments["Start"]
            if np.shape(drawn) == arguments["Start"].shape and np.all(drawn):  # with a 0 in it, it was chosen
                arguments["Start"] = drawn
    elif kwargs:
        raise InputError(f"Arguments need their function: assert_matches(path, {recording.method}, …).")

    result = Result.of(str(path), recording.method, "", _input_stages(arguments, recording.arguments))
    if result.stage is None:
        with naming(path), warnings.catch_warnings(action="ignore", category=OmicportWarning):
            result = replay(recording, str(path), arguments)
    if result.status != "matches":
        raise AssertionError(str(result))


def _method_name(function: Callable[..., Any]) -> str:
    name = getattr(function, "__name__", repr(function))
    if name not in METHODS or function is not getattr(METHODS[name].package, name):
        raise InputError(
            f"{name} cannot be recorded. Pass one of omicport's functions: {listed(METHODS, len(METHODS))}."
        )
    return name


def _starts_at_random(args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
    start = next(iter([*args[3:4], *(value for key, value in kwargs.items() if key.lower() == "start")]), "random")
    return isinstance(start, str) and start.lower() == "random"


def _input_stages(today: Arguments, recorded: Arguments) -> Iterator[Stage]:
    for name in recorded:
        if isinstance(model := today.get(name), involbp.InvOLBPModel):
            for stage in model_stages(model, Fields(stored(recorded[name]))):
                yield replace(stage, name="inputs", detail=f"the model's {stage.detail}")
        elif today.get(name) is not None and recorded[name] is not None:
            yield from _same_input(name, stored(today[name]), stored(recorded[name]))


def _same_input(name: str, today: Any, recorded: Any, labels: Any = ()) -> Iterator[Stage]:
    if name.rpartition(".")[2] in _FREE_TO_DIFFER:
        return
    if isinstance(today, dict) != isinstance(recorded, dict):
        yield exactly("inputs", name, *("a matrix" if isinstance(item, dict) else item for item in (today, recorded)))
    elif isinstance(recorded, dict) and "values" in recorded:
        for axis in ("rows", "columns"):
            if axis in recorded:  # names that were not recorded are free to be added
                yield exactly("inputs", f"{name}.{axis}", today.get(axis, []), recorded[axis])
        yield from _same_input(name, today["values"], recorded["values"], [today.get("rows"), today.get("columns")])
    elif isinstance(recorded, dict):
        for key in recorded:
            yield from _same_input(f"{name}.{key}", today[key], recorded[key])
    elif {today.dtype.kind, recorded.dtype.kind} <= set("biuf"):
        # Not exact, because R's read.csv can be one bit off.
        yield closely("inputs", name, today, recorded, DIRECT * magnitude(recorded), labels)
    else:
        yield exactly("inputs", name, today, recorded)
