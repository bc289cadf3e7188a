"""The one table of tolerances. Each is the largest absolute difference allowed, with no relative part."""

EXACT = 0.0
"""Orders, codes and decisions."""

DIRECT = 1e-10
"""Results of a fixed sequence of operations, such as scores and mutual information."""

ITERATED = 1e-8
"""Results of an iteration, and mutual information with other than the default splines."""

CAFR_STOP = 1e-6
"""Attractors. cafr stops at a change of 1e-7, so two correct runs can end one pass apart."""

LOG_P_VALUE = 1e-6
"""The log10 of a pinned p-value or FDR. The other tolerances cannot tell 1e-12 from 1e-40."""
