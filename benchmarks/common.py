"""What the benchmarks share."""

import hashlib
import os
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("METASELECT_REFERENCE_DATA", ROOT.parent / "shared" / "data"))


def cpu_seconds(call, repeats=1):
    """The least CPU time of some calls, and the last result. Other load barely moves CPU time."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        result = call()
        times.append(time.process_time() - start)
    return min(times), result


def is_set_aside(family):
    """A third of the families, on which no design was chosen."""
    return int(hashlib.sha256(family.encode()).hexdigest(), 16) % 3 == 0
