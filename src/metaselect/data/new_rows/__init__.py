"""This package reads new rows in the way that a model's training data was read."""
