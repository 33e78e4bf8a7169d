"""Advice on one dataset: a ranking, its verification, and the fitted winner."""
