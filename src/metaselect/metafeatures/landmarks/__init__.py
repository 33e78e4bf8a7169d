"""These cheap learners give each sampled row's class probabilities, learnt without that row."""
