"""Fetch each of OpenML's datasets, tasks and suites once, and then read it from the cache.

Planning a study loads this module, so it imports the client only when the cache lacks something.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from metaselect.data import limits
from metaselect.data.sources.openml.cache import cached_file, cached_record
from metaselect.data.sources.openml.failures import RefusedError
from metaselect.data.spec import OpenMLSettings
from metaselect.errors import InputError

if TYPE_CHECKING:
    from metaselect.data.sources.openml.client import Client

Record = dict[str, Any]

CLASSIFICATION, REGRESSION = 1, 2  # The ids of the task types.
TASK_TYPES = {CLASSIFICATION: "classification", REGRESSION: "regression"}
SUITE_TIMEOUTS = 4  # The look-up of a whole suite gets this many times `timeout_s`.
SUITE_THREADS = 4

_UNNAMED = "openml-task-{}"  # The name of a suite's member that the server refused.


def dataset_record(dataset: int, settings: OpenMLSettings) -> Record:
    """Return a dataset's `name`, `status`, default `target` and the columns to `set_aside`."""
    return cached_record(
        f"data-{dataset}",
        lambda: _client(f"dataset {dataset}", settings).describe_dataset(dataset),
        settings,
    )


def task_record(task: int, settings: OpenMLSettings) -> Record:
    """Return a task's `type`, `type_name`, `dataset`, `target` and `splits_url`."""
    return cached_record(
        f"task-{task}", lambda: _client(f"task {task}", settings).describe_task(task), settings
    )


def dataset_id(name: str, version: int | None, settings: OpenMLSettings) -> int:
    """Return the id of that version of a dataset or, without one, of the oldest active version."""
    subject = f"dataset called {name!r}" + (f" with version {version}" if version else "")

    def find() -> int:
        if found := _client(subject, settings).find_dataset(name, version):
            return found
        raise RefusedError(f"OpenML has no {subject}. Check the name.")

    wanted = f"data_version-{version}-status-all" if version else "status-active"
    return cached_record(f"data-list-data_name-{quote(name, safe='')}-{wanted}", find, settings)


def suite_record(suite: int | str, task_type: int, settings: OpenMLSettings) -> Record:
    """Return a suite's `name` and its `members` of one type: each `task`, `dataset` and `name`."""
    name = f"suite-{suite}" + ("" if task_type == CLASSIFICATION else f"-type-{task_type}")
    record = cached_record(name, lambda: _look_up_suite(suite, task_type, settings), settings)
    members, reachable = [], True
    for member in record["members"]:
        # One that was refused may be given now. Offline, it stays listed as it was.
        if reachable and member["name"] == _UNNAMED.format(member["task"]):
            try:
                member = _member(member["task"], task_type, settings)
            except InputError:
                reachable = False
        members += [member] if member else []
    return record | {"members": members}


def dataset_file(dataset: int, settings: OpenMLSettings) -> Path:
    """Return the path of a dataset's ARFF file in the cache."""

    def fetch(path: Path) -> None:
        _client(f"dataset {dataset}", settings).download_dataset(dataset, path)
        limits.check_bytes(f"OpenML dataset {dataset}", path.stat().st_size)

    return cached_file(f"data-{dataset}.arff", fetch, settings)


def splits_file(task: int, check: Callable[[Path], object], settings: OpenMLSettings) -> Path:
    """Return the path of a task's splits in the cache.

    OpenML has no checksum for splits, so a download is kept only if `check` raises no error.
    """

    def fetch(path: Path) -> None:
        _client(f"splits of task {task}", settings).download_splits(task, path)
        check(path)

    return cached_file(f"splits-{task}.arff", fetch, settings)


def _look_up_suite(suite: int | str, task_type: int, settings: OpenMLSettings) -> Record:
    from concurrent.futures import ThreadPoolExecutor

    def member(task: int) -> Record | None:
        if time.monotonic() > deadline:
            raise InputError(
                f"OpenML is slow to list suite {suite}. Run again to go on from where this "
                "stopped, or raise openml.timeout_s."
            )
        return _member(task, task_type, settings)

    client = _client(f"suite {suite}", settings)
    deadline = time.monotonic() + SUITE_TIMEOUTS * settings.timeout_s
    name = f"study-{quote(str(suite), safe='')}"
    study = cached_record(name, lambda: client.describe_suite(suite), settings)
    with ThreadPoolExecutor(SUITE_THREADS) as pool:
        members = [found for found in pool.map(member, study["tasks"]) if found]
    return {"name": study["name"], "members": members}


def _member(task: int, task_type: int, settings: OpenMLSettings) -> Record | None:
    """Return a task's dataset and name, or None if the task is of another type."""
    found: Record = {"task": task, "dataset": None, "name": _UNNAMED.format(task)}
    # A refused one stays listed, so that its own job reports it while the others run.
    with suppress(RefusedError):
        record = task_record(task, settings)
        if record["type"] != task_type:
            return None
        found["dataset"] = record["dataset"]
        found["name"] = dataset_record(record["dataset"], settings)["name"]
    return found


def _client(subject: str, settings: OpenMLSettings) -> "Client":
    from metaselect.data.sources.openml.client import Client

    return Client(subject, settings)
