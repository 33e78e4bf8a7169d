"""Keeping the trees that LightGBM has grown, and scoring rows with them."""

from functools import cached_property
from typing import Any

import numpy as np

from metaselect.classifiers.modern.base import FeatureEstimator
from metaselect.classifiers.modern.openmp import import_lightgbm
from metaselect.preprocessing.features import FeatureMatrix

lightgbm = import_lightgbm()


class TreeEnsemble(FeatureEstimator):
    """An ensemble that keeps its trees as LightGBM's text, which later releases can read."""

    model_: str

    def _keep(self, booster: Any, rounds: int) -> None:
        self.model_ = booster.model_to_string(num_iteration=rounds)
        self._booster = lightgbm.Booster(model_str=self.model_)

    @cached_property
    def _booster(self) -> Any:
        return lightgbm.Booster(model_str=self.model_)

    def _scores(self, X: FeatureMatrix) -> np.ndarray:
        return self._booster.predict(as_matrix(X), raw_score=True, num_threads=1)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_booster"}


def as_matrix(X: FeatureMatrix) -> np.ndarray:
    """Return the features as the trees number them: the codes, and then the numbers."""
    return np.hstack([X.codes, X.numbers], dtype=np.float32, casting="unsafe")
