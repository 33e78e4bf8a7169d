"""What each algorithm is expected to add to a blend on one dataset, by the cases like it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from metaselect.portfolio.cases import Cases, scaled_rank

MOST_GAIN = 0.05  # On one case, so that a few easy datasets do not decide for all.
SIZE_WEIGHT = 2.0  # Of the number of rows, beside all the meta-features.


@dataclass(frozen=True, eq=False)
class Portfolio:
    """The known cases, as they bear on one dataset."""

    cases: Cases
    unlikeness: np.ndarray  # Of each case to the dataset. Equal values give a fixed portfolio.

    @classmethod
    def near(cls, cases: Cases, distances: pd.Series, sizes: pd.Series, rows: int) -> "Portfolio":
        """By each known dataset's distance in meta-features, and by its number of rows."""
        names = cases.brier.index
        apart = np.abs(np.log(sizes[names].to_numpy(float) / rows))
        by_measures = scaled_rank(distances.reindex(names).fillna(0).to_numpy())
        return cls(cases, by_measures + SIZE_WEIGHT * scaled_rank(apart))

    def gains(self, measured: Mapping[str, float]) -> pd.Series:
        """By untried algorithm: the expected relative fall in the blend's Brier score.

        `measured` has the scores of those tried so far, with NaN for one that is still running.
        """
        known = {name: score for name, score in measured.items() if name in self.cases.brier}
        weights = self.cases.weights(
            self.unlikeness, {n: s for n, s in known.items() if not np.isnan(s)}
        )
        gains = self.cases.gains(list(known)).clip(max=MOST_GAIN if known else np.inf)
        return pd.Series(weights @ gains, self.cases.brier.columns).drop(list(known))

    def usual_weights(self) -> pd.Series:
        """Return each algorithm's mean weight in the best blends of the cases like this dataset."""
        names = self.cases.brier.columns
        weights = self.cases.weights(self.unlikeness, {}) @ self.cases.blend_weights(list(names))
        return pd.Series(weights, names)
