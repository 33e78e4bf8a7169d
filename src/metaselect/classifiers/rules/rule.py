"""A rule, and the rows that it covers."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from metaselect.classifiers.symbolic import Phrase
from metaselect.preprocessing.columns import Levels

# By operator. A missing value fails every test, so "!=" cannot be np.not_equal.
COMPARISONS: dict[str, Callable[[np.ndarray, float], np.ndarray]] = {
    "<=": np.less_equal,
    ">": np.greater,
    "=": np.equal,
    "!=": lambda values, value: (values < value) | (values > value),
}

Condition = tuple[int, str, float]  # Attribute, operator, and threshold or code.


def cover(conditions: list[Condition], matrix: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Return those of `rows` that meet every condition."""
    for attribute, operator, value in conditions:
        rows = rows[COMPARISONS[operator](matrix[rows, attribute], value)]
    return rows


@dataclass(frozen=True, eq=False)
class ConjunctiveRule:
    """A rule that concludes a class for the rows that meet all of its conditions."""

    conditions: list[Condition]
    conclusion: int  # A class.
    counts: np.ndarray  # Of each class among the training rows that it covered.

    def premise(self, names: list[str], levels: Levels, phrase: Phrase) -> str:
        """Return the conditions in words, joined by "and"."""
        return " and ".join(
            phrase(names[j], operator, value if (of := levels[j]) is None else of[int(value)])
            for j, operator, value in self.conditions
        )
