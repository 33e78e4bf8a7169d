"""This package has a reader for each file format. Each returns a `RawTable` of untyped columns."""
