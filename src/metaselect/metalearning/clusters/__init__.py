"""Clusters of datasets by their meta-features, and which algorithms win in each."""
