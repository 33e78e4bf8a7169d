"""What the evidence says of a dataset before any algorithm has run on it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from metaselect.advice.evidence import Evidence
from metaselect.advice.timing import Timing
from metaselect.data.dataset import Dataset
from metaselect.metafeatures.extract import extract
from metaselect.metalearning import forecast as metalevel
from metaselect.numerics.sampling import stratified_sample


@dataclass(frozen=True, eq=False)
class Forecast:
    outlook: metalevel.Forecast
    features: pd.Series
    timing: Timing

    def fold_seconds(self, rows: int) -> np.ndarray:
        """In the order of the ranking."""
        seconds = self.timing.fold_seconds(rows, int(self.features["p"]), int(self.features["k"]))
        return seconds[self.outlook.ranking.index].to_numpy()


def measure(dataset: Dataset, evidence: Evidence, seed: int) -> pd.Series:
    """The meta-features, under the same cap on rows as the known datasets'."""
    sample = dataset.take(stratified_sample(dataset.y, evidence.max_rows, seed))
    if sample.is_temporal:
        from metaselect.temporal.features import as_table

        sample = as_table(sample, seed)
    groups = extract(sample, evidence.groups, seed).values()
    return pd.Series({k: v for group in groups for k, v in group.values.items()}, dtype=float)


def forecast(features: pd.Series, evidence: Evidence) -> Forecast:
    seen = metalevel.forecast(evidence.table, features, evidence.threshold)
    return Forecast(seen, features, Timing(evidence))
