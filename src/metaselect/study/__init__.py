"""This package is what the workflow calls: the config, the keys of its jobs, and the jobs."""
