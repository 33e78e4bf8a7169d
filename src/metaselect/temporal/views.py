"""Ways to look at a channel before events are extracted: smoothed, and on relative scales."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d

from metaselect.temporal.events import TIMES, EventKind

SMOOTHING = (0, 1 / 40, 1 / 12)  # Shares of the length.


@dataclass(frozen=True)
class View:
    """The smoothing and the scales under which a channel's events are extracted."""

    smoothing: int = 1  # The width of a moving average that is applied twice.
    relative_time: bool = False  # Times are shares of the series' length.
    relative_height: bool = False  # Heights are measured from the series' mean.
    symbol: str | None = None  # In a symbolic channel, the symbol whose frames are marked.


class Events(NamedTuple):
    """The events that were found in some series, with the series that each belongs to."""

    parameters: np.ndarray  # A row per event.
    owners: np.ndarray  # The series of each event, in rising order.


class Extractor:
    """Finds the events of one channel. Kinds that share a view share the work of smoothing."""

    def __init__(self, channel: list[np.ndarray]) -> None:
        self.channel = channel
        self.lengths = np.array([len(values) for values in channel])
        self._seen: dict[tuple[int, bool], list[np.ndarray]] = {}

    def events(self, kind: EventKind, view: View) -> Events:
        """Return the events of one kind in all the series, under a view."""
        found = [_extract(kind, values) for values in self._series(view)]
        parameters = np.concatenate(found)
        if not np.isfinite(parameters).all():
            raise ValueError(f"The event kind {kind.name!r} gave a parameter that is not finite.")
        owners = np.repeat(np.arange(len(found)), [len(events) for events in found])
        if view.relative_time:
            parameters[:, [name in TIMES for name in kind.parameters]] /= self.lengths[owners, None]
        return Events(parameters, owners)

    def _series(self, view: View) -> list[np.ndarray]:
        if view.symbol is not None:
            return [values == view.symbol if len(values) else values for values in self.channel]
        key = view.smoothing, view.relative_height
        if key not in self._seen:
            self._seen[key] = [_prepared(values, view) for values in self.channel]
        return self._seen[key]


def smoothing_widths(length: float) -> list[int]:
    """Return odd widths to try on series of about this length, starting with no smoothing."""
    return sorted({int(length * share) | 1 for share in SMOOTHING})


def smoothed(values: np.ndarray, width: int) -> np.ndarray:
    """Return a triangular moving average.

    It is computed as two running sums, so that its cost does not grow with its width.
    """
    return uniform_filter1d(uniform_filter1d(values, width), width) if width > 1 else values


def _prepared(values: np.ndarray, view: View) -> np.ndarray:
    if view.relative_height and len(values):
        values = values - values.sum() / len(values)
    return smoothed(values, view.smoothing)


def _extract(kind: EventKind, values: np.ndarray) -> np.ndarray:
    width = len(kind.parameters)
    events = np.asarray(kind.extract(values) if len(values) else (), dtype=np.float64)
    if events.size and events.shape[1:] != (width,) and (events.ndim, width) != (1, 1):
        raise ValueError(
            f"The event kind {kind.name!r} must give a row of {width} numbers per event, one for "
            f"each of {kind.parameters}, but gave an array of shape {events.shape}."
        )
    return events.reshape(-1, width)
