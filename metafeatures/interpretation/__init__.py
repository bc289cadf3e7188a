"""Which attractors to believe, what they are, and what they go with."""
