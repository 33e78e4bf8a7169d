"""The algorithms that a race may run, and the record of each one that it has run."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from metaselect.models.members import FoldModel
from metaselect.targets.target import Calibrator, Predictions

# From each tried algorithm's score, which is NaN while its first fold is running.
Gains = Callable[[dict[str, float]], pd.Series]


@dataclass(frozen=True, eq=False)
class Candidates:
    """What is forecast of the algorithms. Each Series has an entry per algorithm."""

    gains: Gains  # What each untried one would add to the blend, given the scores so far.
    chances: pd.Series  # Of being as good as the best alone. They are in the forecast's order.
    seconds: pd.Series  # For one fit.
    megabytes: pd.Series  # Of one fitted model. An algorithm that is absent takes no room.
    prior: pd.Series  # Each one's usual weight in a blend.
    costs: pd.Series  # Of each one's predictions, over those of a usual model.
    # By algorithm, its variants, to go on to when the others have nothing left to add.
    variants: dict[str, list[str]]
    families: dict[str, str]  # Algorithms of one family are variants of each other.
    is_unlike: bool  # Whether the data is unlike all that the forecast was learnt from.


@dataclass(eq=False)
class Entrant:
    """An algorithm, and what it did on the first few folds."""

    name: str
    fold_seconds: float  # What another fit is expected to cost.
    prior: float = 1.0  # Its usual weight in a blend.
    cost: float = 1.0  # Of its predictions, over those of a usual model.
    origin: str | None = None  # The algorithm of which it is a variant.
    fits: list[Predictions] = field(default_factory=list)
    models: list[FoldModel] = field(default_factory=list)  # Let go if it is of no use.
    rounds: list[int] = field(default_factory=list)  # At which its folds stopped early.
    seconds: float = 0.0
    failure: str = ""
    calibration: Calibrator | None = None
    # Calibrated, for the rows of its folds so far.
    scores: np.ndarray = field(default_factory=lambda: np.zeros((0, 0)))

    def is_copy_of(self, other: "Entrant") -> bool:
        """Return whether another entrant gave the same scores on the first fold.

        A variant does if it differs only in settings that have no effect on the table.
        """
        can_compare = other is not self and bool(other.fits)
        return can_compare and np.array_equal(self.fits[0].scores, other.fits[0].scores)
