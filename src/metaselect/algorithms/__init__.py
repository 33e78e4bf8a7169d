"""What a config can name as an algorithm, and how a name becomes an estimator."""
