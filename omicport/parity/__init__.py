"""Replaying what R and MATLAB recorded, and saying where the answers first differ."""
