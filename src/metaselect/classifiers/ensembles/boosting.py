"""Gradient-boosted trees."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import xgboost
from sklearn.utils import check_random_state

from metaselect.classifiers.encoded import SoftmaxClassifier, per_class
from metaselect.classifiers.tree_scoring.choice import suits_the_scorer

if TYPE_CHECKING:
    from metaselect.classifiers.tree_scoring.scorer import TreeScorer

BINS = (64, 256)  # One per 30 rows, within these bounds: scanning bins is a small table's cost.
FLOAT32_MAX = float(np.finfo(np.float32).max)


class GradientBoosting(SoftmaxClassifier):
    """XGBoost's histogram trees, with defaults that suit ten rows as well as many thousands.

    References
    ----------
    Chen and Guestrin (2016). XGBoost: a scalable tree boosting system. KDD.
    """

    _block_rows = 50_000

    def __init__(
        self,
        rounds: int = 70,
        learning_rate: float = 0.15,
        max_depth: int = 6,
        random_state: int | None = None,
    ) -> None:
        self.rounds = rounds
        self.learning_rate = learning_rate
        self.max_depth = max_depth
        self.random_state = random_state

    def _fit(self, X: np.ndarray, codes: np.ndarray) -> None:
        many = {"objective": "multi:softprob", "num_class": len(self.classes_)}
        settings = {
            **(many if len(self.classes_) > 2 else {"objective": "binary:logistic"}),
            "learning_rate": self.learning_rate,
            "max_depth": self.max_depth,
            "max_bin": int(np.clip(len(X) // 30, *BINS)),
            # The default of 1 forbids most splits on a small table or for a rare class.
            "min_child_weight": 0.3,
            "subsample": 0.8,
            "colsample_bytree": 0.7 if X.shape[1] > 4 else 1.0,
            "seed": check_random_state(self.random_state).randint(2**31 - 1),
            "nthread": 1,
            "verbosity": 0,
        }
        booster = xgboost.train(settings, _matrix(X, codes), self.rounds)
        # As plain bytes, the model is saved without trusting any of XGBoost's classes.
        self.booster_ = np.frombuffer(booster.save_raw(), dtype=np.uint8)
        self._booster = xgboost.Booster({"nthread": 1}, model_file=bytearray(self.booster_))
        self.__dict__.pop("_scorer", None)  # Of an earlier fit.

    def _scores(self, X: np.ndarray) -> np.ndarray:
        X = X.clip(-FLOAT32_MAX, FLOAT32_MAX).astype(np.float32)
        trees = self.rounds * (len(self.classes_) if len(self.classes_) > 2 else 1)
        # A depth of 0 sets no limit.
        if self.max_depth and suits_the_scorer(len(X), trees, 2**self.max_depth):
            return per_class(self._scorer.scores(X).astype(np.float64))
        margins = self._booster.inplace_predict(X, predict_type="margin", validate_features=False)
        return per_class(margins.astype(np.float64))

    @cached_property
    def _booster(self) -> xgboost.Booster:
        return xgboost.Booster({"nthread": 1}, model_file=bytearray(self.booster_))

    @cached_property
    def _scorer(self) -> "TreeScorer":
        from metaselect.classifiers.tree_scoring.xgboost_trees import xgboost_scorer

        return xgboost_scorer(self._booster)

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        return {name: state[name] for name in state if name not in ("_booster", "_scorer")}


def _matrix(X: np.ndarray, codes: np.ndarray | None = None) -> xgboost.DMatrix:
    return xgboost.DMatrix(X.clip(-FLOAT32_MAX, FLOAT32_MAX), codes, nthread=1)
