"""What the benchmarks share."""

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
