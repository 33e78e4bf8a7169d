"""What a model remembers of its training data, to read new rows in the same way. Plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from metaselect.data.cells.durations import ClockUnit
from metaselect.data.cells.meanings import Vocabulary
from metaselect.data.spec import Kind
from metaselect.targets.numbers.target import Numbers
from metaselect.targets.target import Target


@dataclass(frozen=True)
class Notation:
    """How a column's numbers, dates or durations were written. None where it did not show."""

    decimal: str | None = None
    day_first: bool | None = None
    clock: ClockUnit | None = None  # For durations, and only for them.
    zone: str | None = None  # On whose clock times with an offset are read. None is UTC.
    unix_unit: str | None = None  # For dates that were written as Unix times.


@dataclass(frozen=True)
class Source:
    """How the training data was laid out and written."""

    names: tuple[str, ...] = ()  # Of all its columns, in order.
    ignored: tuple[str, ...] = ()
    has_header: bool = True
    subheader: tuple[str, ...] = ()  # The cells of further header rows, such as units.
    delimiter: str | None = None
    decimal: str | None = None
    notations: dict[str, Notation] = field(default_factory=dict)  # Of columns that have their own.
    keys: dict[str, Any] = field(default_factory=dict)  # Dataset keys that hold for new rows too.
    label_type: str | None = "str"  # A pandas dtype, or None for labels that came as plain text.
    encoding: str | None = None  # Of a text file that is not UTF-8.

    def notation(self, name: str) -> Notation:
        return self.notations.get(name) or Notation(self.decimal)


@dataclass(frozen=True)
class Column:
    """An attribute, and what training saw of it. None where that is not known."""

    name: str
    kind: Kind
    levels: tuple[str, ...] | None = None
    low: float | None = None
    high: float | None = None
    has_gaps: bool | None = None

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.levels or ())

    @cached_property
    def dtype(self) -> pd.CategoricalDtype:
        return pd.CategoricalDtype(pd.Index(self.levels or (), dtype="str"))

    @cached_property
    def gap_level(self) -> str | None:
        """The level that a gap stands for. pandas turns the word None into one."""
        return "None" if self.has_gaps is False and "None" in self.vocabulary.exact else None

    @cached_property
    def plausible(self) -> tuple[float, float]:
        """The training range, widened by its own width on each side. Values beyond are far out."""
        if self.low is None or self.high is None or self.low == self.high:
            return -np.inf, np.inf
        width = self.high - self.low
        # A value in a unit a thousand times as large falls short by less than the width.
        floor = self.low / 10 if self.kind == "numeric" and self.low > self.high / 10 else -np.inf
        return max(self.low - width, floor), self.high + width


@dataclass(frozen=True)
class Schema:
    """The attributes, or the channels of time series, the target, and how they were read."""

    columns: tuple[Column, ...]
    target: Target
    source: Source = field(default_factory=Source)
    is_temporal: bool = False
    interval: float | None = None

    @classmethod
    def from_kinds(
        cls,
        kinds: Mapping[str, Kind],
        target: Target,
        reading: Mapping[str, Any] | None = None,
        levels: Mapping[str, Sequence[str] | None] | None = None,
        interval: float | None = None,
        temporal: bool = False,
    ) -> Self:
        """The schema of a model that kept no more than this."""
        known = {name: tuple(names) for name, names in (levels or {}).items() if names is not None}
        columns = tuple(Column(name, kind, known.get(name)) for name, kind in kinds.items())
        source = Source(keys=dict(reading or {}))
        return cls(columns, target, source, temporal, interval)

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        return {column.name: column.kind for column in self.columns}

    @property
    def names(self) -> list[str]:
        return list(self.kinds)

    @cached_property
    def index(self) -> pd.Index:
        return pd.Index(self.names)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """Of the classes."""
        return Vocabulary(self.target.classes)

    @cached_property
    def numeric_target(self) -> Column | None:
        """The target as a column of numbers, or None if it holds classes."""
        target = self.target
        if not isinstance(target, Numbers):
            return None
        return Column(target.name or "target", "numeric", low=target.low, high=target.high)

    def labels(self) -> np.ndarray:
        """The classes as values of the type that was trained on."""
        names = np.array(self.target.classes, object)
        label_type = self.source.label_type or _type_shown_by(self.target.classes)
        dtype = pd.api.types.pandas_dtype(label_type)
        if isinstance(dtype, pd.IntervalDtype):
            ends = np.array([name[1:-1].split(", ") for name in names], object).T
            left, right = (pd.Index(end).astype(dtype.subtype) for end in ends)
            return pd.IntervalIndex.from_arrays(left, right, dtype.closed).to_numpy()
        if dtype.kind == "b":
            return np.array([name.lower() == "true" for name in names])
        return pd.Index(names).astype(dtype).to_numpy()


def describe(X: pd.DataFrame, kinds: Mapping[str, Kind]) -> tuple[Column, ...]:
    """The levels, ranges and gaps of a typed table's columns."""
    numeric = [name for name, kind in kinds.items() if kind in ("numeric", "date")]
    numbers = X[numeric].to_numpy(np.float64)
    ranges = np.fmin.reduce(numbers), np.fmax.reduce(numbers), np.isnan(numbers).any(axis=0)
    columns = {
        name: Column(name, kinds[name], None, low, high, gaps)
        if low <= high
        else Column(name, kinds[name], has_gaps=True)
        for name, low, high, gaps in zip(numeric, *(part.tolist() for part in ranges), strict=True)
    }
    for name in kinds.keys() - columns.keys():
        values, levels = X[name], None
        if kinds[name] == "nominal":
            levels = tuple(values.cat.remove_unused_categories().cat.categories.tolist())
        columns[name] = Column(name, kinds[name], levels, has_gaps=bool(values.hasnans))
    return tuple(columns[name] for name in kinds)


def _type_shown_by(classes: Sequence[str]) -> str:
    """The type that a file's labels are of, if converting to it loses nothing."""
    if sorted(name.lower() for name in classes) == ["false", "true"]:
        return "bool"
    numbers = pd.to_numeric(pd.Series(classes), errors="coerce")
    lossless = [str(number).removesuffix(".0") for number in numbers.tolist()] == list(classes)
    return str(numbers.dtype) if lossless and np.isfinite(numbers).all() else "str"
