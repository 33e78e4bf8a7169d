"""Turn a long table into one with a row per series and a column per channel."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from metaselect.data.dataset import channel_kinds
from metaselect.data.spec import Task
from metaselect.data.table import counted
from metaselect.errors import InputError, did_you_mean

MAX_FILL = 20  # Missing frames that gaps in time may add, per frame given,
FREE_FILL = 100_000  # beyond this many.

Place = Callable[[int], str]  # Words a row's position for a message, as in "line 17".


class Series(NamedTuple):
    """This holds series and their labels. A missing frame is NaN, or "" in a symbolic channel."""

    X: pd.DataFrame
    labels: np.ndarray  # Text, or None for an unlabelled series.
    rows: np.ndarray  # Where each series first appears in its table.
    notes: tuple[str, ...] = ()
    interval: float | None = None  # The time from one frame to the next, where there are times.
    encoding: str | None = None  # Of a `.ts` file that is not UTF-8.
    task: Task | None = None  # As the header of a `.ts` file declares it.


def from_long(
    table: pd.DataFrame,
    *,
    series: str,
    time: str | None = None,
    target: str | None = None,
    source: str = "the table",
    place: Place | None = None,
) -> Series:
    """Nest a table with a row per frame. Series come in the order of their identifiers.

    Without `time`, the rows of a series are its consecutive frames.
    """
    place = place or (lambda row: f"line {row + 2}")
    keys = [name for name in (series, time, target) if name is not None]
    for name in keys:
        if name not in table:
            raise InputError(f"{source} has no column {name!r}.{did_you_mean(name, table)}")
    channels = table.drop(columns=keys)
    if len(set(keys)) < len(keys) or channels.empty:
        raise InputError(
            f"{source}: series, time and target must be different columns, beside at least one "
            "channel with data."
        )
    for name in filter(None, (series, time)):
        if (blank := table[name].isna().to_numpy()).any():
            raise InputError(
                f"{source}, {place(int(blank.argmax()))}: {name!r} is empty. Fill it in every row."
            )

    owner = _in_natural_order(table[series])
    labels = _labels(None if target is None else table[target], owner, source, place)
    if time is None:
        times = pd.Series(owner).groupby(owner).cumcount().to_numpy(np.float64)
    else:
        times = read_times(table[time], source, place)
    return nest(channels, owner, times, labels, source, place)


def align(train: Series, test: Series, source: str) -> pd.DataFrame:
    """Concatenate the training and the test series, which must have the same channels."""
    if set(train.X) != set(test.X):
        raise InputError(
            f"{source} has the channels {list(test.X)}, but the training file has {list(train.X)}."
        )
    check_alike(test, channel_kinds(train.X), train.interval, source)
    return pd.concat([train.X, test.X], ignore_index=True)


def check_alike(
    test: Series, kinds: Mapping[str, str], interval: float | None, source: str
) -> None:
    """Refuse series that lack a training channel, or have another kind or sampling rate."""
    found = channel_kinds(test.X)
    for name, kind in kinds.items():
        if name not in found:
            raise InputError(f"{source} has no channel {name!r}, which the training file has.")
        if found[name] != kind:
            raise InputError(f"{source}: {name!r} is numbers in one file and text in the other.")
    ratio = test.interval / interval if test.interval and interval else 1
    if not 0.8 < ratio < 1.25:
        raise InputError(
            f"{source}: its frames are {ratio:.3g} times as far apart as the training file's. "
            "Give both files the same sampling rate and unit of time."
        )


def _in_natural_order(identifiers: pd.Series) -> np.ndarray:
    """Return a code for each row's series, which does not depend on the order of the rows."""
    codes, found = pd.factorize(identifiers)
    text = pd.Series(np.asarray(found)).astype(str)
    keys = pd.DataFrame({"number": pd.to_numeric(text, errors="coerce"), "text": text})
    return np.argsort(keys.sort_values(["number", "text"]).index.to_numpy())[codes]


def _labels(column: pd.Series | None, owner: np.ndarray, source: str, place: Place) -> np.ndarray:
    """Return the target of each series, which any one of its rows may give."""
    labels = np.full(owner.max() + 1, None, dtype=object)
    if column is None:
        return labels
    codes, names = pd.factorize(column)
    given = np.flatnonzero(codes >= 0)
    owners, first, which = np.unique(owner[given], return_index=True, return_inverse=True)
    leader = given[first][which]
    if (changed := codes[given] != codes[leader]).any():
        row, earlier = given[changed][0], leader[changed][0]
        raise InputError(
            f"{source}, {place(row)}: the target is {str(names[codes[row]])!r}, but the same "
            f"series is {str(names[codes[earlier]])!r} at {place(earlier)}. A series has one "
            "target: give each recording its own identifier, or check `target`."
        )
    labels[owners] = [str(names[code]) for code in codes[given[first]]]
    return labels


