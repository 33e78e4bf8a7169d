"""A file's records, read as any dataset is but with no column dropped."""

from collections.abc import Sequence

import pandas as pd

from metaselect.data.attributes import read_attributes
from metaselect.data.spec import DatasetSpec, Kind
from metaselect.data.table import Table
from metaselect.errors import InputError

PLAIN = DatasetSpec(name="table", path="table")  # No reading option is set.


def to_frame(table: Table, keys: Sequence[str], numbers: Sequence[str] = ()) -> pd.DataFrame:
    """Every column. `keys` are text that no record may lack, and `numbers` must be numbers."""
    kinds: dict[str, Kind] = dict.fromkeys(numbers, "numeric")
    kinds |= dict.fromkeys(keys, "nominal")
    table.require(kinds)
    frame, _ = read_attributes(table, table.columns, PLAIN, kinds)
    for key in keys:
        if frame[key].isna().any():
            place = table.place(int(frame[key].isna().argmax()))
            raise InputError(f"{table.source}, {place} has no {key}. Fill it in, or remove it.")
        frame[key] = frame[key].astype(str)
    return frame
