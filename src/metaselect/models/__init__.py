"""This package holds a fitted model, applies it to new rows, and saves and opens its file."""
