"""This package reads long tables, the 1994 table and ASlib scenarios, and writes the last."""
