"""What a verified model depends on, and a small tree that comes near it."""
