"""ConjunctiveRule learners, which share one beam search."""
