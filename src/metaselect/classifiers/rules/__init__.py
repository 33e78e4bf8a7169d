"""Rule learners, which share one beam search."""
