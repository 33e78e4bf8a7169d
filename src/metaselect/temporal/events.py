"""Kinds of event within a series: what Kadous calls metafeatures."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from metaselect.numerics.jit import njit

MIN_TREND = 3  # Frames.
MIN_PLATEAU = 4
PLATEAU_DRIFT = 0.2  # Of the series' mean absolute step.

# Parameters with these names count frames, so they can be made relative to a series' length.
MOMENTS = ("time", "start", "end")
TIMES = (*MOMENTS, "duration")


@dataclass(frozen=True)
class EventKind:
    """A name, some parameters, and a function that finds the events of one channel of one series.

    `extract` takes a 1-D array without missing frames, and returns a row of parameters per event.
    A `symbolic` kind is tried on each symbol of a symbolic channel, and takes a Boolean array
    that marks the symbol's frames.
    """

    name: str
    parameters: tuple[str, ...]
    extract: Callable[[np.ndarray], Any]
    symbolic: bool = False


@njit(cache=True)
def _rises(values: np.ndarray) -> np.ndarray:
    """Find rising stretches.

    A single contrary step is allowed where the next one makes up for it.
    """
    n = len(values)
    events = np.empty((n // 2, 4))
    found = first = 0
    while first < n:
        last = first
        while last + 1 < n:
            if values[last + 1] > values[last]:
                last += 1
            elif last > first and last + 2 < n and values[last + 2] > values[last]:
                last += 2
            else:
                break
        frames = last - first + 1
        if frames >= MIN_TREND:
            middle = (first + last) / 2
            total = moment = 0.0
            for t in range(first, last + 1):
                total += values[t]
                moment += (t - middle) * (values[t] - values[first])
            events[found, 0] = middle
            events[found, 1] = total / frames
            events[found, 2] = 12 * moment / (frames * (frames * frames - 1.0))  # Least squares.
            events[found, 3] = frames
            found += 1
        first = last + 1
    return events[:found]


def _falls(values: np.ndarray) -> np.ndarray:
    return _rises(-values) * (1, -1, -1, 1)


@njit(cache=True)
def _plateaus(values: np.ndarray) -> np.ndarray:
    n = len(values)
    drift = 0.0
    for t in range(1, n):
        drift += PLATEAU_DRIFT * abs(values[t] - values[t - 1]) / (n - 1)
    events = np.empty((n // MIN_PLATEAU, 3))
    found = first = 0
    total = 0.0
    for t in range(n):
        total += values[t]
        if t + 1 == n or abs(values[t + 1] - values[t]) > drift:
            frames = t - first + 1
            if frames >= MIN_PLATEAU:
                events[found, 0] = (first + t) / 2
                events[found, 1] = total / frames
                events[found, 2] = frames
                found += 1
            first, total = t + 1, 0.0
    return events[:found]


@njit(cache=True)
def _peaks(values: np.ndarray) -> np.ndarray:
    events = np.empty((len(values) // 2, 2))
    found = 0
    for t in range(1, len(values) - 1):
        if values[t - 1] < values[t] > values[t + 1]:
            events[found, 0] = t
            events[found, 1] = values[t]
            found += 1
    return events[:found]


def _troughs(values: np.ndarray) -> np.ndarray:
    return _peaks(-values) * (1, -1)


def _runs(marked: np.ndarray) -> np.ndarray:
    edges = np.flatnonzero(np.diff(marked, prepend=False, append=False))
    return np.column_stack([edges[::2], edges[1::2] - edges[::2]])


EVENTS: dict[str, EventKind] = {
    "increasing": EventKind("rise", ("time", "mean", "slope", "duration"), _rises),
    "decreasing": EventKind("fall", ("time", "mean", "slope", "duration"), _falls),
    "plateau": EventKind("plateau", ("time", "mean", "duration"), _plateaus),
    "local_max": EventKind("peak", ("time", "value"), _peaks),
    "local_min": EventKind("trough", ("time", "value"), _troughs),
    "run": EventKind("run", ("start", "duration"), _runs, symbolic=True),
}
