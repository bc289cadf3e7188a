"""The error and the warning that this package raises. All three packages share them."""

from omicport_core.errors import InputError, OmicportWarning

__all__ = ["InputError", "OmicportWarning"]
