"""What is inside a model file: objects under stable names, their arrays, and the checks on them."""
