"""The R and MATLAB functions that record a user's own call."""

from importlib.resources import files

from omicport_core.errors import InputError, listed

_FILES = {"r": "omicport_record.R", "matlab": "omicport_record.m"}


def recorder_source(language: str) -> str:
    """The source of the function that records a call in R or MATLAB.

    Parameters
    ----------
    language : {"r", "matlab"}
        In any letter case.

    Returns
    -------
    str
        The text to save as ``omicport_record.R`` or ``omicport_record.m``.

    Raises
    ------
    InputError
        For any other language.

    See Also
    --------
    check : Replay what the recorder saves.

    Examples
    --------
    >>> recorder_source("matlab").splitlines()[0]
    'function varargout = omicport_record(file, method, X, varargin)'
    """
    name = _FILES.get(language.lower())
    if name is None:
        raise InputError(f"There is no recorder for {language!r}. Choose from {listed(_FILES)}.")
    return files("omicport.parity").joinpath(name).read_text(encoding="utf-8")
