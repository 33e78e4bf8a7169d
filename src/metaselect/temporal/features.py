"""Labelled series as a table for any classifier."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from metaselect.data.dataset import Dataset
from metaselect.errors import did_you_mean
from metaselect.temporal.channels import Channels, alphabet, check_same_channels, read_channels
from metaselect.temporal.events import EVENTS, EventKind
from metaselect.temporal.segmentation import SEGMENTATIONS
from metaselect.temporal.selection import Columns, choose, shortlist
from metaselect.temporal.sentences import comparison, event_test, region_names
from metaselect.temporal.spaces import Space, SpaceSearch
from metaselect.temporal.summaries import Summariser
from metaselect.temporal.views import Extractor

SHORTLIST = 12  # Candidate global features per column of the table.


class TemporalFeatures(TransformerMixin, BaseEstimator):
    """Turns series into attributes that say which events they have, and into global features.

    Parameters
    ----------
    events : names from `EVENTS`, and `EventKind`s of your own.
    segmentation : "directed" searches for the regions that depend most on the class; "kmeans"
        clusters the events.
    n_trials : random sets of centroids that the directed search tries for each kind and channel.
    smoothing, relative_time, relative_height : the width of a moving average, whether times are
        shares of the length, and whether heights are taken from the series' mean. With "auto",
        the training data chooses for each kind and channel.
    global_features : "basic" for each channel's mean, minimum and maximum; "extended" adds
        statistics of its parts, slope and curvature, and autocorrelations; or None.
    max_features : the table's greatest width. The columns that depend most on the class stay.

    References
    ----------
    Kadous (2002), Temporal Classification: Extending the Classification Paradigm to Multivariate
    Time Series. PhD thesis, University of New South Wales.

    References
    ----------
    Kadous (2002). Temporal Classification: Extending the Classification Paradigm to Multivariate
    Time Series. PhD thesis, University of New South Wales.
    """

    def __init__(
        self,
        events: Sequence[str | EventKind] = tuple(EVENTS),
        *,
        segmentation: str = "directed",
        n_trials: int = 1000,
        smoothing: int | str = "auto",
        relative_time: bool | str = "auto",
        relative_height: bool | str = "auto",
        global_features: str | None = "extended",
        max_features: int = 200,
        random_state: Any = None,
    ) -> None:
        self.events = events
        self.segmentation = segmentation
        self.n_trials = n_trials
        self.smoothing = smoothing
        self.relative_time = relative_time
        self.relative_height = relative_height
        self.global_features = global_features
        self.max_features = max_features
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Choose the events and the global features that tell the classes apart."""
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> pd.DataFrame:
        """Fit on the series, and return their table."""
        self._check_parameters()
        channels = read_channels(X)
        codes = self._read_classes(y, len(next(iter(channels.values()))))
        self.n_features_in_ = len(channels)
        self.channels_ = {name: alphabet(series) for name, series in channels.items()}
        spaces = self._find_spaces(channels, codes)
        summarisers = [
            Summariser.learn(name, channels[name], symbols, self.global_features == "extended")
            for name, symbols in self.channels_.items()
            if self.global_features and symbols is not None
        ]
        events = self._event_columns(spaces, channels)
        summaries: Columns = {}
        basic = [name for summariser in summarisers for name in summariser.basic_names()]
        size = max(SHORTLIST * self.max_features // len(channels), 1)
        for summariser in summarisers:
            described = summariser.describe(channels[summariser.channel])
            summaries |= shortlist(described, codes, size, summariser.basic_names())
        if not events and not summaries:
            raise ValueError("The series have no events, and no global features to describe them.")

        self.columns_ = choose(events, summaries, basic, codes, self.max_features)
        self.spaces_ = [s for s in spaces if not set(region_names(s)).isdisjoint(self.columns_)]
        self.summarisers_ = summarisers
        return self._table(events | summaries, X)

    def transform(self, X: Any) -> pd.DataFrame:
        """Return a row per series, without missing values."""
        check_is_fitted(self)
        channels = read_channels(X)
        check_same_channels(channels, self.channels_)
        columns, wanted = self._event_columns(self.spaces_, channels), set(self.columns_)
        for summariser in self.summarisers_:
            described = summariser.describe(channels[summariser.channel])
            columns |= {name: described[name] for name in wanted.intersection(described)}
        return self._table(columns, X)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return the names of the table's columns."""
        check_is_fitted(self)
        return np.array(self.columns_, dtype=object)

    def phrase(self, attribute: str, operator: str, value: float) -> str:
        """Word a test on one column in terms of time, for a tree's or rule list's `to_text`."""
        check_is_fitted(self)
        for space in self.spaces_:
            if attribute in (names := region_names(space)) and operator in ("<=", ">"):
                return event_test(space, names.index(attribute), operator == ">", value)
        return comparison(attribute, operator, value)

    def _kinds(self) -> dict[str, EventKind]:
        kinds = [EVENTS[kind] if isinstance(kind, str) else kind for kind in self.events]
        return {kind.name: kind for kind in kinds}

    def _find_spaces(self, channels: Channels, y: np.ndarray) -> list[Space]:
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        options = (self.smoothing, self.relative_time, self.relative_height)
        fixed: list[Any] = [None if option == "auto" else option for option in options]
        search = SpaceSearch(y, SEGMENTATIONS[self.segmentation], rng, self.n_trials, *fixed)
        spaces = []
        for name, series in channels.items():
            extractor, symbols = Extractor(series), self.channels_[name]
            for kind in self._kinds().values():
                if kind.symbolic == bool(symbols):
                    found = [search.pilot(name, extractor, kind, s) for s in symbols or [None]]
                    spaces += [space for space in found if space]
        # A space gives several columns, so few of many spaces can reach the table.
        promise = np.argsort([-space.dependence for space in spaces], kind="stable")
        promising = np.sort(promise[: max(self.max_features // 8, len(self.events))])
        return [search.refine(spaces[i]) for i in promising]

    def _event_columns(self, spaces: list[Space], channels: Channels) -> Columns:
        kinds = self._kinds()
        columns: Columns = {}
        for channel, group in groupby(spaces, key=lambda space: space.channel):
            extractor = Extractor(channels[channel])
            for space in group:
                events = extractor.events(kinds[space.kind], space.view)
                table = space.attributes(events, len(channels[channel]))
                columns.update(zip(region_names(space), table.T, strict=True))
        return columns

    def _table(self, columns: Columns, X: Any) -> pd.DataFrame:
        values = np.column_stack([columns[name] for name in self.columns_])
        index = X.index if isinstance(X, pd.DataFrame | pd.Series) else None
        return pd.DataFrame(values, index, self.columns_, dtype=np.float64)

    def _read_classes(self, y: Any, n_series: int) -> np.ndarray:
        if y is None:
            raise ValueError("TemporalFeatures requires y to be passed, but the target y is None.")
        y = column_or_1d(y, warn=True)
        check_classification_targets(y)
        if len(y) != n_series:
            raise ValueError(f"X has {n_series} series, but y has {len(y)} classes for them.")
        self.classes_, codes = np.unique(y, return_inverse=True)
        return codes

    def _check_parameters(self) -> None:
        if isinstance(self.events, str | EventKind):
            raise ValueError(f"events must be a list, such as [{self.events!r}].")
        for kind in self.events:
            if not isinstance(kind, EventKind) and kind not in EVENTS:
                raise ValueError(f"Unknown event kind {kind!r}.{did_you_mean(kind, EVENTS)}")
        if len(self._kinds()) < len(self.events):
            raise ValueError("Two event kinds have the same name. Rename or remove one.")
        choices: dict[str, tuple[Any, ...]] = {
            "segmentation": tuple(SEGMENTATIONS),
            "relative_time": ("auto", True, False),
            "relative_height": ("auto", True, False),
            "global_features": ("extended", "basic", None),
        }
        for name, allowed in choices.items():
            if getattr(self, name) not in allowed:
                raise ValueError(f"{name} must be one of {allowed}, not {getattr(self, name)!r}.")
        for name in ("n_trials", "max_features", "smoothing"):
            value = getattr(self, name)
            is_count = isinstance(value, Integral) and int(value) >= 1
            if not is_count and (name, value) != ("smoothing", "auto"):
                raise ValueError(f"{name} must be a whole number of 1 or more, not {value!r}.")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.three_d_array = tags.input_tags.allow_nan = True
        return tags


def as_table(dataset: Dataset, seed: int) -> Dataset:
    """Return the dataset with its constructed table for X, learnt without any fixed test rows."""
    training = dataset
    if dataset.splits is not None and len(dataset.splits) == 1:
        training = dataset.take(dataset.splits[0].train)
    features = TemporalFeatures(random_state=seed).fit(training.X, training.strata)
    return replace(dataset, X=features.transform(dataset.X))
