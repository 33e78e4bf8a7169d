"""What the workflow calls: the config, the plan, the store and the jobs."""
