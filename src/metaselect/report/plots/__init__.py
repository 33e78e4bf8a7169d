"""The report's figures, one to a module."""
