"""This package reads labelled time series from long tables and from `.ts` files."""
