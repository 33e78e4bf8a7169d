"""A measure is a function of a table that returns a number, or raises the reason why it cannot."""

import functools
from collections.abc import Callable
from typing import Any, Protocol, TypeVar

import numpy as np

from metaselect.metafeatures.table import MeasuredTable

Measure = Callable[[MeasuredTable], float]


class HasMemo(Protocol):
    """An object of this kind has a `memo`, in which `shared` keeps its results."""

    memo: dict[Any, Any]


Source = TypeVar("Source", bound=HasMemo)
Result = TypeVar("Result")


class Undefined(Exception):
    """The measure has no value on this table. The message is the reason."""


def shared(compute: Callable[[Source], Result]) -> Callable[[Source], Result]:
    """Compute once per table or sample, however many measures and groups ask."""

    @functools.wraps(compute)
    def recall(source: Source) -> Result:
        if compute not in source.memo:
            source.memo[compute] = compute(source)
        return source.memo[compute]

    return recall


def summarised(vectors: dict[str, Callable[[MeasuredTable], np.ndarray]]) -> dict[str, Measure]:
    """Return the measures `name.mean` and `name.sd` of each vector, such as a value per class."""
    measures: dict[str, Measure] = {}
    for name, vector in vectors.items():
        once = shared(vector)
        measures[f"{name}.mean"] = functools.partial(_mean, once)
        measures[f"{name}.sd"] = functools.partial(_sd, once)
    return measures


def require(condition: object, reason: str) -> None:
    """Raise Undefined with this reason unless the condition holds."""
    if not condition:
        raise Undefined(reason)


def require_classes(table: MeasuredTable) -> None:
    """Raise Undefined unless the table has at least two classes."""
    require(table.k > 1, "there is only one class")


def require_variation(table: MeasuredTable) -> None:
    """Raise Undefined unless some attribute varies."""
    require(table.distinct_known.max() > 1, "every attribute is constant")


def _mean(vector: Callable[[MeasuredTable], np.ndarray], table: MeasuredTable) -> float:
    return vector(table).mean()


def _sd(vector: Callable[[MeasuredTable], np.ndarray], table: MeasuredTable) -> float:
    values = vector(table)
    require(len(values) > 1, "a standard deviation needs two values, and there is one")
    return values.std(ddof=1)
