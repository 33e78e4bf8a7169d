"""Load any source as a `Dataset`. The workflow, the command line and Python all use this."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from metaselect.data.columns.assembly import assemble, with_test_rows
from metaselect.data.columns.attributes import AttributeReader, read_attributes
from metaselect.data.columns.labels import read_labels
from metaselect.data.columns.quantities import read_quantities
from metaselect.data.dataset import Dataset
from metaselect.data.formats.archives import format_of
from metaselect.data.formats.frames import read_frame
from metaselect.data.formats.reading import read_table
from metaselect.data.new_rows.reading import read_rows
from metaselect.data.series.assembly import as_long, assemble_long, assemble_ts
from metaselect.data.sources.builtin_tables import read_builtin
from metaselect.data.sources.memory import as_names, label_type, per_row, with_column
from metaselect.data.sources.openml.source import raw_table, read_openml
from metaselect.data.spec import DatasetSpec, OpenMLSettings, checked_spec
from metaselect.data.table import RawTable, respellings
from metaselect.errors import InputError

PUBLIC_OPENML = OpenMLSettings()

FILE_KEYS = {"header", "skip_rows", "delimiter", "decimal", "encoding", "worksheet"}

FilePath = str | os.PathLike[str]


def load(spec: DatasetSpec, openml: OpenMLSettings = PUBLIC_OPENML) -> Dataset:
    """Load one dataset, after downloading it if it is on OpenML and not yet in the cache."""
    splits = None
    if spec.path:
        paths = list(spec.files().values())
        if format_of(paths[0]) == ".ts":
            return assemble_ts(paths, spec)
        table = read_table(paths[0], spec)
    elif spec.builtin:
        table, spec = read_builtin(spec.builtin, spec)
    elif spec.openml or spec.openml_task:
        table, spec, splits = read_openml(spec, openml)
    else:
        raise InputError("a sheet or a suite holds several datasets. Expand it first.")
    test_path = spec.files().get("test_path")
    if (spec.path or spec.series or spec.time) and (long := as_long(table, spec)):
        tables = [table]
        if test_path:
            test = read_table(test_path, spec.model_copy(update={"header": table.has_header}))
            tables.append(test.renamed(respellings(test.columns, table.columns)))
        _check_shape(table, sum(map(len, tables)), spec)
        return assemble_long(tables, long)
    if not test_path:
        _check_shape(table, len(table), spec)
        return replace(assemble(table, spec, splits), is_benchmark=not spec.path)
    # Costs may name a class that only the test file has.
    training = assemble(table, spec.model_copy(update={"costs": None}))
    rows = read_rows(
        test_path, training.schema, labelled=True, **spec.model_dump(include=FILE_KEYS)
    )
    _check_shape(table, len(table) + len(rows.X), spec)
    assert rows.y is not None
    return with_test_rows(
        training, rows.X, rows.y, rows.weights, rows.new_classes, rows.notes, spec
    )


def load_file(
    path: FilePath, target: str | None = None, ignore: Iterable[str] = (), **keys: Any
) -> Dataset:
    """Load a file as a dataset. `keys` are those of an entry in the config's `datasets`."""
    return load(checked_spec(path=path, target=target, ignore=ignore, **keys))


def from_memory(
    X: object,
    y: object,
    groups: object = None,
    order: object = None,
    sample_weight: object = None,
    **keys: Any,
) -> Dataset:
    """Return a dataset from a table or array and its target. Each class is named `str(label)`.

    `groups`, `order` and `sample_weight` each name a column of `X`, or have a value per row as `y`
    does.
    """
    table = given = read_frame(X, "X")
    labels, notes = per_row(y, X, len(table), "y")
    table, target = with_column(table, labels.name or "class", as_names(labels))
    if isinstance(labels.dtype, pd.CategoricalDtype):
        table.declared[target] = "nominal"
    if not labels.name and _holds_quantities(table, target, keys):
        table, target = with_column(given, "target", table.columns[target])
    shown = {}
    for key, argument, values in (
        ("group", "groups", groups),
        ("order", "order", order),
        ("weight", "sample_weight", sample_weight),
    ):
        if values is None or isinstance(values, str):
            keys[key] = shown[key] = values or keys.get(key)
            continue
        series, pairing = per_row(values, X, len(table), argument)
        [column] = read_frame(series.to_frame(), argument).columns.values()
        table, keys[key] = with_column(table, series.name or argument, column)
        keys["ignore"] = [*keys.get("ignore", ()), keys[key]]
        shown[key], notes = None if series.name is None else str(series.name), notes + pairing
    table = replace(table, source="the data", notes=tuple(notes))
    dataset = assemble(table, checked_spec(path="X", target=target, **keys))
    kind = label_type(labels) if dataset.classes else None
    source = replace(dataset.source, names=tuple(given.columns), label_type=kind)
    if shown["weight"] != keys["weight"]:  # No column of new rows is known to hold these weights.
        source = replace(source, keys={k: v for k, v in source.keys.items() if k != "weight"})
    return replace(
        dataset,
        source=source,
        group_column=shown["group"],
        order_column=shown["order"],
        weight_column=shown["weight"],
    )


def _holds_quantities(table: RawTable, name: str, keys: dict[str, Any]) -> bool:
    spec = checked_spec(path="X", **keys)
    if spec.task:
        return spec.task == "regression"
    labels = read_labels(table, name, spec)
    return read_quantities(AttributeReader(table, spec), name, labels, "y")[0] is not None


def read_raw(source: FilePath | int, openml: OpenMLSettings = PUBLIC_OPENML) -> pd.DataFrame:
    """Return all rows and columns of a file or an OpenML dataset, typed but with no target."""
    spec = checked_spec(path=source)
    table = raw_table(source, openml) if isinstance(source, int) else read_table(Path(source), spec)
    return read_attributes(table, table.columns, spec, {})[0]


def _check_shape(table: RawTable, rows: int, spec: DatasetSpec) -> None:
    found = {"rows": rows, "columns": len(table.columns)}
    for unit, count in found.items():
        expected = getattr(spec.expect, unit, None)
        if expected not in (None, count):
            raise InputError(
                f"{table.source} has {count:,} {unit}, not {expected:,}. Check that it is the "
                "dataset that you mean, then correct `expect`."
            )
