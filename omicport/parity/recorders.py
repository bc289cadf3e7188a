"""The R and MATLAB functions that record a user's own call."""

from importlib.resources import files

from omicport_core.errors import InputError, listed

_FILES = {"r": "omicport_record.R", "matlab": "omicport_record.m"}


def recorder_source(language: str) -> str:
    """The text to save as ``omicport_record.R`` (for ``"r"``) or ``omicport_record.m`` (for ``"matlab"``).

    Examples
    --------
    >>> recorder_source("matlab").splitlines()[0]
    'function varargout = omicport_record(file, method, X, varargin)'
    """
    if (name := _FILES.get(language.lower())) is None:
        raise InputError(f"There is no recorder for {language!r}. Choose from {listed(_FILES)}.")
    return files("omicport.parity").joinpath(name).read_text(encoding="utf-8")
