"""A module per rule, each with `run(job) -> Products`.

A module may also have `preload(plan)`, which runs once, before its jobs are forked.
"""
