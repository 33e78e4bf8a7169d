"""Describe a dataset by its meta-features. Each group of measures has a module."""
