"""Read the values that come beside a table in memory: its labels, groups or order."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from metaselect.data.table import RawTable, unique_names
from metaselect.errors import InputError


def per_row(values: object, X: object, rows: int, name: str) -> tuple[pd.Series, list[str]]:
    """Return the values in the order of the table's rows, and notes. `name` is the argument's."""
    series = _as_series(values, rows, name)
    indexed = isinstance(values, pd.Series | pd.DataFrame)
    if not (indexed and isinstance(X, pd.DataFrame)) or series.index.equals(X.index):
        return series, []
    if series.index.is_unique and X.index.is_unique and X.index.isin(series.index).all():
        return series.loc[X.index], [f"{name} is in another order than X, and is paired by index."]
    if any(index.equals(pd.RangeIndex(rows)) for index in (X.index, series.index)):
        return series, [f"Only one of X and {name} has an index, so they are paired by position."]
    raise InputError(
        f"X and {name} have different indexes, so their rows cannot be paired. Give both the same "
        f"index, or pass {name}.to_numpy() to pair them by position."
    )


def as_names(values: pd.Series) -> pa.ChunkedArray:
    """Return a column in which each value is called `str(value)`."""
    codes, found = pd.factorize(values)
    names = pa.array([str(value) for value in found], pa.string())
    return pa.chunked_array(
        [pa.DictionaryArray.from_arrays(pa.array(codes, mask=codes < 0), names)]
    )


def label_type(labels: pd.Series) -> str:
    """Return the dtype in which predictions can be given back, or `str` if there is none."""
    dtype = pd.Index(labels.dropna().unique().tolist()).dtype
    if dtype.kind in "iuf" and labels.dtype.kind == dtype.kind:
        dtype = getattr(labels.dtype, "numpy_dtype", labels.dtype)
    is_plain = dtype.kind in "biufmM" or isinstance(dtype, pd.IntervalDtype | pd.PeriodDtype)
    return str(dtype) if is_plain else "str"


def with_column(table: RawTable, name: object, column: pa.ChunkedArray) -> tuple[RawTable, str]:
    """Return the table with one more column, and the name that the column was given."""
    [free], _ = unique_names([name])
    while free in table.columns:
        free += "_"
    return replace(table, columns=table.columns | {free: column}), free


def _as_series(values: object, rows: int, name: str) -> pd.Series:
    if hasattr(values, "to_pandas"):  # Polars or Arrow.
        values = values.to_pandas()
    known = pd.Series | pd.DataFrame | pd.Index | pd.api.extensions.ExtensionArray | np.ndarray
    array = values if isinstance(values, known) else np.array(values, object)
    if array.shape not in ((rows,), (rows, 1)):
        needs = "a label" if name == "y" else "a value"
        raise InputError(
            f"{name} has the shape {array.shape}, but needs {needs} for each of {rows:,} rows."
        )
    if isinstance(array, pd.DataFrame):
        return array.iloc[:, 0]
    return pd.Series(array if array.ndim == 1 else np.asarray(array)[:, 0])
