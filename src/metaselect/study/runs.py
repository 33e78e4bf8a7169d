"""This module makes the keys by which the runs on one design are found in the store."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from metaselect.algorithms.algorithm import Algorithm
from metaselect.evaluation.run import Limits, Run
from metaselect.evaluation.splits import Design
from metaselect.results.store import Store, dependence_checksum, splits_checksum
from metaselect.study.checksums import key_of
from metaselect.study.format1 import Format1
from metaselect.study.job import Job
from metaselect.study.tracing import checksums_of


class StoredRuns:
    """A run's key covers the data, its weights and splits, the seed, the algorithm and its code.

    Helper modules that only a fit reveals are listed beside it, and their checksums join the key.
    """

    def __init__(self, job: Job, data: Design, limits: Limits, checksum: str) -> None:
        """`checksum` is the dataset's `content_checksum`, which all its designs share."""
        plan, dataset = job.plan, data.dataset
        self._plan, self.data, self._limits = plan, data, limits
        self._store = Store(plan.layout.store, plan.config.store, job.forced_since_ns)
        given = checksum, splits_checksum(data), plan.config.seed
        imputation = plan.protocols[str(job.dataset)].imputation
        temporal = dataset.is_temporal and plan.temporal_key
        self._data_key = key_of(
            given, imputation, temporal, dependence_checksum(data), dataset.X.attrs
        )
        # Only tuning sees these. Other runs are scored by them when they are read.
        self._objective = (
            dataset.target.positive,
            None if dataset.target.costs is None else dataset.target.costs.tolist(),
        )
        self._format1 = Format1(self._store, data, *given, imputation)
        self.files: dict[str, Path] = {}  # Of the runs read or written, by algorithm.
        self.helpers: dict[str, dict[str, str]] = {}  # Their helper modules' checksums.

    def read(self, algorithm: Algorithm) -> Run | None:
        """Return what a new run would give, or None if the store cannot tell."""
        helpers = checksums_of(self._store.read_helpers(self._key(algorithm, {})))
        key = self._key(algorithm, helpers)
        if run := self._read(key) or (self._format1.adopt(algorithm, key) and self._read(key)):
            self._note(algorithm, key, helpers)
        return run or None

    def write(self, algorithm: Algorithm, run: Run, helpers: dict[str, str]) -> None:
        """Store a new run, and the list of helper modules that it loaded."""
        key = self._key(algorithm, helpers)
        self._store.write_helpers(self._key(algorithm, {}), helpers)
        # A dataset with the same content may have got there first, and noted the file's size.
        if not self._read(key):
            self._store.write_run(key, run, self.data)
        self._note(algorithm, key, helpers)

    @contextmanager
    def claim(self, algorithms: list[Algorithm], wait: bool) -> Iterator[list[Algorithm]]:
        """Lock and yield the algorithms that no other study is fitting, or wait for them all."""
        keys = [self._key(algorithm, {}) for algorithm in algorithms]
        with self._store.claim(keys, wait) as claimed:
            yield [a for a, key in zip(algorithms, keys, strict=True) if key in claimed]

    def _read(self, key: str) -> Run | None:
        run = self._store.read_run(key)
        return run and run.under(self._limits)

    def _key(self, algorithm: Algorithm, helpers: dict[str, str]) -> str:
        objective = self._objective if algorithm.tune else None
        return key_of(self._data_key, self._plan.algorithm_keys[algorithm.name], helpers, objective)

    def _note(self, algorithm: Algorithm, key: str, helpers: dict[str, str]) -> None:
        self.files[algorithm.name] = self._store.run_file(key)
        self.helpers[algorithm.name] = helpers
