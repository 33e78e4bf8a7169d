"""A target of classes: its metrics, its calibration and its decisions."""
