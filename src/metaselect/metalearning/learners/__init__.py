"""The meta-learners, one to a module."""
