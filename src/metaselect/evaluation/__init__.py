"""Cross-validation of algorithms on a dataset, and the losses that follow."""
