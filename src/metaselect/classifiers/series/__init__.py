"""Estimators that read time series themselves: convolutions, shapelets and intervals."""
