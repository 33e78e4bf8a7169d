"""This package defines a results folder: what a study writes there, and how it is read."""
