"""What OpenML says of its datasets, tasks and suites. Each is asked for once, then cached."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote
from xml.etree.ElementTree import Element

from metaselect.data.sources.openml.cache import cached_file, cached_record
from metaselect.data.sources.openml.server import RefusedError, ask, download, not_understood
from metaselect.data.spec import OpenMLSettings
from metaselect.errors import InputError

Record = dict[str, Any]

CLASSIFICATION = 1  # The id of the task type.
SUITE_TIMEOUTS = 4  # The look-up of a whole suite gets this many times `timeout_s`.
SUITE_THREADS = 4

_UNNAMED = "openml-task-{}"  # A suite's member that the server refused.


def dataset_record(dataset: int, settings: OpenMLSettings) -> Record:
    def parse(reply: Element) -> Record:
        set_aside = [*reply.findall("row_id_attribute"), *reply.findall("ignore_attribute")]
        return {
            "name": _text(reply, "name"),
            "url": _text(reply, "url"),
            "md5": reply.findtext("md5_checksum"),
            "status": reply.findtext("status"),
            "target": reply.findtext("default_target_attribute") or None,
            "set_aside": [element.text for element in set_aside if element.text],
        }

    return _record(f"data/{dataset}", f"dataset {dataset}", parse, settings)


def task_record(task: int, settings: OpenMLSettings) -> Record:
    def parse(reply: Element) -> Record:
        return {
            "type": int(_text(reply, "task_type_id")),
            "type_name": reply.findtext("task_type"),
            "dataset": int(_text(reply, ".//data_set_id")),
            "target": reply.findtext(".//target_feature"),
            "splits_url": reply.findtext(".//data_splits_url"),
        }

    return _record(f"task/{task}", f"task {task}", parse, settings)


def dataset_id(name: str, version: int | None, settings: OpenMLSettings) -> int:
    """The id of that version or, as the client chooses, of the oldest active one."""
    wanted = f"data_version/{version}/status/all" if version else "status/active"
    return _record(
        f"data/list/data_name/{quote(name, safe='')}/{wanted}",
        f"dataset called {name!r}" + (f" with version {version}" if version else ""),
        lambda reply: min(int(_text(match, "did")) for match in reply.findall("dataset")),
        settings,
    )


def suite_record(suite: int | str, settings: OpenMLSettings) -> Record:
    """A suite's `name`, and its `members`: each classification `task`, its `dataset` and `name`."""
    record = cached_record(f"suite-{suite}", lambda: _look_up_suite(suite, settings), settings)
    members, reachable = [], True
    for member in record["members"]:
        # One that was refused may be given now. Offline, it stays listed as it was.
        if reachable and member["name"] == _UNNAMED.format(member["task"]):
            try:
                member = _member(member["task"], settings)
            except InputError:
                reachable = False
        members += [member] if member else []
    return record | {"members": members}


def file_at(
    url: str,
    name: str,
    md5: str | None,
    subject: str,
    settings: OpenMLSettings,
    check: Callable[[Path], object] = bool,
) -> Path:
    def fetch(path: Path) -> None:
        download(url, path, md5, subject, settings)
        check(path)

    return cached_file(name, fetch, settings)


def _look_up_suite(suite: int | str, settings: OpenMLSettings) -> Record:
    from concurrent.futures import ThreadPoolExecutor

    def parse(reply: Element) -> Record:
        if _text(reply, "main_entity_type") not in ("task", "tasks"):
            raise InputError(f"OpenML study {suite} is not a suite of tasks. Check the id.")
        tasks = [int(_text(task, ".")) for task in reply.findall("tasks/task_id")]
        name = " ".join(filter(None, map(reply.findtext, ("alias", "name"))))
        return {"name": name, "tasks": tasks}

    def member(task: int) -> Record | None:
        if time.monotonic() > deadline:
            raise InputError(
                f"OpenML is slow to list suite {suite}. Run again to go on from where this "
                "stopped, or raise openml.timeout_s."
            )
        return _member(task, settings)

    deadline = time.monotonic() + SUITE_TIMEOUTS * settings.timeout_s
    study = _record(f"study/{quote(str(suite), safe='')}", f"suite {suite}", parse, settings)
    with ThreadPoolExecutor(SUITE_THREADS) as pool:
        members = [found for found in pool.map(member, study["tasks"]) if found]
    return {"name": study["name"], "members": members}


def _member(task: int, settings: OpenMLSettings) -> Record | None:
    """A task's dataset and name, or None if it is not one of classification."""
    found: Record = {"task": task, "dataset": None, "name": _UNNAMED.format(task)}
    # A refused one stays listed, so that its own job reports it while the others run.
    with suppress(RefusedError):
        record = task_record(task, settings)
        if record["type"] != CLASSIFICATION:
            return None
        found["dataset"] = record["dataset"]
        found["name"] = dataset_record(record["dataset"], settings)["name"]
    return found


def _record(
    call: str, subject: str, parse: Callable[[Element], Any], settings: OpenMLSettings
) -> Any:
    def fetch() -> Any:
        reply = ask(call, subject, settings)
        try:
            return parse(reply)
        except InputError:
            raise
        except ValueError:
            raise not_understood(subject, settings) from None

    return cached_record(call.replace("/", "-"), fetch, settings)


def _text(reply: Element, path: str) -> str:
    if not (text := (reply.findtext(path) or "").strip()):
        raise ValueError(path)
    return text
