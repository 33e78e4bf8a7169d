"""Sources that carry their own types: DataFrames and Parquet."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from metaselect.data import limits
from metaselect.data.cells.names import number_name
from metaselect.data.spec import Kind
from metaselect.data.table import Table, unique_names
from metaselect.errors import InputError


def read_parquet(path: Path) -> Table:
    from pyarrow import parquet

    try:
        with parquet.ParquetFile(path) as file:
            limits.check_shape(path, file.metadata.num_rows, file.metadata.num_columns)
            table = file.read(use_threads=False)
    except pa.ArrowException:
        raise InputError(f"{path} is cut short or is not Parquet. Get a fresh copy.") from None
    stored = table.schema.pandas_metadata or {}
    # pandas stores an index as columns at the end, where the class is looked for.
    index, names = stored.get("index_columns", []), table.column_names
    order = sorted(range(len(names)), key=lambda j: names[j] not in index)
    table = table.select([j for j in order if not names[j].startswith("__index_level_")])
    # Parquet itself forgets that a column of numbers was categorical.
    nominal = {c["name"] for c in stored.get("columns", []) if c["pandas_type"] == "categorical"}
    columns = [
        column.dictionary_encode() if name in nominal else column
        for name, column in zip(table.column_names, table.columns, strict=True)
    ]
    return _table(str(path), table.column_names, columns, np.arange(len(table)) + 1)


def read_frame(data: object, source: str) -> Table:
    """A DataFrame, or an array whose columns are then called x0, x1 and so on."""
    named = isinstance(data, pd.DataFrame)
    frame = data if isinstance(data, pd.DataFrame) else _array_as_frame(data, source)
    limits.check_shape(source, *frame.shape)
    columns = [_to_arrow(column, source) for _, column in frame.items()]
    return _table(source, list(frame.columns), columns, np.arange(len(frame)), named)


def _array_as_frame(data: object, source: str) -> pd.DataFrame:
    if hasattr(data, "toarray") and hasattr(data, "shape"):
        limits.check_shape(source, *data.shape)
        data = data.toarray()
    array = data if isinstance(data, np.ndarray) else np.array(data, dtype=object)
    if array.ndim != 2:
        raise InputError(
            f"{source} has the shape {array.shape}. It needs a row per example and a column per "
            "attribute."
        )
    return pd.DataFrame(array, columns=[f"x{j}" for j in range(array.shape[1])], copy=False)


def _to_arrow(column: pd.Series, source: str) -> pa.ChunkedArray:
    if column.dtype.kind == "f":
        return pa.chunked_array([column.to_numpy(np.float64, na_value=np.nan)])
    try:
        converted = pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError):  # Values of several types.
        converted = pa.array(column.astype(object).map(str, na_action="ignore"), from_pandas=True)
    return converted if isinstance(converted, pa.ChunkedArray) else pa.chunked_array([converted])


def _table(
    source: str, given: list, columns: list[pa.ChunkedArray], rows: np.ndarray, named: bool = True
) -> Table:
    if not len(rows) or not columns:
        raise InputError(f"{source} is empty. It needs a row per example.")
    names, repeated = unique_names(given)
    table = Table(source, {}, rows, "row", has_header=named, repeated=repeated)
    for name, column in zip(names, columns, strict=True):
        table.columns[name], kind = _simplified(column, named)
        if kind:
            table.declared[name] = kind
    return table


def _simplified(column: pa.ChunkedArray, named: bool) -> tuple[pa.ChunkedArray, Kind | None]:
    """The column in one of a `Table`'s types, and the kind that its own type implies."""
    kind, types = column.type, pa.types
    if types.is_dictionary(kind) and types.is_string(kind.value_type):
        return column, "nominal"
    if types.is_dictionary(kind):
        values, _ = _simplified(column.cast(kind.value_type), named)
        if types.is_floating(values.type):
            names = [None if value is None else number_name(value) for value in values.to_pylist()]
            values = pa.chunked_array([names], pa.string())
        return values.cast(pa.string()).dictionary_encode(), "nominal"
    if types.is_floating(kind) or types.is_integer(kind) or types.is_null(kind):
        try:
            return column.cast(pa.float64()), None
        except pa.ArrowInvalid:  # As floats, long identifiers would run together.
            return column.cast(pa.string()), None
    if types.is_timestamp(kind) or types.is_date(kind):
        return column.cast(pa.timestamp("us"), safe=False), None
    if types.is_duration(kind):
        return pa.chunked_array([column.to_pandas() / pd.Timedelta(days=1)], pa.float64()), None
    if types.is_boolean(kind):
        return pc.if_else(column, "True", "False"), "nominal"
    if types.is_nested(kind) or types.is_binary(kind):
        return column, None  # Refused when it is read, so that `ignore` can leave it out first.
    texts = column.cast(pa.string())
    # Digits that were stored as text are codes. Other text is read as a CSV's would be.
    codes = named and not types.is_decimal(kind) and pc.all(pc.utf8_is_digit(texts)).as_py()
    return texts, "nominal" if codes else None
