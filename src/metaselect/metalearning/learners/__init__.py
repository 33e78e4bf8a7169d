"""This package holds the meta-learners, one in each module."""
