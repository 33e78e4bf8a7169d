"""Linear, quadratic, piecewise-linear and projection-pursuit discriminants."""
