"""The sums over samples for a matrix that is mostly zeros. They run over its stored values alone."""
