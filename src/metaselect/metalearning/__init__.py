"""Learning which algorithm suits which dataset, and judging how well that works."""
