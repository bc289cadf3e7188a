"""Carrying attractors from one cohort to another."""
