"""Load whatever a caller gives as a dataset: a path, a table with its target, or `X` and `y`."""

import os
from dataclasses import replace
from typing import Any

import pandas as pd

from metaselect.data.dataset import Dataset
from metaselect.data.formats.frames import as_pandas, read_frame
from metaselect.data.load import from_memory, load_file
from metaselect.data.new_rows.reading import NewRows, read_rows
from metaselect.data.series.assembly import as_long, assemble_long
from metaselect.data.sources.memory import per_row
from metaselect.data.spec import checked_spec
from metaselect.errors import InputError

PER_ROW = "group", "order", "weight"  # In memory, each names a column or has a value per row.


def is_path(data: object) -> bool:
    """Return whether the data is given by the name of its file."""
    return isinstance(data, str | os.PathLike)


def load_given(data: Any, y: Any, keys: dict[str, Any]) -> Dataset:
    """Return the dataset. `keys` are those of an entry in the config's `datasets`."""
    if y is not None and (is_path(data) or isinstance(y, str)):
        raise InputError("y is for a value per row of X. Name a column with `target` instead.")
    if y is not None and (key := next((k for k in ("target", "series", "time") if k in keys), "")):
        raise InputError(f"`{key}` is for a table that holds its target. Leave out `{key}` or y.")
    if is_path(data):
        if key := next((k for k in PER_ROW if not isinstance(keys.get(k, ""), str)), ""):
            raise InputError(f"with a file, `{key}` must be the name of one of its columns.")
        return load_file(data, **keys)
    if "series" in keys or "time" in keys:
        table = read_frame(data, "the data")
        if long := as_long(table, checked_spec(path="X", **keys)):
            return assemble_long([table], long)
    keys, notes = dict(keys), []
    if y is None:
        is_named = "target" in keys
        data, y = _split_off(data, keys.pop("target", None))
        notes += [] if is_named else ["The target is the last column; `target` chooses another."]
    per_row_values = [keys.pop(key, None) for key in PER_ROW]
    if isinstance(keys.get("ignore"), str):
        keys["ignore"] = [keys["ignore"]]
    dataset = from_memory(data, y, *per_row_values, **keys)
    return replace(dataset, notes=(*notes, *dataset.notes)) if notes else dataset


def read_test_rows(test: Any, dataset: Dataset, reading: dict[str, Any]) -> NewRows:
    """Return the labelled rows of a file, a table or a pair `(X, y)`."""
    if isinstance(test, tuple):
        X, y = test
        if (frame := _as_frame(X)) is None:
            frame = pd.DataFrame(
                {name: cells.to_pandas() for name, cells in read_frame(X, "test").columns.items()}
            )
            if frame.shape[1] == len(dataset.source.names):
                frame.columns = list(dataset.source.names)
        labels, _ = per_row(y, X, len(frame), "y")
        test = frame.assign(**{str(dataset.target.name): labels.array})
    return read_rows(test, dataset.schema, labelled=True, **reading)


def _split_off(data: Any, target: Any) -> tuple[Any, Any]:
    """Return a table without its target column, and that column."""
    if (frame := _as_frame(data)) is None:
        raise InputError("X has no named columns to take the target from. Give y.")
    table = read_frame(frame.head(1), "the data")
    names = list(table.columns)
    name = names[-1] if target is None else " ".join(str(target).split())
    table.require([name])
    others = [j for j, other in enumerate(names) if other != name]
    return frame.iloc[:, others], frame.iloc[:, names.index(name)].rename(name)


def _as_frame(data: Any) -> pd.DataFrame | None:
    data = data.collect() if hasattr(data, "collect_schema") and hasattr(data, "collect") else data
    return data.to_pandas() if hasattr(data, "to_pandas") else as_pandas(data)
