"""The format of a results folder: what a study writes, and what later layers read."""
