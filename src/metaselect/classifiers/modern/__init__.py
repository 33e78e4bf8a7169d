"""Estimators that use dates, codes, gaps and text, each with preprocessing of its own."""
