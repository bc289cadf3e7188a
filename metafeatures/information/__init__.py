"""Spline mutual information, compiled for many genes at once."""
