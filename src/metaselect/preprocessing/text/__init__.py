"""Free text, from its n-grams to the scores that any algorithm can learn from."""
