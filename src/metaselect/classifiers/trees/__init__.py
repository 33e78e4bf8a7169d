"""Decision trees: one engine grows, prunes and prints them, and each algorithm configures it."""
