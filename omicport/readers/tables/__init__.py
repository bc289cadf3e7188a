"""The table that every format is read into, and how lines, rows of cells and typed columns become one."""
