"""This package judges meta-learners on datasets that they have not seen."""
