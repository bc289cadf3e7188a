"""Importing the libraries that a plain install leaves out."""

import sys
from importlib import import_module
from types import ModuleType

from omicport_core.errors import InputError


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import ``module``, or say which extra provides it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        # Another environment's pip would not find omicport installed, and would look for the name on PyPI.
        command = f'"{sys.executable}" -m pip install "omicport[{extra}]"'
        raise InputError(f"{purpose} needs the {extra} extra. Install it with: {command}") from error
