"""The samples in which a programme shows."""

import numpy as np

from metafeatures.engine.similarities import standardised
from omicport_core.labelled import Flags, Floats, Integers

_RARE = 0.1  # the largest share of samples in which a programme counts as rare


def best_split(vectors: Floats) -> tuple[Integers, Floats]:
    """Cut each vector, along the last axis, into a low and a high group where that explains most variance (Otsu).

    Returns the size of the high group, and the share of the variance that the cut explains.

    >>> size, explained = best_split(np.array([0.0, 5, 0, 0, 5]))
    >>> int(size), float(explained.round(6))
    (2, 1.0)
    """
    samples = vectors.shape[-1]
    centred = vectors - vectors.mean(axis=-1, keepdims=True)
    descending = -np.sort(-centred, axis=-1)
    sizes = np.arange(1, samples)
    high_sums = descending.cumsum(axis=-1)[..., :-1]
    between_groups = high_sums**2 * samples / (sizes * (samples - sizes))
    total = np.maximum((centred**2).sum(axis=-1), np.finfo(float).tiny)
    return sizes[between_groups.argmax(axis=-1)], between_groups.max(axis=-1) / total


def rare_samples(scores: Floats) -> Flags:
    """For each row, the few samples that stand above the rest and account for most of its variance, if it has such."""
    samples = scores.shape[1]
    high_samples, explained = best_split(scores)
    is_rare = (high_samples <= _RARE * samples) & (explained > 0.5)
    lowest_high = np.sort(scores, axis=1)[np.arange(len(scores)), samples - high_samples]
    return is_rare[:, None] & (scores >= lowest_high[:, None])


def carrying_samples(genes: Floats, metagene: Floats) -> int:
    """How many samples, the most extreme first, must be left out to halve the correlation among ``genes``.

    That is 1 for an outlier, the size of the subtype for a subtype's markers, and many for a gradient.
    """
    central_first = np.argsort(np.abs(metagene - np.median(metagene)), kind="stable")
    values = standardised(genes[:, central_first])
    values -= values[:, :1]  # a run of equal values then has a variance of exactly 0

    variances = _running_squares(values).sum(axis=0)
    covariances = _running_squares(values.sum(axis=0)) - variances
    correlation = covariances / np.maximum(variances, np.finfo(float).tiny)  # up to a constant factor
    halved = np.flatnonzero(correlation <= max(correlation[-1] / 2, 0))
    samples_left = halved[-1] + 1
    return int(len(metagene) - samples_left)


def _running_squares(values: Floats) -> Floats:
    """The sum of squares about the mean of the first 1, 2, 3 … samples."""
    counts = np.arange(1, values.shape[-1] + 1)
    return (values**2).cumsum(axis=-1) - values.cumsum(axis=-1) ** 2 / counts
