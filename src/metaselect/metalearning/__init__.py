"""This package learns which algorithm suits which dataset, and judges how well that works."""
