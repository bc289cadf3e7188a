"""From a table to a method's input. These functions return notes, and never print."""
