"""A module for each file format, which reads it into a table. :mod:`.detection` picks among them."""
