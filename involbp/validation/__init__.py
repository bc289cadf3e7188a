"""How well inv-olbp does on samples that it has not seen."""
