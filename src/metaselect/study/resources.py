"""This module estimates the cores, memory and time of a dataset's job from its files' sizes."""

import math
from dataclasses import dataclass

from metaselect.data.formats.suffixes import PACKED
from metaselect.data.spec import DatasetSpec
from metaselect.evaluation.protocol import Protocol

BUILTIN_BYTES = 300_000
UNKNOWN_BYTES = 4_000_000  # For a file yet to be made, or an OpenML dataset of no stated shape.
BYTES_PER_CELL = 6
WIDEST_USUAL_ROW = 2000  # Bytes.
COMPRESSION = 5
BYTES_PER_CORE = 1_000_000  # On a cluster: a few minutes of the whole catalogue.
MOST_CLUSTER_CORES = 16


@dataclass(frozen=True)
class Demand:
    """This is the size of the work on one dataset, from which its job's resources follow."""

    read_bytes: int  # Of the data as text.
    fitted_bytes: int  # After the cap on rows.
    fits: int

    @classmethod
    def of(cls, spec: DatasetSpec, protocol: Protocol, runs: int) -> "Demand":
        """Estimate the work on a dataset without reading it."""
        size = _size(spec)
        capped = min(size, (protocol.max_rows or size) * WIDEST_USUAL_ROW)
        folds = 1 if spec.test_path else 200 if protocol.folds == "loo" else protocol.folds
        return cls(size, capped, runs * folds * protocol.repeats)

    @property
    def seconds(self) -> float:
        """The seconds of work on one core. Only the order of magnitude is meant."""
        return 2 + self.fits * (0.02 + 0.4 * self.fitted_bytes / 1e6)

    @property
    def cluster_threads(self) -> int:
        """The number of cores to ask a cluster for."""
        return min(math.ceil(self.fitted_bytes / BYTES_PER_CORE), MOST_CLUSTER_CORES)

    def megabytes(self, threads: int, attempt: int) -> int:
        """Return the memory to ask for, which doubles with each attempt."""
        data = 20 * self.read_bytes + 60 * self.fitted_bytes * threads
        return (1000 + 500 * threads + data // 10**6) * 2 ** (attempt - 1)

    def minutes(self, threads: int, attempt: int) -> int:
        """Return the run time to ask for, which triples with each attempt."""
        return math.ceil(15 + 5 * self.seconds / threads / 60) * 3 ** (attempt - 1)


def _size(spec: DatasetSpec) -> int:
    files = [file for file in spec.files().values() if file.exists()]
    packed = (*PACKED, ".parquet", ".feather", ".xlsx")
    sizes = [f.stat().st_size * (COMPRESSION if f.suffix.lower() in packed else 1) for f in files]
    if spec.expect and spec.expect.rows and spec.expect.columns:
        return spec.expect.rows * spec.expect.columns * BYTES_PER_CELL
    if files:
        return max(sum(sizes), 1)
    return BUILTIN_BYTES if spec.builtin else UNKNOWN_BYTES
