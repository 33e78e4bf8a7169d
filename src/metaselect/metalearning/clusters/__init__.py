"""This package clusters datasets by their meta-features, and finds each cluster's winners."""
