"""The parameter space of one kind of event in one channel, and how its view is chosen."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from metaselect.temporal.events import TIMES, EventKind
from metaselect.temporal.segmentation import memberships
from metaselect.temporal.views import Events, Extractor, View, smoothing_widths

MAX_EVENTS = 2000  # Sampled for the search, whose cost then does not grow with the data.
PILOT_EFFORT = 80_000  # Events times trials, per view.
# To replace a plainer one, a view must gain a standard deviation, and a share of the dependence.
MARGIN, MARGIN_SHARE = 1.0, 0.05

Segment = Callable[..., tuple[np.ndarray, float]]


@dataclass(frozen=True, eq=False)
class Space:
    """The regions of one kind of event. Each region gives the table an attribute."""

    channel: str
    kind: str
    parameters: tuple[str, ...]
    view: View
    scale: np.ndarray  # The standard deviation of each parameter.
    centroids: np.ndarray  # In units of `scale`.
    dependence: float  # Of the regions on the class.
    sample: np.ndarray  # Training events, in their own units.
    owners: np.ndarray
    classes: np.ndarray  # A code per sampled event.

    @property
    def event(self) -> str:
        """The kind of event that the space holds."""
        return self.kind if self.view.symbol is None else f"{self.kind} of {self.view.symbol}"

    def locate(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the region of each event, and how firmly it lies there."""
        return memberships(parameters / self.scale, self.centroids)

    def attributes(self, events: Events, n_series: int) -> np.ndarray:
        """Return by series and region the highest membership of an event there, or else zero."""
        table = np.zeros((n_series, len(self.centroids)))
        region, strength = self.locate(events.parameters)
        np.maximum.at(table, (events.owners, region), strength)
        return table


@dataclass(frozen=True)
class SpaceSearch:
    """Finds spaces in training data: briefly for each view, then fully for those worth it."""

    y: np.ndarray
    segment: Segment
    rng: np.random.Generator
    trials: int
    smoothing: int | None = None  # None leaves an option to the search.
    relative_time: bool | None = None
    relative_height: bool | None = None

    def pilot(
        self, channel: str, extractor: Extractor, kind: EventKind, symbol: str | None
    ) -> Space | None:
        """Return the space of the best view, changing one option at a time. None without events."""
        options = self._options(extractor.lengths, kind)
        view = View(symbol=symbol, **{name: values[0] for name, values in options.items()})
        best = self._space(channel, extractor, kind, view)
        for name, values in options.items():
            for value in values[1:]:
                rival = self._space(channel, extractor, kind, replace(view, **{name: value}))
                if rival and (not best or _clearly_better(rival, best)):
                    best, view = rival, rival.view
        return best

    def refine(self, space: Space) -> Space:
        """Return the space with better centroids, if a full search finds any."""
        points = space.sample / space.scale
        centroids, dependence = self.segment(points, space.owners, self.y, self.trials, self.rng)
        better = dependence > space.dependence
        return replace(space, centroids=centroids, dependence=dependence) if better else space

    def _options(self, lengths: np.ndarray, kind: EventKind) -> dict[str, list]:
        timed = any(name in TIMES for name in kind.parameters)
        free: dict[str, list] = {
            "smoothing": smoothing_widths(float(np.median(lengths))),
            "relative_time": [False, True] if timed and np.ptp(lengths) else [False],
            "relative_height": [False, True],
        }
        return {
            name: values if getattr(self, name) is None else [getattr(self, name)]
            for name, values in free.items()
            if name == "relative_time" or not kind.symbolic
        }

    def _space(
        self, channel: str, extractor: Extractor, kind: EventKind, view: View
    ) -> Space | None:
        sample, owners = extractor.events(kind, view)
        if not len(sample):
            return None
        if len(sample) > MAX_EVENTS:
            chosen = np.sort(self.rng.choice(len(sample), MAX_EVENTS, replace=False))
            sample, owners = sample[chosen], owners[chosen]
        spread, size = sample.std(axis=0), np.abs(sample).max(axis=0)
        # A parameter that varies only by rounding must not be magnified.
        scale = np.where(spread > 1e-12 * size, spread, np.where(size > 0, size, 1.0))
        trials = min(self.trials // 2 + 1, PILOT_EFFORT // len(sample))
        centroids, dependence = self.segment(sample / scale, owners, self.y, trials, self.rng)
        return Space(
            channel=channel,
            kind=kind.name,
            parameters=tuple(kind.parameters),
            view=view,
            scale=scale,
            centroids=centroids,
            dependence=dependence,
            sample=sample,
            owners=owners,
            classes=self.y[owners],
        )


def _clearly_better(rival: Space, best: Space) -> bool:
    return rival.dependence > best.dependence + max(MARGIN, MARGIN_SHARE * best.dependence)
