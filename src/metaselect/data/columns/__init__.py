"""This package turns a table of cells into a `Dataset`, by typing and screening its columns."""
