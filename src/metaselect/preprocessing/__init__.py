"""What stands between a typed table and an estimator, learnt from training rows alone."""
