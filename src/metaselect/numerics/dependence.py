"""How rows depend on each other, which every sample and fold of them must respect."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np


@dataclass(frozen=True, eq=False)
class Dependence:
    """The groups and the time order of some rows.

    It is false where the rows are independent. Make one with `of`.
    """

    groups: np.ndarray | None = None  # Codes from 0. Rows that share one stay together.
    order: np.ndarray | None = None  # Ranks from 0, equal for equal times. Later rows are tested.

    @classmethod
    def of(cls, groups: Any = None, order: Any = None) -> Self:
        """Return the dependence given by a label and a time per row.

        Either is ignored if it is the same for all rows.
        """
        return cls(_ranks(groups), _ranks(order))

    def __bool__(self) -> bool:
        return self.groups is not None or self.order is not None

    def take(self, rows: np.ndarray) -> Self:
        """Return the dependence among the given rows."""
        return self.of(
            *(None if part is None else part[rows] for part in (self.groups, self.order))
        )

    def resampled(self, rows: np.ndarray) -> Self:
        """Return the dependence among rows that may repeat, in which a row's copies are a group."""
        groups = rows if self.groups is None else self.groups[rows]
        return self.of(groups, None if self.order is None else self.order[rows])


INDEPENDENT = Dependence()


def _ranks(values: Any) -> np.ndarray | None:
    if values is None:
        return None
    distinct, ranks = np.unique(values, return_inverse=True)
    return ranks if len(distinct) > 1 else None
