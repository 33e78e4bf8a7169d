"""Expand the config's `datasets` into single datasets, and identify each one's content.

Planning loads this, so it imports no numerical library.
"""

import functools
import importlib.metadata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from metaselect.base.files import file_checksum
from metaselect.data.formats.suffixes import unpacked_name
from metaselect.data.formats.text import require_file
from metaselect.data.sources.builtins import find_builtin
from metaselect.data.sources.openml.records import TASK_TYPES, suite_record
from metaselect.data.sources.sheet import read_sheet
from metaselect.data.spec import DatasetSpec, OpenMLSettings, first_problem
from metaselect.errors import InputError, did_you_mean

Placed = tuple[str, DatasetSpec]  # Where the user wrote a dataset, and the dataset.

_version = functools.cache(importlib.metadata.version)


def expand(
    entries: list[DatasetSpec],
    openml: OpenMLSettings,
    is_made: Callable[[Path], bool] = lambda _: False,
) -> list[DatasetSpec]:
    """Return single datasets in the order given, each with a unique name and a family.

    Their files must exist, unless `is_made` says that they will.
    """
    seen: dict[str, Placed] = {}
    for position, entry in enumerate(entries):
        for place, spec in _singles(f"datasets[{position}]", entry, openml, ()):
            with _blaming(f"{place} ({spec.name})"):
                for path in spec.files().values():
                    if not is_made(path):
                        require_file(path)
            # Folded, because a name may become a file on a disk that ignores case.
            key = str(spec.name).casefold()
            if key in seen:
                raise InputError(
                    f"{place} ({spec.name}): {seen[key][0]} has this name too. "
                    "Give one of them another `name`."
                )
            seen[key] = place, spec
    return [spec for _, spec in seen.values()]


def fingerprint(spec: DatasetSpec, openml: OpenMLSettings) -> dict[str, str]:
    """Return what identifies a single dataset's content, without using the network."""
    if spec.builtin:
        package = find_builtin(spec.builtin).package
        return {package: _version(package)}
    if spec.path:
        return {key: _checksum(path) for key, path in spec.files().items()}
    # OpenML never changes a published dataset: a correction gets a new id.
    keys = {"openml": spec.openml, "version": spec.version, "openml_task": spec.openml_task}
    return {"server": openml.server} | {key: str(value) for key, value in keys.items() if value}


def _singles(
    place: str, entry: DatasetSpec, openml: OpenMLSettings, parents: tuple[Path, ...]
) -> list[Placed]:
    if not (entry.sheet or entry.openml_suite):
        name = entry.name or _default_name(entry)
        with _blaming(f"{place} ({name})"):
            family = find_builtin(entry.builtin).family if entry.builtin else name
        return [(place, entry.model_copy(update={"name": name, "family": entry.family or family}))]

    with _blaming(place):
        if entry.sheet:
            path = Path(entry.sheet).expanduser()
            if path.resolve() in parents:
                raise InputError(f"the sheet {path} lists itself. Remove that row.")
            parents = (*parents, path.resolve())
            rows = [(f"{place}, {path} line {line}", keys) for line, keys in read_sheet(path)]
        else:
            rows = _suite_rows(place, entry, openml)
        if not rows:
            raise InputError(f"{entry.sheet or 'the suite'} lists no dataset to learn from.")
    shared = entry.model_dump(
        exclude_defaults=True, exclude={"name", "sheet", "openml_suite", "exclude", "expect"}
    )
    kept, known = [], set()
    for row_place, keys in rows:
        aliases = keys.pop("aliases", []) if entry.openml_suite else []
        with _blaming(row_place):
            member = DatasetSpec.model_validate(_merged(shared, keys))
        known |= (labels := {member.name or _default_name(member), *aliases})
        if labels.isdisjoint(entry.exclude):
            kept += _singles(row_place, member, openml, parents)
    for name in entry.exclude:
        if name not in known:
            raise InputError(
                f"{place}: there is no {name!r} to exclude.{did_you_mean(name, known)}"
            )
    return kept


def _suite_rows(
    place: str, entry: DatasetSpec, openml: OpenMLSettings
) -> list[tuple[str, dict[str, Any]]]:
    assert entry.openml_suite
    # Without `task`, a suite gives its classification tasks, or else its regression tasks.
    for task_type, kind in TASK_TYPES.items():
        if entry.task in (None, kind):
            suite = suite_record(entry.openml_suite, task_type, openml)
            if any(member["dataset"] for member in suite["members"]):
                break
    if entry.expect and (entry.expect.name or "").casefold() not in suite["name"].casefold():
        raise InputError(
            f"OpenML suite {entry.openml_suite} is {suite['name']!r}, not {entry.expect.name!r}. "
            "Correct the id, or `expect`."
        )
    members = suite["members"]
    names = [member["name"].casefold() for member in members]
    rows = []
    for member in members:
        name, task = member["name"], member["task"]
        keys = {
            "name": name if names.count(name.casefold()) == 1 else f"{name}-task-{task}",
            "family": entry.family or name,
            "openml_task": task,
            "aliases": [name, str(member["dataset"])],
        }
        rows.append((f"{place}, task {task}", keys))
    return rows


def _merged(shared: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """Return a row's keys laid over those of the entry that lists it."""
    merged = shared | own
    if isinstance(own.get("evaluation"), dict):
        merged["evaluation"] = shared.get("evaluation", {}) | own["evaluation"]
    return merged


def _default_name(spec: DatasetSpec) -> str:
    if file := spec.path or spec.sheet:
        return Path(unpacked_name(file)).stem
    if spec.builtin:
        return spec.builtin
    if isinstance(spec.openml, str):
        return f"{spec.openml}-v{spec.version}" if spec.version else spec.openml
    if spec.expect and spec.expect.name:
        return spec.expect.name
    return f"openml-task-{spec.openml_task}" if spec.openml_task else f"openml-{spec.openml}"


def _checksum(path: Path) -> str:
    with _blaming(str(path)):
        return f"sha256:{file_checksum(path)}"


@contextmanager
def _blaming(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    except OSError as error:
        raise InputError(f"{place}: cannot use {error.filename}: {error.strerror}.") from None
    except ValidationError as error:
        raise InputError(f"{place}: {first_problem(error)}") from None
