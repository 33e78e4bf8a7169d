"""The baseline that orders the algorithms by average rank."""

import numpy as np

from metaselect.metalearning.learners.single_best import SingleBest
from metaselect.metalearning.targets import ranks


class AverageRank(SingleBest):
    """Orders the algorithms by their mean rank on the training datasets."""

    def _measure(self, losses: np.ndarray) -> np.ndarray:
        return ranks(losses)
