"""Bayesian classifiers: Naive Bayes, plain or with attribute weights, and CASTLE."""
