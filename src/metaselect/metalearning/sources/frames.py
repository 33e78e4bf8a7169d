"""Read a file's records as any dataset is read, but without dropping columns."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from metaselect.data.cells.names import distinct
from metaselect.data.columns.attributes import read_attributes
from metaselect.data.formats.reading import read_table
from metaselect.data.spec import DatasetSpec
from metaselect.data.table import RawTable
from metaselect.errors import InputError

PLAIN = DatasetSpec(name="table", path="table")  # No reading option is set.


def to_frame(table: RawTable, keys: Sequence[str], numbers: Sequence[str] = ()) -> pd.DataFrame:
    """Return every column. No record may lack one of `keys`, and `numbers` must be numeric."""
    table.require([*keys, *numbers])
    others = [name for name in table.columns if name not in keys]
    frame, _ = read_attributes(table, others, PLAIN, dict.fromkeys(numbers, "numeric"))
    for key in keys:
        # Names stay as written, where an attribute's 2.0 and 2 would be one value.
        cells = distinct(table.columns[key])
        names = cells.spread(cells.texts.to_numpy(zero_copy_only=False), "")
        if (names == "").any():
            place = table.place(int((names == "").argmax()))
            raise InputError(f"{table.source}, {place} has no {key}. Fill it in, or remove it.")
        frame[key] = names
    return frame


def read_features(path: Path, key: str, names: pd.Index, repeats: str = "") -> pd.DataFrame:
    """Return the mean of each name's records, with an indicator column per nominal value."""
    counters = [repeats] if repeats else []
    values = to_frame(read_table(path, PLAIN), [key], counters).set_index(key)
    require_all(names, values.index, path)
    values = values.drop(columns=counters).select_dtypes(["number", "category"])
    numbers = pd.get_dummies(values, prefix_sep="=", dtype=float) if values.size else values
    return numbers.groupby(key).mean().reindex(names)


def require_all(names: pd.Index, present: pd.Index, path: Path) -> None:
    if len(absent := names.difference(present)):
        raise InputError(f"{path} has no row for {absent[0]!r}, which has runs. Add one.")
