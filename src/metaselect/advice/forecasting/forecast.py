"""What the evidence says of a dataset before any algorithm has run on it."""

import math
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from metaselect.advice.forecasting.evidence import Evidence
from metaselect.data.dataset import Dataset
from metaselect.metalearning.forecast import RankingForecast, forecast_ranking
from metaselect.portfolio.memory import model_megabytes
from metaselect.portfolio.order import Portfolio
from metaselect.portfolio.predicting import prediction_cost
from metaselect.portfolio.timing import preparing_seconds
from metaselect.preprocessing.width import width_of

FIT_SECONDS, CELL_SECONDS = 0.008, 6e-8  # Preparing and calibrating, which a study does not time.
FEW_FAMILIES = 10
NEAREST = 5


@dataclass(frozen=True, eq=False)
class Forecast:
    """The order, time and memory that a study predicts for each algorithm on one dataset."""

    dataset: Dataset
    evidence: Evidence
    ranking: RankingForecast
    tree_error: float  # That of the decision tree among the landmarks, or NaN.

    @cached_property
    def candidates(self) -> list[str]:
        """The algorithms that apply to the dataset, best first."""
        algorithms = self.evidence.algorithms
        names = [name for name in self.ranking.table.index if name in algorithms]
        return [n for n in names if self.dataset.is_temporal or not algorithms[n].series_only]

    @cached_property
    def portfolio(self) -> Portfolio:
        evidence = self.evidence
        return Portfolio.near(
            evidence.cases, self.ranking.distances, evidence.rows, len(self.dataset.y)
        )

    @property
    def similar(self) -> dict[str, float]:
        """The nearest known datasets and their distances, with no two of one family."""
        distances = self.ranking.distances
        is_first = ~self.evidence.table.families[distances.index].duplicated()
        return distances[is_first].iloc[:NEAREST].to_dict()

    @cached_property
    def _width(self) -> int:
        return width_of(self.dataset)

    def seconds(self, rows: int) -> pd.Series:
        """Forecast each candidate's time for one fit on this many rows."""
        attributes, frames = self._width, self.dataset.frames
        fitting = self.evidence.timing.expected(rows, attributes, self.dataset.target.width, frames)
        for name in self.candidates if self.dataset.is_temporal else ():
            representation = self.evidence.algorithms[name].input
            fitting[name] += preparing_seconds(representation, rows, attributes, frames)
        return fitting[self.candidates] + FIT_SECONDS + CELL_SECONDS * rows * attributes

    def megabytes(self, rows: int) -> pd.Series:
        """Forecast the size of each candidate's model, once it is fitted on this many rows."""
        shape = rows, self.dataset.target.width, self.tree_error
        algorithms = self.evidence.algorithms
        return pd.Series({n: model_megabytes(algorithms[n], *shape) for n in self.candidates})

    def prediction_costs(self, rows: int) -> pd.Series:
        """Forecast the time of each candidate's predictions, over those of a usual model."""
        algorithms = self.evidence.algorithms
        return pd.Series({n: prediction_cost(algorithms[n], rows) for n in self.candidates})

    @property
    def chances(self) -> pd.Series:
        """Each candidate's chance of being as good as the best, in the forecast's order."""
        return self.ranking.contention[self.candidates]

    def warnings(self) -> list[str]:
        """Return the reasons to trust the forecast less."""
        doubts, evidence = [], self.evidence
        if self.ranking.unlike:
            outside = ", ".join(self.ranking.outside[:5])
            detail = f" (outside their range: {outside})" if outside else ""
            doubts.append(f"This data is unlike every known dataset{detail}. Verify the forecast.")
        if (families := evidence.table.families.nunique()) < FEW_FAMILIES:
            doubts.append(f"The study has few families of datasets to learn from: {families}.")
        if len(self.dataset.y) > 5 * evidence.rows.max():
            doubts.append(f"No known dataset has more than {evidence.rows.max():,} rows.")
        if self.dataset.is_temporal:
            doubts.append(
                "Series are forecast from a table built with their classes, which flatters."
            )
        if self.dataset.target.costs is not None:
            doubts.append("The forecast knows nothing of your costs. Verification measures them.")
        return doubts


def forecast_of(dataset: Dataset, evidence: Evidence, features: pd.Series, seed: int) -> Forecast:
    """Forecast how the algorithms will do on a dataset that has these meta-features."""
    learner = evidence.meta_learner.build(seed) if evidence.meta_learner else None
    table = evidence.table if evidence.meta_learner else evidence.shrunk_toward_brier
    tree_error = features.get("error.tree", math.nan)
    return Forecast(dataset, evidence, forecast_ranking(table, features, learner), tree_error)
