"""What a study says of a dataset, before any algorithm has run on it."""
