"""The forms in which users hold series, as complete arrays grouped by channel."""

from typing import Any

import numpy as np
import pandas as pd

from metaselect.errors import InputError

# By channel, an array per series: floats, or strings for a symbolic channel.
Channels = dict[str, list[np.ndarray]]

MAX_VALUE = 1e30  # The table must fit the float32 of scikit-learn's trees.
MAX_SYMBOLS = 32  # The commonest of a channel.

_FORMS = (
    "Give a DataFrame whose cells are arrays, an array of (series, channels, frames) or "
    "(series, frames), a list of (channels, frames) arrays, or a list of DataFrames of frames."
)


def read_channels(X: Any) -> Channels:
    """Return the series as complete arrays, grouped by channel.

    Missing frames are filled in, and those at the end are taken as padding. An array may be empty.
    """
    cells = _cells(X)
    if not cells or not all(cells.values()):
        raise ValueError(f"X has no series. {_FORMS}")
    return {name: _complete(name, arrays) for name, arrays in cells.items()}


def alphabet(channel: list[np.ndarray]) -> tuple[str, ...] | None:
    """Return a channel's symbols, which are empty if it is numeric and None if it has no frames.

    The rarest comes first, so that a tie between rules goes to the figure, not the background.
    """
    present = [values for values in channel if len(values)]
    if not present or present[0].dtype.kind != "U":
        return () if present else None
    symbols, counts = np.unique(np.concatenate(present), return_counts=True)
    return tuple(symbols[np.argsort(counts, kind="stable")[-MAX_SYMBOLS:]].tolist())


def check_same_channels(channels: Channels, fitted: dict[str, tuple[str, ...] | None]) -> None:
    """Raise an error unless the channels have the names and kinds that they had in `fit`."""
    if channels.keys() != fitted.keys():
        raise ValueError(f"X has the channels {list(channels)}, but fit was given {list(fitted)}.")
    for name, symbols in fitted.items():
        now = alphabet(channels[name])
        if symbols is not None and now is not None and bool(now) != bool(symbols):
            raise ValueError(f"Channel {name!r} is numbers in only one of fit and transform.")


def _cells(X: Any) -> dict[str, list[Any]]:
    if isinstance(X, pd.DataFrame):
        if X.size and np.ndim(X.iat[0, 0]):
            return {name: list(cells) for name, cells in _columns(X).items()}
        if X.size and not all(str(name).isdigit() for name in X):
            raise ValueError(
                "X is a table of named attributes, not series. If its columns are frames, give "
                f"X.to_numpy(). {_FORMS}"
            )
        X = X.to_numpy()
    if not np.iterable(X):
        raise ValueError(f"X is not a collection of series. {_FORMS}")
    rows = [_one_series(series) for series in X]
    for position, row in enumerate(rows):
        if row.keys() != rows[0].keys():
            raise ValueError(
                f"Series {position} has {len(row)} channels, which are not the {len(rows[0])} of "
                f"series 0. {_FORMS}"
            )
    return {name: [row[name] for row in rows] for name in rows[0]} if rows else {}


def _one_series(series: Any) -> dict[str, Any]:
    if isinstance(series, pd.DataFrame):
        return _columns(series)
    if isinstance(series, str) or not np.iterable(series):
        raise ValueError(f"X holds single values, not series. {_FORMS}")
    channels = series if np.ndim(next(iter(series), 0)) else [series]
    return {f"dim_{j}": values for j, values in enumerate(channels)}


def _columns(table: pd.DataFrame) -> dict[str, Any]:
    columns = {str(name): column for name, column in table.items()}
    if len(columns) < table.shape[1]:
        raise ValueError("Two channels have the same name. Rename one.")
    return columns


def _complete(name: str, cells: list[Any]) -> list[np.ndarray]:
    channel = [_filled(name, cell) for cell in cells]
    if len({values.dtype.kind for values in channel if len(values)}) > 1:
        raise ValueError(f"Channel {name!r} is numbers in some series and text in others.")
    return channel


def _filled(name: str, cell: Any) -> np.ndarray:
    values = np.asarray(cell)
    if values.ndim != 1 or values.dtype.kind not in "fiubUSO":
        raise ValueError(f"Channel {name!r} needs a row of numbers or text per series. {_FORMS}")
    if values.dtype.kind == "O":
        missing = pd.isna(values)
        text = any(isinstance(value, str) for value in values)
        values = np.where(missing, "" if text else np.nan, values).astype(str if text else float)
    if values.dtype.kind in "US":
        return _carried_forward(values.astype(str))
    values = values.astype(np.float64)
    if (np.abs(values) > MAX_VALUE).any():
        raise InputError(
            f"Channel {name!r} has infinity or a value beyond {MAX_VALUE:g}. Use a larger unit, or "
            "mark the value as missing."
        )
    return _interpolated(values)


def _interpolated(values: np.ndarray) -> np.ndarray:
    known = np.flatnonzero(~np.isnan(values))
    if len(known) in (0, len(values)):
        return values[: len(known)]
    return np.interp(np.arange(known[-1] + 1), known, values[known])


def _carried_forward(symbols: np.ndarray) -> np.ndarray:
    known = np.flatnonzero(symbols != "")
    if not len(known):
        return np.empty(0)
    latest = np.searchsorted(known, np.arange(known[-1] + 1), side="right") - 1
    return symbols[known[np.maximum(latest, 0)]]
