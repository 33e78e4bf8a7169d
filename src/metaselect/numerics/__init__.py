"""Sampling, distances and transforms that several layers share."""
