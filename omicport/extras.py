"""Importing the libraries that a plain install leaves out."""

from importlib import import_module
from types import ModuleType

from omicport_core.errors import InputError


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import ``module``, or say which extra provides it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise InputError(
            f'{purpose} needs the {extra} extra. Install it with: pip install "omicport[{extra}]"'
        ) from error
