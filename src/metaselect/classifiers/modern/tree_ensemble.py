"""Keeping the trees that LightGBM has grown, and scoring rows with them."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from metaselect.classifiers.modern.base import FeatureEstimator
from metaselect.classifiers.modern.openmp import import_lightgbm
from metaselect.classifiers.tree_scoring.choice import suits_the_scorer
from metaselect.preprocessing.features import FeatureMatrix

if TYPE_CHECKING:
    from metaselect.classifiers.tree_scoring.scorer import TreeScorer

lightgbm = import_lightgbm()


class TreeEnsemble(FeatureEstimator):
    """An ensemble that keeps its trees as LightGBM's text, which later releases can read."""

    leaves: int
    model_: str

    def _keep(self, booster: Any, rounds: int) -> None:
        self.model_ = booster.model_to_string(num_iteration=rounds)
        self._booster = lightgbm.Booster(model_str=self.model_)
        self.__dict__.pop("_scorer", None)  # Of an earlier fit.

    @cached_property
    def _booster(self) -> Any:
        return lightgbm.Booster(model_str=self.model_)

    @cached_property
    def _scorer(self) -> "TreeScorer":
        from metaselect.classifiers.tree_scoring.lightgbm_trees import lightgbm_scorer

        return lightgbm_scorer(self.model_)

    def _scores(self, X: FeatureMatrix) -> np.ndarray:
        matrix = as_matrix(X)
        if suits_the_scorer(len(matrix), self._booster.num_trees(), self.leaves):
            return self._scorer.scores(matrix)
        return self._booster.predict(matrix, raw_score=True, num_threads=1)

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        return {name: state[name] for name in state if name not in ("_booster", "_scorer")}


def as_matrix(X: FeatureMatrix) -> np.ndarray:
    """Return the features as the trees number them: the codes, and then the numbers."""
    return np.hstack([X.codes, X.numbers], dtype=np.float32, casting="unsafe")
