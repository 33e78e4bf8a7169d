"""Write and read what is inside a model file: objects under stable names, and their arrays."""
