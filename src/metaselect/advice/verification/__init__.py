"""Measuring the forecast's candidates on the data, and keeping a model of them."""
