"""Fetch datasets, tasks and suites with OpenML's client, and keep them in a verified cache."""
