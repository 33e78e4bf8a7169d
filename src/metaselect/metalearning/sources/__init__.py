"""Finished tables of results in other formats: the 1994 table, and ASlib scenarios."""
