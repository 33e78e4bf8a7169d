"""Read an OpenML dataset or task as a table, with what OpenML says of its columns and splits."""

import csv
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np

from metaselect.data.columns.attributes import read_attributes
from metaselect.data.dataset import Split
from metaselect.data.formats.arff import read_arff
from metaselect.data.formats.text import encoding_notes, open_text, other_encoding, read_text
from metaselect.data.sources.openml import records
from metaselect.data.spec import DatasetSpec, OpenMLSettings
from metaselect.data.table import RawTable, listed
from metaselect.errors import InputError

_OWN_FOLDS = "Try again later, or set `task_splits: false`."


def read_openml(
    spec: DatasetSpec, settings: OpenMLSettings
) -> tuple[RawTable, DatasetSpec, list[Split] | None]:
    """Return the table, the spec with OpenML's target and ignored columns, and a task's splits."""
    task = _supervised_task(spec.openml_task, settings) if spec.openml_task else {}
    dataset = task.get("dataset") or spec.openml
    if isinstance(dataset, str):
        dataset = records.dataset_id(dataset, spec.version, settings)
    assert dataset
    record = _checked_record(dataset, spec, settings)
    table = raw_table(dataset, settings, spec.encoding)

    target = spec.target or _only_target(task.get("target") or record["target"], table)
    roles = target, spec.group, spec.order, spec.weight, spec.series, spec.time
    wanted = {*roles, *spec.types, *spec.ignore}
    set_aside = [name for joined in record["set_aside"] for name in _names(joined, table.columns)]
    set_aside = [name for name in set_aside if name in table.columns and name not in wanted]
    if set_aside:
        note = f"Left out, as OpenML advises: {listed(set_aside)}."
        table = replace(table, notes=(*table.notes, note))
    splits = None
    wants_splits = spec.task_splits and not (spec.group or spec.order)
    if spec.openml_task and task["splits_url"] and wants_splits:
        splits = _splits(spec.openml_task, len(table), settings)
    keys = {"target": target, "ignore": spec.ignore + set_aside}
    if task and not spec.task and target == task["target"]:
        keys["task"] = records.TASK_TYPES[task["type"]]
    return table, spec.model_copy(update=keys), splits


def raw_table(dataset: int, settings: OpenMLSettings, encoding: str | None = None) -> RawTable:
    """Return every row and column of an OpenML dataset."""
    # The package's own reader fails on dates, and drops the last rows of sparse data if they are 0.
    with open_text(records.dataset_file(dataset, settings), encoding) as stream:
        table = read_arff(stream.read(), f"OpenML dataset {dataset}")
        return replace(table, notes=(*encoding_notes(other_encoding(stream)), *table.notes))


def _supervised_task(task: int, settings: OpenMLSettings) -> records.Record:
    record = records.task_record(task, settings)
    if record["type"] not in records.TASK_TYPES:
        raise InputError(
            f"OpenML task {task} is {record['type_name']}, not classification or regression. "
            "Choose another."
        )
    return record


def _checked_record(dataset: int, spec: DatasetSpec, settings: OpenMLSettings) -> records.Record:
    record = records.dataset_record(dataset, settings)
    if record["status"] == "deactivated" and not spec.allow_deactivated:
        raise InputError(
            f"OpenML dataset {dataset} ({record['name']}) is deactivated, usually for a fault. "
            "Use an active version, or set `allow_deactivated: true`."
        )
    expected = spec.expect and spec.expect.name
    if expected and expected.casefold() != record["name"].casefold():
        raise InputError(
            f"OpenML dataset {dataset} is {record['name']!r}, not {expected!r}. "
            "Correct the id, or `expect`."
        )
    return record


def _only_target(default: str | None, table: RawTable) -> str | None:
    targets = _names(default, table.columns) if default else [None]
    if len(targets) > 1:
        raise InputError(f"{table.source} has the targets {default}. Choose one with `target`.")
    return targets[0]


def _names(joined: str, columns: Collection[str]) -> list:
    """Return the column names in a field, which OpenML may have quoted and joined with commas."""
    whole = " ".join(joined.split())
    if whole in columns:
        return [whole]
    return [name.strip(" '") for name in next(csv.reader([whole], skipinitialspace=True), [])]


def _splits(task: int, rows: int, settings: OpenMLSettings) -> list[Split]:
    def parse(path: Path) -> list[Split]:
        table = read_arff(read_text(path), f"OpenML's splits of task {task}")
        table.require(names := ["type", "rowid", "repeat", "fold"])
        uses, _ = read_attributes(table, names, DatasetSpec(openml_task=task), {})
        if not uses["rowid"].between(0, rows - 1).all():
            raise InputError(f"{table.source} name rows that its dataset lacks. {_OWN_FOLDS}")
        splits = []
        for (repeat, _), fold in uses.groupby(["repeat", "fold"]):
            ids, tested = fold["rowid"].to_numpy(np.int64), (fold["type"] == "TEST").to_numpy()
            split = Split(np.sort(ids[~tested]), np.sort(ids[tested]), int(repeat))
            if tested.all() or not tested.any() or np.isin(split.test, split.train).any():
                raise InputError(
                    f"{table.source} do not part training from test rows. {_OWN_FOLDS}"
                )
            splits.append(split)
        return splits

    return parse(records.splits_file(task, parse, settings))
