"""Naive Bayes, plain and with attribute weights found by a wrapper search."""
