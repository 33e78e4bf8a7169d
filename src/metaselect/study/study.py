"""This module is the Snakefile's view of a study: what is out of date, and how a job is run."""

import contextlib
import math
import os
import sys
import threading
from collections.abc import Callable, Iterator
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from snakemake.settings.types import SharedFSUsage, StorageSettings

from metaselect.base.files import file_checksum
from metaselect.errors import InputError
from metaselect.study import preflight
from metaselect.study.config import read_config
from metaselect.study.forkserver import ForkServer
from metaselect.study.job import ERROR_PREFIX, Flags, Request, execute, preload
from metaselect.study.layout import path_safe
from metaselect.study.plan import STUDY_RULES, Plan
from metaselect.study.resources import Demand

PREFLIGHT_SECONDS = 60


class JobError(Exception):
    """A job failed. The message is the cause."""


class Study:
    """A study tells which of its jobs are out of date, and runs each in a process of its own.

    `relocate` maps the config's results folder to the one in use, as a module's `prefix` does.
    """

    def __init__(self, config: dict[str, Any], relocate: Callable[[str], str] = str) -> None:
        self._given = config
        self.is_prepared = False  # Whether the workflow has made its checks and added its hooks.
        with _stopping_on_mistakes("Config error: "):
            # A rule further down the Snakefile may make any file.
            checked = read_config(config, is_made=lambda _: True)
            self.configured_results = checked.results
            results = Path(relocate(f"{checked.results}/"))
            self.plan = Plan(checked.model_copy(update={"results": results}))
        self.layout = self.plan.layout
        self.marker = Path(".snakemake", "outdated", path_safe(str(self.layout.results)))
        self._is_marker_advanced = False
        self._checksum = cache(file_checksum)
        self.is_current = cache(self._is_current)
        self._server = ForkServer(self.plan)
        self._lock = FileLock(self.layout.lock, thread_local=False)
        self._claiming = threading.Lock()

    def require_sources(self, is_made: Callable[[Path], bool]) -> None:
        """Stop, naming the config's entry, if a file is absent and no rule makes it."""
        files = [file for name in (None, *self.plan.datasets) for file in self.plan.sources(name)]
        if not all(file.is_file() or is_made(file) for file in files):
            with _stopping_on_mistakes("Config error: "):
                read_config(self._given, is_made)

    def _is_current(self, rule: str, dataset: str | None) -> bool:
        """Return whether the job's settings, code, inputs and files are as its receipt says."""
        receipt, results = self.layout.read_receipt(rule, dataset), self.layout.results
        if receipt is None or receipt.key != self.plan.key(rule, dataset):
            return False
        read = receipt.sources | receipt.helpers
        read |= {f"{results}/{name}": c for name, c in receipt.inputs.items()}
        try:
            return all(
                os.stat(f"{results}/{name}").st_size == size  # noqa: PTH116 - Twice as quick.
                for name, size in (receipt.files | receipt.stored).items()
            ) and all(self._checksum(Path(name)) == checksum for name, checksum in read.items())
        except OSError:
            return False

    def advance_marker(self) -> None:
        """Make the marker newer than every output, whatever clock dated that and how coarsely."""
        if not self._is_marker_advanced:
            outputs = [*self.layout.results.glob("*.*"), *self.layout.datasets.glob("*/*.json")]
            later = max([0, *(path.lstat().st_mtime for path in outputs)]) + 2
            os.utime(self.marker, (later, later))
            self._is_marker_advanced = True

    def demand(self, dataset: str) -> Demand:
        """Return the estimated size of the work on a dataset."""
        return self._demands[dataset]

    def local_threads(self, dataset: str, cores: int) -> int:
        """Return the job's share of the cores, so that a large dataset does not leave them idle."""
        return min(math.ceil(cores * self.demand(dataset).seconds / self._work_left), cores)

    @cached_property
    def _demands(self) -> dict[str, Demand]:
        plan = self.plan
        runs = len(plan.algorithms) * (1 + len(plan.config.learning_curves))
        return {
            name: Demand.of(spec, plan.protocols[name], runs)
            for name, spec in plan.datasets.items()
        }

    @cached_property
    def _work_left(self) -> float:
        left = [name for name in self.plan.datasets if not self.is_current("evaluate", name)]
        return sum(self.demand(name).seconds for name in left or self.plan.datasets)

    def start(self, flags: Flags) -> None:
        """Claim the results folder, and build the config's estimators to find mistakes early."""
        with _stopping_on_mistakes(ERROR_PREFIX):
            self.claim(flags)
        if preflight.checks(self.plan.config):
            # An estimator that crashes or hangs here is no config mistake, and will get its row.
            with contextlib.suppress(ChildProcessError):
                if mistake := self._server.call(preflight.first_mistake, None, PREFLIGHT_SECONDS):
                    sys.exit(f"Config error: {mistake}")

    def claim(self, flags: Flags) -> None:
        """Lock the results folder, if this run has not yet, and leave its flags there."""
        with self._claiming:
            if self._lock.is_locked:
                return
            # Unlike Snakemake's lock, this one ends with its process, even after SIGKILL.
            self.layout.store.mkdir(parents=True, exist_ok=True)
            try:
                self._lock.acquire(blocking=False)
            except Timeout:
                raise InputError(
                    f"another run is writing to {self.layout.results}. Wait for it to end, "
                    "or give this study its own `results` folder."
                ) from None
            for leftover in self.layout.results.rglob(".partial-*"):
                leftover.unlink(missing_ok=True)
            flags.write(self.layout)
            self.marker.mkdir(parents=True, exist_ok=True)
            os.utime(self.marker)  # Snakemake refuses an output that is older than an input.

    def run(self, request: Request) -> None:
        """Run a job in a process of its own, and raise JobError if it fails."""
        try:
            cause = self._server.call(
                partial(execute, request=request), partial(preload, rule=request.rule)
            )
        except ChildProcessError:
            cause = f"a job of {request.rule} was killed, as happens when memory runs out."
        if cause:
            with contextlib.suppress(OSError), request.log.open("a", encoding="utf-8") as log:
                print(f"\n{ERROR_PREFIX}{cause}", file=log)
            raise JobError(cause)

    def summary(self) -> str:
        """Return the closing lines of the study-wide rules that are up to date."""
        self._checksum.cache_clear()
        receipts = [self.layout.read_receipt(r) for r in STUDY_RULES if self._is_current(r, None)]
        return "\n".join(["", *(line for r in receipts if r for line in r.summary), ""])

    def failures(self) -> str:
        """Return the causes of this run's failures, which Snakemake's messages have buried."""
        start = Flags.read(self.layout).time_ns
        last_lines = [
            line
            for log in sorted(self.layout.logs.rglob("*.log"))
            if log.stat().st_mtime_ns >= start
            for line in log.read_text("utf-8", "replace").splitlines()[-1:]
        ]
        causes = dict.fromkeys(line for line in last_lines if line.startswith(ERROR_PREFIX))
        advice = (
            f"The study did not finish, so the tables and report in {self.layout.results} are not "
            "up to date. Finished work is kept: fix the cause and run the same command again."
        )
        return "\n".join(["", *causes, advice])


_OPENED: dict[tuple[Path, str], Study] = {}


def open_study(config: dict[str, Any], relocate: Callable[[str], str]) -> Study:
    """Return the one `Study` of this config and results folder.

    Snakemake reads a module again for each `use rule`, and all its rules must share one lock.
    """
    study = Study(config, relocate)
    return _OPENED.setdefault((study.layout.results, repr(config)), study)


def require_shared_files(storage: StorageSettings | None) -> None:
    """Stop if Snakemake is told to keep the study's files anywhere but in a shared folder."""
    if storage and (
        storage.default_storage_provider
        or SharedFSUsage.INPUT_OUTPUT not in storage.shared_fs_usage
    ):
        sys.exit(
            f"{ERROR_PREFIX}metaselect needs its results on a shared file system. "
            "Run it without --default-storage-provider and --shared-fs-usage."
        )


@contextlib.contextmanager
def _stopping_on_mistakes(prefix: str) -> Iterator[None]:
    """Exit with a mistake's message, which Snakemake would wrap in a traceback."""
    try:
        yield
    except (InputError, OSError) as error:
        sys.exit("\n".join(prefix + line for line in str(error).splitlines()))
