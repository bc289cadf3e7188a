"""The scan at ``alpha="adaptive"``, which lists each programme once, at an α of its own."""
