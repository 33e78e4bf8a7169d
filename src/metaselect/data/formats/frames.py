"""Read sources that carry their own types: Parquet, Feather, pandas, Polars, Arrow and arrays."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from metaselect.data import limits
from metaselect.data.cells.names import distinct
from metaselect.data.cells.numbers import without_float32_noise
from metaselect.data.formats.archives import open_binary
from metaselect.data.spec import Kind
from metaselect.data.table import RawTable, unique_names
from metaselect.errors import InputError

PART_CELLS = 1 << 20


def read_parquet(path: Path, whole: bool) -> Iterator[RawTable]:
    from pyarrow import parquet

    try:
        with open_binary(path, limited=False) as data, parquet.ParquetFile(data) as file:
            rows, columns = file.metadata.num_rows, file.metadata.num_columns
            if whole or not rows:
                limits.check_shape(path, rows, columns)
                yield _from_arrow(file.read(use_threads=False), str(path), 1)
                return
            first = 1
            for batch in file.iter_batches(max(PART_CELLS // columns, 1000), use_threads=False):
                table = _from_arrow(pa.table(batch), str(path), first)
                first += len(batch)
                yield replace(table, progress=(first - 1) / rows)
    except pa.ArrowException:
        raise InputError(f"{path} is cut short or is not Parquet. Get a fresh copy.") from None


def read_feather(path: Path) -> RawTable:
    """Read an Arrow file, and refuse it as soon as its batches unpack beyond a size limit."""
    from pyarrow.dataset import IpcFileFormat

    batches, size = [], 0
    try:
        with open_binary(path) as data:
            content = pa.py_buffer(data.read())
        file = pa.ipc.open_file(content)
        rows = IpcFileFormat().make_fragment(content).count_rows()
        limits.check_shape(path, rows, len(file.schema))
        for number in range(file.num_record_batches):
            batches.append(file.get_batch(number))
            limits.check_bytes(path, size := size + batches[-1].get_total_buffer_size())
    except pa.ArrowException:
        raise InputError(
            f"{path} is cut short or is not Feather of version 2. Get a fresh copy."
        ) from None
    return _from_arrow(pa.Table.from_batches(batches, file.schema), str(path), 1)


def read_file_frame(frame: pd.DataFrame, source: str) -> RawTable:
    """Return a table that pandas has read from a file, whose rows are counted from 1."""
    return replace(read_frame(frame, source), lines=np.arange(1, len(frame) + 1))


def read_frame(data: Any, source: str) -> RawTable:
    """Read a table in memory, or an array, whose columns are then called x0, x1 and so on."""
    if hasattr(data, "collect") and hasattr(data, "collect_schema"):  # A lazy frame of Polars.
        data = data.collect()
    frame = as_pandas(data)
    if frame is None and hasattr(data, "__arrow_c_stream__") and hasattr(data, "schema"):
        table = data.to_arrow() if hasattr(data, "to_arrow") else pa.table(data)
        limits.check_shape(source, *table.shape)
        return _from_arrow(table, source, 0)
    named = frame is not None
    frame = _array_as_frame(data, source) if frame is None else frame
    limits.check_shape(source, *frame.shape)
    columns = [_to_arrow(column) for _, column in frame.items()]
    return _table(source, list(frame.columns), columns, np.arange(len(frame)), named)


def as_pandas(data: Any) -> pd.DataFrame | None:
    """Return records, a mapping of columns or one named row as a DataFrame, and else None."""
    if isinstance(data, pd.DataFrame):
        return data
    if isinstance(data, pd.Series) and data.index.inferred_type == "string":
        return pd.DataFrame([data.to_dict()], index=[0 if data.name is None else data.name])
    if isinstance(data, Mapping):
        return pd.DataFrame(data if any(map(pd.api.types.is_list_like, data.values())) else [data])
    has_fields = isinstance(data, np.ndarray) and data.dtype.names
    is_records = (
        isinstance(data, list)
        and data
        and (isinstance(data[0], Mapping) or hasattr(data[0], "_fields"))
    )
    return pd.DataFrame(data) if has_fields or is_records else None


def _from_arrow(table: pa.Table, source: str, first_row: int) -> RawTable:
    stored = table.schema.pandas_metadata or {}
    # pandas stores an index as columns at the end, where the class is looked for.
    index, names = stored.get("index_columns", []), table.column_names
    order = sorted(range(len(names)), key=lambda j: names[j] not in index)
    table = table.select([j for j in order if not names[j].startswith("__index_level_")])
    # Parquet itself forgets that a column of numbers was categorical.
    nominal = {c["name"] for c in stored.get("columns", []) if c["pandas_type"] == "categorical"}
    columns = [
        _to_arrow(column.to_pandas().astype(object))
        if isinstance(column.type, pa.BaseExtensionType)
        else column.dictionary_encode()
        if name in nominal
        else column
        for name, column in zip(table.column_names, table.columns, strict=True)
    ]
    return _table(source, table.column_names, columns, np.arange(len(table)) + first_row)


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


def _to_arrow(column: pd.Series) -> pa.ChunkedArray:
    if column.dtype.kind == "f":
        dtype = np.float32 if getattr(column.dtype, "itemsize", 8) == 4 else np.float64
        return pa.chunked_array([column.to_numpy(dtype, na_value=np.nan)])
    try:
        converted = pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError):  # Values of several types.
        converted = None
    except UnicodeEncodeError as error:
        raise InputError(
            f"column {column.name!r} has half of a character, {error.object[error.start]!a}, as "
            "when an emoji is cut in two. Remove it."
        ) from None
    # Arrow would move times of several zones to the first one's, whereas text keeps their offsets.
    if converted is not None and column.dtype == object and getattr(converted.type, "tz", None):
        several = len({str(getattr(time, "tzinfo", None)) for time in column.dropna()}) > 1
        converted = None if several else converted
    # Intervals and periods are names, and are called as pandas prints them.
    if converted is None or isinstance(_value_type(converted.type), pa.BaseExtensionType):
        names = column.astype(object).map(str, na_action="ignore")
        converted = pa.array(names, pa.string(), from_pandas=True)
        if isinstance(column.dtype, pd.CategoricalDtype):
            converted = converted.dictionary_encode()
    return converted if isinstance(converted, pa.ChunkedArray) else pa.chunked_array([converted])


def _value_type(kind: pa.DataType) -> pa.DataType:
    return kind.value_type if pa.types.is_dictionary(kind) else kind


def _table(
    source: str, given: list, columns: list[pa.ChunkedArray], rows: np.ndarray, named: bool = True
) -> RawTable:
    if not len(rows) or not columns:
        raise InputError(f"{source} is empty. It needs a row per example.")
    names, repeated = unique_names(given)
    table = RawTable(source, {}, rows, "row", has_header=named, repeated=repeated)
    spelt_out = set()
    for name, column in zip(names, columns, strict=True):
        table.columns[name], kind = _to_raw_type(column, named)
        if kind:
            table.declared[name] = kind
            if _value_type(column.type) not in (pa.string(), pa.large_string(), pa.string_view()):
                spelt_out.add(name)
    return replace(table, spelt_out=frozenset(spelt_out))


def _to_raw_type(column: pa.ChunkedArray, named: bool) -> tuple[pa.ChunkedArray, Kind | None]:
    """Convert a column to one of a `RawTable`'s types, and return it with the kind it implies."""
    kind, types = column.type, pa.types
    if types.is_dictionary(kind) and types.is_string(kind.value_type):
        return column, "nominal"
    if types.is_dictionary(kind):
        parts = []
        for chunk in column.chunks:
            names = distinct(_to_raw_type(pa.chunked_array([chunk.dictionary]), named)[0], True)
            texts = names.texts.take(pa.array(names.codes, mask=names.codes < 0))
            parts.append(pa.DictionaryArray.from_arrays(chunk.indices, texts))
        return pa.chunked_array(parts), "nominal"
    if types.is_float32(kind):
        return pa.chunked_array([without_float32_noise(column.to_numpy())]), None
    if types.is_decimal(kind) and kind.scale:
        return column.cast(pa.string()).cast(pa.float64()), None
    if types.is_floating(kind) or types.is_integer(kind) or types.is_null(kind):
        try:
            return column.cast(pa.float64()), None
        except pa.ArrowInvalid:  # As floats, long identifiers would run together.
            return column.cast(pa.string()), None
    if types.is_timestamp(kind) or types.is_date(kind):
        return column.cast(pa.timestamp("us", getattr(kind, "tz", None)), safe=False), None
    if types.is_duration(kind):
        return column.cast(pa.duration("us"), safe=False), None
    if types.is_boolean(kind):
        return pc.if_else(column, "True", "False"), "nominal"
    if types.is_nested(kind) or types.is_binary(kind):
        return column, None  # Refused when it is read, so that `ignore` can leave it out first.
    texts = column.cast(pa.string())
    # Digits that were stored as text are codes. Other text is read as a CSV's would be.
    codes = named and not types.is_decimal(kind) and pc.all(pc.utf8_is_digit(texts)).as_py()
    return texts, "nominal" if codes else None
