"""Global features: statistics of a whole channel and of its equal parts."""

from dataclasses import dataclass

import numpy as np

from metaselect.temporal.views import smoothed, smoothing_widths

BASIC = ("mean", "minimum", "maximum")  # Kadous's own.
PARTS = (1, 2, 4, 8, 16)
MIN_PART = 3  # Frames, in a series of the median length.
LAGS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64)
PERCENTILES = (10, 25, 50, 75, 90)


@dataclass(frozen=True)
class Summariser:
    """Computes the global features of one channel."""

    channel: str
    symbols: tuple[str, ...]  # Rarest first; empty for a numeric channel.
    extended: bool
    length: int  # The median in training, which sets the parts, widths and lags.
    stand_in: float | str  # A typical frame, for a series that lacks the channel.

    @classmethod
    def learn(
        cls, channel: str, series: list[np.ndarray], symbols: tuple[str, ...], extended: bool
    ) -> "Summariser":
        """Return a summariser that suits the length and the values of the training series."""
        present = [values for values in series if len(values)]
        length = int(np.median([len(values) for values in present]))
        stand_in = symbols[-1] if symbols else float(np.median(np.concatenate(present)))
        return cls(channel, symbols, extended, length, stand_in)

    def describe(self, series: list[np.ndarray]) -> dict[str, np.ndarray]:
        """Return each feature's values for the series, by the feature's name."""
        lengths = np.array([len(values) for values in series])
        series = [values if len(values) else np.array([self.stand_in]) for values in series]
        found = self._of_symbols(series) if self.symbols else self._of_numbers(series)
        return found | {f"length of {self.channel}": lengths} if self.extended else found

    def basic_names(self) -> list[str]:
        """Return the names of the basic statistics, which only a numeric channel has."""
        return [] if self.symbols else [f"{statistic} of {self.channel}" for statistic in BASIC]

    def _of_numbers(self, series: list[np.ndarray]) -> dict[str, np.ndarray]:
        frames = _Frames(series)
        if not self.extended:
            whole = frames.statistics(1)
            return {f"{name} of {self.channel}": whole[name][:, 0] for name in BASIC}
        found: dict[str, np.ndarray] = {}
        for parts in self._parts():
            found |= _named(frames.statistics(parts), self.channel)
        found |= _named(frames.percentiles(), self.channel)
        widths = smoothing_widths(self.length)
        for width in widths:
            over = f" over {width} frames" if width > 1 else ""
            slopes = _Frames([_steps(smoothed(values, width)) for values in series])
            bends = _Frames([_steps(smoothed(values, width)) for values in slopes.series])
            slope, bend = f"{self.channel}'s slope{over}", f"{self.channel}'s curvature{over}"
            found |= _named(slopes.statistics(1) | slopes.percentiles(), slope)
            found |= _named(bends.statistics(1) | bends.percentiles(), bend)
            if width == widths[(len(widths) - 1) // 2]:  # By part, one scale is enough.
                for parts in self._parts()[1:]:
                    found |= _named(slopes.statistics(parts), slope)
        for lag in LAGS:
            if 2 * lag <= self.length:
                found[f"autocorrelation of {self.channel} at lag {lag}"] = frames.correlation(lag)
        return found

    def _of_symbols(self, series: list[np.ndarray]) -> dict[str, np.ndarray]:
        found: dict[str, np.ndarray] = {}
        if not self.extended:
            return found
        lengths = np.array([len(values) for values in series])
        starts = np.cumsum(lengths) - lengths
        joined = np.concatenate(series)
        marks = {symbol: joined == symbol for symbol in self.symbols}
        follows = {symbol: np.roll(marked, 1) for symbol, marked in marks.items()}
        for marked in follows.values():
            marked[starts] = False
        # Of two symbols, the commoner only mirrors the other.
        for symbol in self.symbols[: 1 if len(self.symbols) == 2 else None]:
            runs, onsets = f"runs of {symbol}", marks[symbol] & ~follows[symbol]
            found[f"rate of {runs} in {self.channel}"] = np.add.reduceat(onsets, starts) / lengths
            frames = _Frames(np.split(marks[symbol].astype(float), starts[1:]))
            for parts in self._parts():
                shares = {f"share of {runs}": frames.statistics(parts)["mean"]}
                found |= _named(shares, self.channel, "in")
            for before in self.symbols if len(self.symbols) > 2 else ():
                if before != symbol:
                    name = f"rate of {runs} after {before} in {self.channel}"
                    found[name] = np.add.reduceat(onsets & follows[before], starts) / lengths
        return found

    def _parts(self) -> list[int]:
        return [parts for parts in PARTS if parts == 1 or parts * MIN_PART <= self.length]


class _Frames:
    """Series laid end to end, so that one NumPy call serves them all."""

    def __init__(self, series: list[np.ndarray]) -> None:
        self.series = series
        self.lengths = np.array([len(values) for values in series])
        self.starts = np.cumsum(self.lengths) - self.lengths
        self.values = np.concatenate([*series, [0.0]])  # reduceat needs an index past the end.
        self.means = np.add.reduceat(self.values[:-1], self.starts) / self.lengths
        self.centred = self.values - np.append(np.repeat(self.means, self.lengths), 0)
        self.squares = self.centred**2

    def statistics(self, parts: int) -> dict[str, np.ndarray]:
        """Return a row per series and a column per part. A part has at least one frame."""
        edges = self.lengths[:, None] * np.arange(parts + 1) // parts
        first = edges[:, :-1]
        size = np.maximum(edges[:, 1:] - first, 1)
        bounds = (self.starts[:, None, None] + np.stack([first, first + size], axis=2)).ravel()

        def over_parts(reduce: np.ufunc, values: np.ndarray) -> np.ndarray:
            return reduce.reduceat(values, bounds)[::2].reshape(size.shape)

        shift = over_parts(np.add, self.centred) / size
        variance = over_parts(np.add, self.squares) / size - shift**2
        low, high = over_parts(np.minimum, self.values), over_parts(np.maximum, self.values)
        # Clipping keeps rounding noise out of the statistics of a flat part.
        return {
            "mean": np.clip(self.means[:, None] + shift, low, high),
            "minimum": low,
            "maximum": high,
            "spread": np.minimum(np.sqrt(np.maximum(variance, 0)), high - low),
        }

    def percentiles(self) -> dict[str, np.ndarray]:
        ranks = np.outer(self.lengths, PERCENTILES) // 100
        table = np.array([np.sort(v)[r] for v, r in zip(self.series, ranks, strict=True)])
        return {f"{percent}th percentile": table[:, [j]] for j, percent in enumerate(PERCENTILES)}

    def correlation(self, lag: int) -> np.ndarray:
        series = np.split(self.centred[:-1], self.starts[1:])
        products = np.array([values[lag:] @ values[:-lag] for values in series])
        total = np.add.reduceat(self.squares, self.starts)
        return np.divide(products, total, out=np.zeros(len(total)), where=total > 0)


def _steps(values: np.ndarray) -> np.ndarray:
    return values[1:] - values[:-1] if len(values) > 1 else np.zeros(1)


def _named(
    statistics: dict[str, np.ndarray], subject: str, link: str = "of"
) -> dict[str, np.ndarray]:
    return {
        f"{name} {link} {subject}{_which_part(part, table.shape[1])}": table[:, part]
        for name, table in statistics.items()
        for part in range(table.shape[1])
    }


def _which_part(part: int, parts: int) -> str:
    return f" in part {part + 1} of {parts}" if parts > 1 else ""
