"""Bringing genes × samples values to a log scale, which is never guessed. Sparse values stay sparse."""

from typing import Any

import numpy as np

from omicport_core.errors import InputError, counted
from omicport_core.labelled import is_sparse

_LARGEST_LOGARITHM = 100  # far above any assay's, and far below the brightest spot of any array
_USUAL_LOGARITHM = 20  # log2 of a million: neither a 16-bit scanner nor a TPM goes above it
_INSPECTED = 100_000  # values that show whether all are whole


def check_log_scale(values: Any, required: bool, notes: list[str]) -> None:
    """Refuse counts and intensities if logarithms are ``required``, or else point them out."""
    least, most = _range(values)
    are_counts = least >= 0 and most > 1 and _are_whole(values)
    if required and (are_counts or most > _LARGEST_LOGARITHM):
        raise InputError(
            f"its values {'are whole numbers and ' * bool(are_counts)}reach {most:,.0f}, as raw counts and "
            "intensities do, but attractors are sought in logarithms. For counts, add --normalise, which evens out "
            "depth and takes logs. For intensities or TPM, add --take-logs. To keep the values, add --as-is."
        )
    if most > _LARGEST_LOGARITHM:
        notes.append(f"Warning: values reach {most:,.0f} and are used as they are. For a log scale, add --take-logs.")


def log_values(values: Any, normalise: bool, notes: list[str]) -> Any:
    """log2(x + 1) or, to ``normalise``, ln(x + 1) once each sample has the median total, as scanpy's defaults give."""
    least, most = _range(values)
    option = "--normalise" if normalise else "--take-logs"
    if least < 0 and (normalise or most <= _LARGEST_LOGARITHM):
        raise InputError(f"its values go down to {least:g}, as logarithms do. Drop {option}, or add --floor 0.")
    if most <= _USUAL_LOGARITHM and not _are_whole(values):
        notes.append(f"Warning: values reach only {most:.3g}, as logarithms do. If they are logs, drop {option}.")
    logs = values.astype(np.float64)
    stored = _stored(logs)
    if least < 0:
        notes.append(
            f"Took {counted(np.count_nonzero(stored < 0), 'negative intensity', 'negative intensities')} as 0."
        )
        np.maximum(stored, 0, out=stored)
    if not normalise:
        stored += 1
        np.log2(stored, out=stored)
        return logs
    depths = np.asarray(logs.sum(axis=0)).ravel() if is_sparse(logs) else np.nansum(logs, axis=0)
    if not depths.any():
        raise InputError("all its values are 0. Check that it is the table of counts.")
    target = np.median(depths[depths > 0])
    factors = target / np.where(depths > 0, depths, target)
    if is_sparse(logs):
        factors = factors[logs.indices] if logs.format == "csr" else factors.repeat(np.diff(logs.indptr))
    stored *= factors
    np.log1p(stored, out=stored)
    notes.append(f"Scaled each sample to the median total of {target:,.0f}, and took ln(x + 1).")
    return logs


def _are_whole(values: Any) -> bool:
    stored = _stored(values)
    some = stored.flat[:: max(stored.size // _INSPECTED, 1)]
    return not np.nansum(some % 1)


def _stored(values: Any) -> np.ndarray:
    return values.data if is_sparse(values) else values


def _range(values: Any) -> tuple[float, float]:
    stored = _stored(values)
    return np.fmin.reduce(stored, axis=None, initial=0), np.fmax.reduce(stored, axis=None, initial=0)
