"""Recommend the algorithms that did best in the nearest cluster of datasets."""

from typing import Self

import pandas as pd

from metaselect.metalearning.clusters.kmeans import cluster
from metaselect.metalearning.ranks import ranks
from metaselect.metalearning.scaling import RankScaler
from metaselect.metalearning.table import MetaTable


class NearestCluster:
    """This scores each algorithm by its mean rank in the cluster whose centroid is nearest.

    Scaling, k and the clusters all come from the training datasets. Where they are too few to
    cluster, they form one cluster, and the scores are the average ranks.

    References
    ----------
    Kadioglu, Malitsky, Sellmann and Tierney (2010). ISAC: instance-specific algorithm
    configuration. ECAI.
    """

    def __init__(
        self, min_k: int = 2, max_k: int = 5, restarts: int = 3, random_state: int = 0
    ) -> None:
        self.min_k = min_k
        self.max_k = max_k
        self.restarts = restarts
        self.random_state = random_state

    def fit(self, table: MetaTable) -> Self:
        self.scaler_ = RankScaler().fit(table.features)
        points = self.scaler_.transform(table.features)
        self.clustering_ = cluster(points, self.min_k, self.max_k, self.restarts, self.random_state)
        ranked = ranks(table.losses)
        by_cluster = ranked.groupby(self.clustering_.labels).mean()
        # An algorithm with no run in a cluster keeps its overall rank; with no run, it is last.
        overall = ranked.mean().fillna(ranked.shape[1] + 1)
        self.scores_ = by_cluster.where(by_cluster.notna(), overall, axis=1)
        return self

    def predict(self, features: pd.DataFrame) -> pd.DataFrame:
        """Return a score for each dataset (row) and algorithm (column). Lower is better."""
        nearest = self.clustering_.distances(self.scaler_.transform(features)).argmin(axis=1)
        return self.scores_.iloc[nearest].set_axis(features.index)
