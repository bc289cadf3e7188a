"""Vector registers for numba, and matrices laid out to fill them. Every kernel uses these."""
