"""Datasets, tasks and suites from OpenML, fetched by its client and kept in a verified cache."""
