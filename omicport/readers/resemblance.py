"""What the values say of a table's layout: samples resemble each other, and genes do not."""

import numpy as np
import pandas as pd

from omicport_core.labelled import Floats, Integers

FEWEST_VALUES = 6


def spread(positions: Integers, most: int) -> Integers:
    """At most ``most`` of the positions, evenly spaced."""
    return positions[np.linspace(0, len(positions) - 1, min(most, len(positions))).astype(int)]


def correlations(lines: Floats, by_rank: bool = True) -> Floats:
    """The correlation of each row with each other. It is NaN for a constant row, and on the diagonal."""
    with np.errstate(all="ignore"):  # R's NA is a signalling NaN
        frame = pd.DataFrame(lines.T).rank() if by_rank else pd.DataFrame(lines.T)
        centred = np.nan_to_num(frame.to_numpy() - frame.mean().to_numpy())
        centred /= np.linalg.norm(centred, axis=0)
        matrix = centred.T @ centred
    np.fill_diagonal(matrix, np.nan)
    return matrix


def resemblance(lines: Floats) -> float:
    """The median rank correlation between rows, or 0 if chance could explain it."""
    pairs = correlations(lines)
    pairs = pairs[np.isfinite(pairs)]
    if lines.shape[1] < FEWEST_VALUES or not len(pairs):
        return 0
    median = float(np.median(pairs))
    return median if median > 4 / np.sqrt(lines.shape[1] * len(pairs) / 2) else 0


def likeness(lines: Floats) -> Floats:
    """How much each row resembles the samples, as a share of what is usual. NaN if no rows resemble each other."""
    pairs = np.nan_to_num(np.abs(correlations(lines)))
    alike = pairs > max(0.5, 2.5 / np.sqrt(lines.shape[1]))
    central = np.argmax((pairs * alike).sum(axis=1))
    core = alike[central] | (np.arange(len(lines)) == central)
    if core.sum() < max(2, len(lines) / 5):
        return np.full(len(lines), np.nan)
    with_core = pairs[:, core].sum(axis=1) / (core.sum() - core)
    return with_core / np.median(with_core[core])