def read_times(times: pd.Series, source: str, place: Place) -> np.ndarray:
    """Return times as numbers, with dates and clock times in seconds. Row one sets the format."""
    text = times
    if times.dtype.kind not in "fiumM":
        text = times.astype(str).str.strip()
        if re.fullmatch(r"\d+:\d\d(:[\d.]+)?", text.iat[0]):
            with_seconds = text.where(text.str.count(":") > 1, text + ":00")
            times = pd.to_timedelta(with_seconds, errors="coerce")
        elif re.match(r"\d{4}[-/]\d", text.iat[0]):
            times = pd.to_datetime(text, format="ISO8601", utc=True, errors="coerce")
        else:
            times = pd.to_numeric(text, errors="coerce")
    if times.dtype.kind in "mM":
        times = (times - times.min()).dt.total_seconds()
    numbers = times.to_numpy(np.float64)
    if (bad := ~np.isfinite(numbers)).any():
        row = int(bad.argmax())
        raise InputError(
            f"{source}, {place(row)}: cannot read the time {str(text.iat[row])!r}. Write all times "
            "as numbers, as 14:30:05, or with the year first, as 2024-03-01 14:30:05."
        )
    return numbers


def nest(
    channels: pd.DataFrame,
    owner: np.ndarray,
    times: np.ndarray,
    labels: np.ndarray,
    source: str,
    place: Place,
) -> Series:
    """Sort the frames, drop copies, and lay each series on an even grid from its first frame."""
    order = np.lexsort((times, owner))
    notes = []
    repeats = np.flatnonzero((np.diff(owner[order]) == 0) & (np.diff(times[order]) == 0))
    if len(repeats):
        _refuse_conflicts(channels, order[repeats], order[repeats + 1], source, place)
        order = np.delete(order, repeats + 1)
        notes.append(f"Dropped {counted(len(repeats), 'repeated row')}.")

    within = np.diff(owner[order]) == 0
    elapsed = np.diff(times[order])
    interval = _frame_interval(elapsed[within]) if within.any() else None
    steps = np.where(within, elapsed / (interval or 1), 1)
    advance = np.maximum(np.rint(steps), 1)
    added = (advance - 1).sum()
    if added > FREE_FILL + MAX_FILL * len(order):
        raise InputError(
            f"{source}, {place(order[advance.argmax() + 1])}: the time jumps by "
            f"{advance.max():,.0f} frames, so the series would be nearly all gaps. Correct the "
            "time, or start a new series there."
        )
    if added:
        notes.append(f"Gaps in time became {counted(int(added), 'missing frame')}.")
    if (np.abs(steps - advance) > 0.25).any():
        notes.append("Times are unevenly spaced: each interval was rounded to whole frames.")

    slots = np.r_[0, np.cumsum(advance)].astype(np.int64)
    starts = slots[1:][~within]
    cells = {
        str(name): _split(column.iloc[order], slots, starts) for name, column in channels.items()
    }
    first_rows = np.unique(owner, return_index=True)[1]
    return Series(from_cells(cells), labels, first_rows, tuple(notes), interval)


def _refuse_conflicts(
    channels: pd.DataFrame, earlier: np.ndarray, later: np.ndarray, source: str, place: Place
) -> None:
    a, b = (channels.iloc[rows].reset_index(drop=True) for rows in (earlier, later))
    differs = (a.ne(b) & ~(a.isna() & b.isna())).any(axis=1).to_numpy()
    if differs.any():
        pair = differs.argmax()
        raise InputError(
            f"{source}, {place(later[pair])}: the same series and time as {place(earlier[pair])}, "
            "with other values. Keep one of the two, or give finer times."
        )


def _frame_interval(intervals: np.ndarray) -> float:
    """Return the shortest interval if it divides the others, and otherwise the median one."""
    multiples = intervals / intervals.min()
    median = np.quantile(multiples, 0.5, method="lower")
    on_grid = median < 4.5 and np.abs(multiples - np.rint(multiples)).max() < 0.01
    return float(intervals.min() * (1 if on_grid else median))


def _split(column: pd.Series, slots: np.ndarray, starts: np.ndarray) -> list[np.ndarray]:
    numeric = column.dtype.kind in "fiub"
    frames = np.full(slots[-1] + 1, np.nan if numeric else "", float if numeric else object)
    frames[slots] = column.astype(float) if numeric else column.astype(str).fillna("")
    return [part.astype(float if numeric else str) for part in np.split(frames, starts)]


def from_cells(cells: Mapping[str, Sequence[np.ndarray]]) -> pd.DataFrame:
    return pd.DataFrame({name: pd.Series(list(c), dtype=object) for name, c in cells.items()})
