"""Classifiers built on a Gaussian kernel."""
