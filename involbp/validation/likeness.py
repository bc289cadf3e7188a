"""Whether samples that share a value of an annotation are much more alike than others of their class."""

import numpy as np
import pandas as pd
from scipy import stats

from involbp.inputs import evenly_spaced
from involbp.validation.baseline import centred_logs
from omicport_core.labelled import Flags, Floats, Integers

_MOST_FEATURES = 2000  # evenly spaced ones are enough to judge likeness
_MOST_SAMPLES = 500  # for the spread of the correlations between samples
_SIGNIFICANT = 0.001
_MUCH = 0.4  # standard deviations of those correlations


def sample_profiles(values: Floats) -> Floats:
    """Standardised log values, on which no feature outweighs the others and a sample's scale does not show."""
    logs = centred_logs(evenly_spaced(values.T, _MOST_FEATURES).T)
    logs -= logs.mean(axis=0)
    sd = logs.std(axis=0)
    return logs / np.where(sd > 1e-12, sd, np.inf)


def excess_likeness(profiles: Floats, cases: Flags, levels: Integers) -> float:
    """How much more alike the samples of a level are, or 0 if that is slight or could be chance.

    This is an analysis of variance over all features at once, of the levels after the class. The result is the
    intraclass correlation, in standard deviations of the correlation between two samples.
    """
    levels = pd.factorize(levels)[0]
    classes = pd.factorize(cases)[0]
    residuals = _less_means(profiles, classes)
    lengths = np.linalg.norm(residuals, axis=1, keepdims=True)
    # At equal lengths, one outlier cannot pass for a difference between levels.
    residuals = _less_means(residuals / np.where(lengths > 1e-9, lengths, np.inf), classes)

    within = _less_means(residuals, levels)
    within_squares = float(np.sum(within**2))
    within_df = len(levels) - (levels.max() + 1)
    class_within = _less_means(cases[:, None].astype(float), levels).ravel()
    if class_within.any():
        within_squares -= float(np.sum((class_within @ within) ** 2) / (class_within @ class_within))
        within_df -= 1
    between_squares = np.sum(residuals**2) - within_squares
    between_df = len(levels) - (classes.max() + 1) - within_df
    if min(within_df, between_df) < 1 or between_squares <= 0:
        return 0.0

    between = between_squares / between_df
    noise = max(within_squares / within_df, between * 1e-12)
    dimensions = _effective_dimensions(residuals, len(levels) - (classes.max() + 1))
    # Box's correction: correlated features count as fewer independent ones.
    p_value = stats.f.sf(between / noise, dimensions * between_df, dimensions * within_df)

    counts = stats.contingency.crosstab(classes, levels).count
    level_size = (len(levels) - np.sum(counts**2 / counts.sum(axis=1, keepdims=True))) / between_df
    correlation = (between - noise) / (between + (level_size - 1) * noise)
    excess = float(correlation * np.sqrt(dimensions))
    return excess if p_value < _SIGNIFICANT and excess > _MUCH else 0.0


def _less_means(values: Floats, levels: Integers) -> Floats:
    means = pd.DataFrame(values).groupby(levels).mean().to_numpy()
    return values - means[levels]


def _effective_dimensions(residuals: Floats, df: int) -> float:
    """``trace(S)² / trace(S²)`` for the features' covariance S, from the correlations between samples."""
    some = evenly_spaced(residuals, _MOST_SAMPLES)
    products = some @ some.T
    df = min(df, len(products))
    squared_trace = np.trace(products) ** 2
    # Each sample's product with itself is taken out, or the estimate could never pass the number of samples.
    trace_of_square = np.sum(products**2) - squared_trace / df
    least = squared_trace / residuals.shape[1]
    return max(float(squared_trace / max(trace_of_square, least)), 1.0)
