"""Each rule has a module here, with a function `run(job) -> Products`.

A module may also have `preload(plan)`, which runs once, before its jobs are forked.
"""
