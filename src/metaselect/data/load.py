"""Any source as a `Dataset`. One reader serves the workflow, the command line and Python."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import ValidationError

from metaselect.data.assembly import assemble
from metaselect.data.attributes import read_attributes
from metaselect.data.builtin_source import read_builtin
from metaselect.data.dataset import Dataset
from metaselect.data.formats.frames import read_frame
from metaselect.data.formats.reading import read_table
from metaselect.data.formats.text import format_of
from metaselect.data.labels import read_labels
from metaselect.data.memory import as_names, per_row
from metaselect.data.openml.source import raw_table, read_openml
from metaselect.data.series import Series
from metaselect.data.series_assembly import as_long, assemble_long, assemble_ts, nest_frames
from metaselect.data.series_ts import read_ts
from metaselect.data.spec import DatasetSpec, OpenMLSettings, first_problem
from metaselect.data.table import Table
from metaselect.errors import InputError

PUBLIC_OPENML = OpenMLSettings()

# What these say holds for the data, and not just for one file of it.
LASTING_KEYS = {"missing", "date_format", "series", "time"}

FilePath = str | os.PathLike[str]


def load(spec: DatasetSpec, openml: OpenMLSettings = PUBLIC_OPENML) -> Dataset:
    """A single dataset, downloaded first if it is on OpenML and not yet in the cache."""
    splits = None
    if spec.path:
        paths = list(spec.files().values())
        if format_of(paths[0]) == ".ts":
            return assemble_ts(paths, spec)
        tables = [read_table(paths[0], spec)]
        like_training = spec.model_copy(update={"header": tables[0].has_header and spec.header})
        tables += [read_table(p, like_training).spelt_like(tables[0].columns) for p in paths[1:]]
    elif spec.builtin:
        table, spec = read_builtin(spec.builtin, spec)
        tables = [table]
    elif spec.openml or spec.openml_task:
        table, spec, splits = read_openml(spec, openml)
        tables = [table]
    else:
        raise InputError("a sheet or a suite holds several datasets. Expand it first.")
    _check_shape(tables, spec)
    if (spec.path or spec.series or spec.time) and (long := as_long(tables[0], spec)):
        dataset, spec = assemble_long(tables, long), long
    else:
        dataset = assemble(tables, spec, splits)
    return replace(dataset, reading=spec.model_dump(include=LASTING_KEYS, exclude_none=True))


def load_file(
    path: FilePath, target: str | None = None, ignore: Iterable[str] = (), **keys: Any
) -> Dataset:
    """A file as a dataset. `keys` are those of an entry in the config's `datasets`."""
    return load(_spec(path=path, target=target, ignore=ignore, **keys))


def from_memory(
    X: object, y: object, groups: object = None, order: object = None, **keys: Any
) -> Dataset:
    """A table or an array, and a label per row. Each class is called `str(label)`.

    `groups` and `order` each name a column of `X`, or have a value per row as `y` does.
    """
    table = read_frame(X, "X")
    columns, declared, notes = dict(table.columns), dict(table.declared), list(table.notes)
    shown = {}
    for key, argument, given in (
        ("target", "y", y),
        ("group", "groups", groups),
        ("order", "order", order),
    ):
        if key != "target" and (given is None or isinstance(given, str)):
            keys[key] = shown[key] = given or keys.get(key)
            continue
        values, pairing = per_row(given, X, len(table), argument)
        name = str(values.name or ("class" if key == "target" else argument))
        shown[key] = None if values.name is None else name
        while name in columns:
            name += "_"
        keys[key], notes = name, notes + pairing
        if key == "order":
            [columns[name]] = read_frame(values.to_frame(), argument).columns.values()
            keys["ignore"] = [*keys.get("ignore", ()), name]
        else:
            columns[name] = as_names(values)
        if key == "target" and isinstance(values.dtype, pd.CategoricalDtype):
            declared[name] = "nominal"
    table = replace(
        table, source="the data", columns=columns, declared=declared, notes=tuple(notes)
    )
    dataset = assemble([table], _spec(path="X", **keys))
    return replace(dataset, group_column=shown["group"], order_column=shown["order"])


def read_like(rows: object, kinds: Mapping[str, Any], **keys: Any) -> pd.DataFrame:
    """Every row of a file, DataFrame or array, with the columns and kinds of a training set."""
    is_file = isinstance(rows, str | os.PathLike)
    spec = _spec(**keys | {"path": rows if is_file else "X", "types": kinds})
    table = read_table(Path(str(spec.path)), spec) if is_file else read_frame(rows, "X")
    if not table.has_header and len(table.columns) == len(kinds):
        # Without names, and with nothing to spare, columns can only be in the training order.
        table = replace(table, columns=dict(zip(kinds, table.columns.values(), strict=True)))
    table = table.spelt_like(kinds)
    table.require(kinds)
    return read_attributes(table, kinds, spec, spec.types)[0]


def read_series_like(path: FilePath, kinds: Mapping[str, Any], **keys: Any) -> Series:
    """Every series of a file, with or without classes, in the channels of a training set."""
    spec = _spec(**keys | {"path": path, "types": kinds})
    if format_of(Path(path)) == ".ts":
        return read_ts(Path(path), spec.encoding)
    if not spec.series:
        raise InputError(f"{path}: the training series came from a .ts file, so these must too.")
    table = read_table(Path(path), spec)
    names = [*kinds, *filter(None, [spec.time])]
    table.require([*names, spec.series])
    frames = read_attributes(table, names, spec, spec.types)[0]
    frames[spec.series] = read_labels(table, spec.series, spec)
    part = nest_frames(frames, table, spec, target=None)[0]
    return part._replace(labels=frames[spec.series].dropna().to_numpy()[part.rows])


def read_raw(source: FilePath | int, openml: OpenMLSettings = PUBLIC_OPENML) -> pd.DataFrame:
    """Every row and column of a file, or of an OpenML dataset by id: typed, and with no class."""
    spec = _spec(path=source)
    table = raw_table(source, openml) if isinstance(source, int) else read_table(Path(source), spec)
    return read_attributes(table, table.columns, spec, {})[0]


def _spec(**keys: Any) -> DatasetSpec:
    try:
        return DatasetSpec(**keys)
    except ValidationError as error:
        raise InputError(first_problem(error)) from None


def _check_shape(tables: list[Table], spec: DatasetSpec) -> None:
    found = {"rows": sum(map(len, tables)), "columns": len(tables[0].columns)}
    for unit, count in found.items():
        expected = getattr(spec.expect, unit, None)
        if expected not in (None, count):
            raise InputError(
                f"{tables[0].source} has {count:,} {unit}, not {expected:,}. Check that it is the "
                "dataset that you mean, then correct `expect`."
            )
