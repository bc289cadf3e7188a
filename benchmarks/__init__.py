"""Speed and memory, as ratios to a baseline in the same run. Run ``python -m benchmarks --help``."""
