"""This package is what Python users call. The command line is a thin layer over it."""
