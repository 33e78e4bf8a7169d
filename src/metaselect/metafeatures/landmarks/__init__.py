"""Cheap learners. Each gives every sampled row's class probabilities, learnt without that row."""
