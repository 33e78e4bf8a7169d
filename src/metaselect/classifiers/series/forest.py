"""Extremely randomised trees on the features of time series."""

from typing import Any

import numpy as np

from metaselect.classifiers.series.base import SeriesEstimator

MAX_LEAVES = 2000  # Of a tree, which bounds the size of a model of very many series.


class SeriesForest(SeriesEstimator):
    """Extremely randomised trees on features of time series. By default this is QUANT.

    Parameters
    ----------
    rocket, hydra, shapelets, quantiles : int
        About how many features to make by MultiRocket, Hydra, dilated shapelets and QUANT.
    trees : int
    feature_share : float
        The share of the features that each split chooses from.
    task : {"classification", "regression"}
    random_state : int, RandomState or None
    """

    def __init__(
        self,
        rocket: int = 0,
        hydra: int = 0,
        shapelets: int = 0,
        quantiles: int = 3000,
        trees: int = 100,
        feature_share: float = 0.1,
        task: str = "classification",
        random_state: Any = None,
    ) -> None:
        self.rocket = rocket
        self.hydra = hydra
        self.shapelets = shapelets
        self.quantiles = quantiles
        self.trees = trees
        self.feature_share = feature_share
        self.task = task
        self.random_state = random_state

    def _learn(
        self,
        table: np.ndarray,
        y: np.ndarray,
        row_weights: np.ndarray | None,
        random: np.random.Generator,
    ) -> None:
        from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor

        self.forest_ = (ExtraTreesClassifier if self._classifies() else ExtraTreesRegressor)(
            self.trees,
            criterion="entropy" if self._classifies() else "squared_error",
            max_features=self.feature_share,
            max_leaf_nodes=MAX_LEAVES if len(y) > MAX_LEAVES else None,
            random_state=int(random.integers(2**31 - 1)),
        ).fit(np.asfortranarray(table), y, row_weights)

    def _apply(self, table: np.ndarray) -> np.ndarray:
        return (self.forest_.predict_proba if self._classifies() else self.forest_.predict)(table)
