"""Measures that describe a dataset, a module per group."""
