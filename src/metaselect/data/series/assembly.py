"""Build a `Dataset` of time series from `.ts` files, or from tables with a row per frame."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from metaselect.data.columns.assembly import (
    attribute_names,
    choose_target,
    group_codes,
    row_order,
    source_of,
    with_target,
    without_weightless,
)
from metaselect.data.columns.attributes import AttributeReader
from metaselect.data.columns.labels import read_labels
from metaselect.data.columns.weights import (
    checked_weights,
    given_weights,
    joined_weights,
    require_weight,
    series_weights,
    unequal,
    weighting_notes,
)
from metaselect.data.dataset import Dataset, kinds_of
from metaselect.data.schema import Source
from metaselect.data.series.long_tables import Series, align, from_long
from metaselect.data.series.ts_files import read_ts
from metaselect.data.spec import DatasetSpec
from metaselect.data.table import RawTable
from metaselect.errors import InputError


def assemble_ts(paths: Sequence[Path], spec: DatasetSpec) -> Dataset:
    for key in ("target", "types", "group", "order", "weight", "series", "time"):
        if getattr(spec, key) and getattr(spec, key) != "class":
            raise InputError(f"{paths[0]} has no named columns, so `{key}` does not apply to it.")
    parts = [read_ts(path, spec.encoding) for path in paths]
    channels = parts[0].X.columns.tolist()
    if set(spec.ignore) >= set(channels) or set(spec.ignore) - set(channels):
        raise InputError(f"{paths[0]}: `ignore` takes some of {', '.join(channels)}, but not all.")
    parts = [part._replace(X=part.X.drop(columns=spec.ignore, errors="ignore")) for part in parts]
    # The file's header says whether its labels are classes, even if they are numbers.
    declared = spec.model_copy(update={"task": spec.task or parts[0].task})
    name = "target" if declared.task == "regression" else "class"
    dataset = _dataset(parts, [str(path) for path in paths], name, declared, [])
    return replace(dataset, source=Source(encoding=parts[0].encoding))


def as_long(table: RawTable, spec: DatasetSpec) -> DatasetSpec | None:
    """Return the spec with `series` and `time` set if the table has a row per frame, or None."""
    free = set(table.columns) - {spec.target, spec.group, spec.weight, *spec.ignore, *spec.types}
    named = {name.lower(): name for name in sorted(free)}
    series, time = spec.series or named.get("series"), spec.time or named.get("time")
    if spec.time and not series:
        raise InputError(f"{table.source}: `time` needs `series`, the column that names a series.")
    repeats = series and len(table.columns[series].unique()) <= len(table) / 2
    if not (spec.series or (time and repeats)):
        return None
    return spec.model_copy(update={"series": series, "time": time})


def assemble_long(tables: Sequence[RawTable], spec: DatasetSpec) -> Dataset:
    assert spec.series
    target, notes = choose_target(tables[0], spec)
    order = f"ordered by {spec.time!r}" if spec.time else "in the file's order"
    notes.append(f"Read as time series: rows that share {spec.series!r} are frames, {order}.")
    names = attribute_names(tables, spec, target) + ([spec.time] if spec.time else [])
    parts, weights, kinds, groups, times = [], [], spec.types, None, None
    tables = [_weighed(table, spec, target) for table in tables]
    readers = [AttributeReader(table, spec) for table in tables]
    for table, reader in zip(tables, readers, strict=True):
        keys = {name: read_labels(table, name, spec) for name in (spec.series, target)}
        frames = reader.read(names, kinds)
        kinds = kinds_of(frames)
        part, table = nest_frames(frames.assign(**keys), table, spec, target)
        if (codes := group_codes(table, spec)) is not None:
            groups = codes[part.rows]
        if (moments := row_order(table, spec)) is not None:
            times = moments[part.rows]
        parts.append(part)
        weights.append(None if table.weights is None else table.weights[part.rows])
        notes += [*table.notes, *reader.notes()]
    sources = [table.source for table in tables]
    joined = joined_weights(weights, [len(part.rows) for part in parts])
    dataset = _dataset(
        parts, sources, target, spec, notes, groups, times, joined, tables[0].decimal
    )
    return replace(dataset, source=source_of(readers[0], dataset))


def _weighed(table: RawTable, spec: DatasetSpec, target: str) -> RawTable:
    """Return the table with its series' weight in each frame, and without series of weight 0."""
    assert spec.series
    if spec.weight and spec.weight not in table.columns:
        note = f"{table.source} has no column {spec.weight!r}, so its series count equally."
        return replace(table, notes=(*table.notes, note), weights=None)
    if (weights := given_weights(AttributeReader(table, spec))) is None:
        return table
    series, labels = (read_labels(table, name, spec) for name in (spec.series, target))
    needed = np.isin(series.codes, series.codes[~labels.isna() & ~series.isna()])
    weights = series_weights(weights, table, spec.weight, series)
    weights = checked_weights(weights, table, spec.weight, needed)
    if needed.any():
        require_weight(weights[needed], table.source)
    notes = (*table.notes, *weighting_notes(weights, table, spec.weight))
    return without_weightless(replace(table, weights=weights, notes=notes), weights > 0)


def nest_frames(
    frames: pd.DataFrame, table: RawTable, spec: DatasetSpec, target: str | None
) -> tuple[Series, RawTable]:
    """Return the series in a table's typed frames, and the table without its empty rows."""
    assert spec.series
    filled = frames.notna().any(axis=1).to_numpy()
    table = table.keep(filled)
    part = from_long(
        frames[filled].reset_index(drop=True),
        series=spec.series,
        time=spec.time,
        target=target,
        source=table.source,
        place=table.place,
    )
    return part, table


def _dataset(
    parts: list[Series],
    sources: list[str],
    target: str,
    spec: DatasetSpec,
    notes: list[str],
    groups: np.ndarray | None = None,
    order: np.ndarray | None = None,
    weights: np.ndarray | None = None,
    decimal: str | None = ".",
) -> Dataset:
    labels = [pd.Categorical(pd.array(part.labels, dtype="str")) for part in parts]
    subject = f"{sources[0]}: the target of the series"
    column = pa.chunked_array([pa.array(part.labels, pa.string()) for part in parts])
    places = np.arange(len(column)) + 1
    table = RawTable(sources[0], {target: column}, places, "series", decimal=decimal)
    dataset, labelled = with_target(table, labels, subject, target, spec)
    X = parts[0].X if len(parts) == 1 else align(parts[0], parts[1], sources[1])
    notes = [*notes, *(note for part in parts for note in part.notes), *dataset.notes]
    return replace(
        dataset,
        X=X[labelled].reset_index(drop=True),
        groups=None if groups is None else groups[labelled],
        order=None if order is None else order[labelled],
        weights=None if weights is None else unequal(weights[labelled]),
        notes=tuple(dict.fromkeys(notes)),
        interval=parts[0].interval,
    )
