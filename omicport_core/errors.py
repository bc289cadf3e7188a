"""The error and the warning that users see, and the phrases that their messages share."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from typing import SupportsInt

_terms: ContextVar[Mapping[str, str]] = ContextVar("terms")


class InputError(ValueError):
    """Input that cannot be used. The message gives the place, the cause and the way out."""


class OmicportWarning(UserWarning):
    """A result was returned, but it may not be the one that the caller expects."""


def term(usual: str) -> str:
    """What a message should call an argument or a function: its usual spelling, unless the caller has another.

    >>> with in_terms({"MaxIter": "--max-iter"}):
    ...     term("MaxIter")
    '--max-iter'
    >>> term("MaxIter")
    'MaxIter'
    """
    return _terms.get({}).get(usual, usual)


@contextmanager
def in_terms(terms: Mapping[str, str]) -> Iterator[None]:
    """Word this thread's messages for a caller that is not Python, such as the command line. Inner terms win."""
    token = _terms.set({**_terms.get({}), **terms})
    try:
        yield
    finally:
        _terms.reset(token)


@contextmanager
def about(source: object) -> Iterator[None]:
    """Name the file in the errors of functions that were given only its values."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from error


def counted(count: SupportsInt, noun: str, plural: str | None = None) -> str:
    """A count and its noun, in the singular or the plural.

    >>> counted(1, "gene"), counted(17814, "gene"), counted(2, "value is", "values are")
    ('1 gene', '17,814 genes', '2 values are')
    """
    if count != 1:
        noun = plural or f"{noun}s"
    return f"{int(count):,} {noun}"


def listed(names: Collection[object], most: int = 5) -> str:
    """The first few names, quoted, and how many more there are.

    >>> listed(["a", "b", "c"], most=2)
    "'a', 'b' and 1 more"
    """
    shown = ", ".join(repr(str(name)) for name in islice(names, most))
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"
