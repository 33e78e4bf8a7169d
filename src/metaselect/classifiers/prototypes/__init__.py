"""Classifiers that answer as the nearest rows or prototypes do."""
