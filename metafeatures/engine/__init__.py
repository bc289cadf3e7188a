"""The attractor iteration, and what carries many runs of it to their end."""
