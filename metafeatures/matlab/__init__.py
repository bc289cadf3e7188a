"""MATLAB's two functions, as their help pages document them."""
