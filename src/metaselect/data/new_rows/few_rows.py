"""Read a few new rows quickly, such as the single row of a request to a service."""

import re
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from metaselect.data.cells.dates import to_days
from metaselect.data.cells.zones import UTC
from metaselect.data.columns.attributes import Values
from metaselect.data.formats.frames import read_frame
from metaselect.data.new_rows.conforming import conform
from metaselect.data.schema import Column, Schema
from metaselect.data.spec import DatasetSpec
from metaselect.data.table import RawTable

FEW_CELLS = 2_000  # Up to here, a loop in Python is quicker than setting up a pass per column.

_BLANK = re.compile(" *")
_PLAIN_NUMBER = re.compile(r"-?\d+(\.\d\d?)?", re.ASCII)  # The same under any decimal mark.
_PLAIN_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d:\d\d)?", re.ASCII)


def few_rows(frame: pd.DataFrame, schema: Schema, spec: DatasetSpec) -> list[Values] | None:
    """Return the schema's columns if the frame is small and has just those names, or None."""
    given = frame.columns.tolist()
    if (
        not 0 < frame.size <= FEW_CELLS
        or len(set(given)) < len(given)
        or schema.kinds.keys() - given
    ):
        return None
    cells = dict(zip(given, frame.to_numpy(object).T.tolist(), strict=True))
    dtypes = dict(zip(given, frame.dtypes.tolist(), strict=True))
    columns = []
    for column in schema.columns:
        name, dtype = column.name, dtypes[column.name]
        is_narrow = dtype.kind == "f" and getattr(dtype, "itemsize", 8) < 8
        values = None if is_narrow else _plain(cells[name], column, schema, spec)
        if values is None:
            if isinstance(dtype, pd.StringDtype):
                texts = pa.chunked_array([pa.array(cells[name], pa.string(), from_pandas=True)])
                table = RawTable("X", {name: texts}, np.arange(len(frame)), "row")
            else:
                table = read_frame(frame[[name]], "X")
            values = conform(table, column, schema.source, spec)
        columns.append(values)
    return columns


def _plain(cells: list[Any], column: Column, schema: Schema, spec: DatasetSpec) -> Values | None:
    """Return cells that are bare numbers, ISO dates or known names. Return None for any others."""
    if column.levels:
        codes = [
            -1 if _is_gap(cell) else column.vocabulary.exact.get(_name(cell)) for cell in cells
        ]
        if None not in codes:
            return pd.Categorical.from_codes(np.array(codes), dtype=column.dtype, validate=False)
    elif column.kind == "numeric" and not schema.source.notation(column.name).clock:
        if all(type(c) in (float, int) or c is None or _fits(c, _PLAIN_NUMBER) for c in cells):
            with suppress(OverflowError):
                return np.array(cells, float)
    elif column.kind == "date" and not (spec.date_format or spec.missing):
        in_utc = schema.source.notation(column.name).zone in (None, UTC)
        if all(type(cell) is pd.Timestamp and (in_utc or not cell.tz) for cell in cells):
            return to_days(np.array([cell.to_datetime64() for cell in cells]))
        if all(_fits(cell, _PLAIN_DATE) for cell in cells):
            with suppress(ValueError):  # No such day.
                return to_days(np.array(cells, "datetime64[us]"))
    return None


def _is_gap(cell: Any) -> bool:
    return cell is None or (type(cell) is float and np.isnan(cell)) or _fits(cell, _BLANK)


def _name(cell: Any) -> str:
    return str(cell).lower() if type(cell) is bool else str(cell)


def _fits(cell: Any, pattern: re.Pattern[str]) -> bool:
    return type(cell) is str and bool(pattern.fullmatch(cell))
