"""Regression tests for a user's own pipeline."""

import platform
import warnings
from collections.abc import Callable, Iterator, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from metafeatures.expression import as_expression, dense_rows, gene_names, gene_row
from omicport.parity.calls import named_arguments, normal_form, public_function, starts_at_random
from omicport.parity.comparison import Stage, exactly
from omicport.parity.replaying import load_recording, replay
from omicport.parity.report import Result
from omicport.parity.tolerances import DIRECT
from omicport.parity.walking import Place, compared
from omicport.readers.opening import FilePath, naming, parsing
from omicport.stored.recordings import Arguments, Recording, RecordingWriter
from omicport.writers.outputs import folders_for
from omicport_core.errors import InputError, OmicportWarning

Returned = TypeVar("Returned")

# The first two change no result. Another reading is how a MATLAB recording is met, and shows in the outputs.
_FREE_TO_DIFFER = ("n_jobs", "UseParallel", "reading")


def record(path: FilePath, function: Callable[..., Returned], /, *args: Any, **kwargs: Any) -> Returned:
    """Call a function, save its inputs, options and result, and return that result.

    Parameters
    ----------
    path : str or Path
        An ``.rds`` file, which ``omicport check`` and :func:`assert_matches` replay. It will hold your data.
        Missing folders are made.
    function : callable
        Any analysis function of ``involbp`` or ``metafeatures``, such as ``validate`` or ``project``.
    *args : tuple
        Its usual arguments.
    **kwargs : dict
        Its usual options. Random starts are drawn here, and saved.

    Returns
    -------
    object
        What ``function`` returns.

    Raises
    ------
    InputError
        If ``function`` is not one of omicport's, or an argument cannot be stored, as a function cannot. No file is
        written then, nor if the call itself fails.

    See Also
    --------
    assert_matches : Test against the recording.

    Notes
    -----
    Every default is saved too, so the recording replays as it was made even if a later release changes one. ``meta``,
    ``Display``, ``progress`` and ``journal`` do not bear on a result, and are not saved. Of an AnnData, only the
    matrix that is used and its names are.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from metafeatures import knnimpute
    >>> data = [[1, 2, 5], [4, 5, 7], [np.nan, -1, 8]]
    >>> with TemporaryDirectory() as folder:
    ...     record(f"{folder}/impute.rds", knnimpute, data)[2].tolist()
    [-1.0, -1.0, 8.0]
    """
    method = _method_name(function)
    if Path(path).suffix.lower() != ".rds":
        raise InputError(f"{path}: A recording is written as an .rds file. End its name with .rds.")
    given = named_arguments(function, args, kwargs)
    random_start = starts_at_random(method, given)
    arguments = normal_form(method, given)
    recorded_by = f"omicport {version('omicport')}; Python {platform.python_version()}, {platform.machine()}"
    writer = RecordingWriter(method, recorded_by, arguments, random_start)

    # Random starts were drawn for the normal form, and a second draw would give others.
    result = function(**arguments) if random_start else function(*args, **kwargs)
    with folders_for(Path(path)):
        writer.write(result, path)
    return result


def assert_matches(path: FilePath, function: Callable[..., Any] | None = None, /, *args: Any, **kwargs: Any) -> None:
    """Assert that a recording from R, MATLAB or :func:`record` is still reproduced.

    With a path alone, the recorded call is replayed. With a function and the arguments that your pipeline gives it
    today, those are first compared with the recorded inputs, and then its result with the recorded one.

    Parameters
    ----------
    path : str or Path
        An ``.rds`` or ``.mat`` recording.
    function : callable, optional
        The function that was recorded.
    *args : tuple
        Its arguments, as for :func:`record`.
    **kwargs : dict
        Its options. Where both the recorded call and this one start at random, the recorded starts are used.

    Raises
    ------
    AssertionError
        Naming the first input or stage that differs.
    InputError
        If the recording is missing or damaged. It is never written here.

    See Also
    --------
    record : Make a recording.
    omicport.parity.check : Replay many, and get a report.

    Notes
    -----
    Inputs must agree to 1e-10 of their largest value. Every field of the result is compared, within the tolerances of
    the parity checks, except the log of a search: ``changes``, ``runs`` and ``seeds``.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from metafeatures import knnimpute
    >>> data = [[1, 2, 5], [4, 5, 7], [np.nan, -1, 8]]
    >>> with TemporaryDirectory() as folder:
    ...     filled = record(f"{folder}/impute.rds", knnimpute, data, 2)
    ...     assert_matches(f"{folder}/impute.rds", knnimpute, data, k=2)
    """
    __tracebackhide__ = True  # pytest then shows the caller's line
    with parsing(path, "a recording"):
        recording = load_recording(Path(path))
    arguments = recording.arguments
    if function is not None:
        method = _method_name(function)
        if method != recording.method:
            raise AssertionError(f"{path} records {recording.method}, not {method}.")
        given = named_arguments(function, args, kwargs)
        arguments = normal_form(method, given)
        inputs = Result.of(str(path), method, "", _input_stages(arguments, starts_at_random(method, given), recording))
        if inputs.stage is not None:
            raise AssertionError(str(inputs))
        if recording.random_start:
            arguments["Start"] = recording.arguments["Start"]
    elif kwargs:
        raise InputError(f"Arguments need their function: assert_matches(path, {recording.method}, …).")

    with naming(path), warnings.catch_warnings(action="ignore", category=OmicportWarning):
        result = replay(recording, str(path), arguments)
    if result.status != "matches":
        raise AssertionError(str(result))


def _method_name(function: Callable[..., Any]) -> str:
    name = getattr(function, "__name__", repr(function))
    if function is not public_function(name):
        raise InputError(f"{name} cannot be recorded. Pass a function of involbp or metafeatures, such as validate.")
    if name == "annotate":
        raise InputError("annotate only copies a result into an AnnData. Record the call that gave that result.")
    return name


def _input_stages(today: Arguments, random_start: bool, recording: Recording) -> Iterator[Stage]:
    recorded = recording.arguments
    if random_start and not recording.random_start:
        yield Stage("inputs", np.inf, 0, "Start is 'random' here, and was chosen in the recording")
    elif random_start:
        yield exactly("inputs", "Replicates", today["Start"].shape[1], recorded["Start"].shape[1])
        today = today | {"Start": None}
    if recording.method == "find_attractor" and np.ndim(today["seed"]) != np.ndim(recorded["seed"]):
        today, recorded = _with_seed_values(today), _with_seed_values(recorded)

    today = _significant(today)
    for name, value in _significant(recorded).items():
        # None stands for a default that depends on other options, so only the result can tell whether it differs.
        if value is not None and today.get(name) is not None:
            # Not exact, because R's read.csv can be one bit off.
            yield from compared(today[name], value, Place("inputs", name, DIRECT, relative=True))


def _significant(arguments: Mapping[str, Any]) -> Arguments:
    kept = {name: value for name, value in arguments.items() if name not in _FREE_TO_DIFFER}
    if "Options" in kept:
        kept["Options"] = _significant(kept["Options"])
    return kept


def _with_seed_values(arguments: Arguments) -> Arguments:
    """cafr is given a gene's values where a port may give its name."""
    if np.ndim(arguments["seed"]):
        return arguments
    matrix = as_expression(arguments["X"])
    row = gene_row(gene_names(matrix), arguments["seed"], "seed")
    return arguments | {"seed": dense_rows(matrix, [row])[0]}
