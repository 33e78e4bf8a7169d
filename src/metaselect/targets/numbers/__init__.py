"""A target of numbers: its metrics, its calibration and its prediction intervals."""
