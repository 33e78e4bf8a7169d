"""A clock that other load on the machine does not move."""

import time
from pathlib import Path


def working_seconds(pid: int | str = "thread-self") -> float:
    """Return the elapsed time, less any that Linux says the process has queued for a core.

    Times and time limits use it, so that they hold at any core count and on a busy machine.
    """
    try:
        queued = int(Path(f"/proc/{pid}/schedstat").read_bytes().split()[1]) / 1e9
    except OSError:
        queued = 0.0
    return time.monotonic() - queued
