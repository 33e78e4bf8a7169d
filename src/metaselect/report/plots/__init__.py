"""Each module here draws figures for the report, and returns the path that it was given."""
