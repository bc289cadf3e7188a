"""Finding attractors as cafr does: from one seed, from every seed, and along chromosomes."""
