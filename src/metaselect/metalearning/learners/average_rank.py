"""Order the algorithms by their average rank, as a baseline."""

import numpy as np

from metaselect.metalearning.learners.single_best import SingleBest
from metaselect.metalearning.targets import scaled_ranks


class AverageRank(SingleBest):
    """This orders the algorithms by their mean rank on the training datasets.

    References
    ----------
    Brazdil and Soares (2000). A comparison of ranking methods for classification algorithm
    selection. ECML.
    """

    def _measure(self, losses: np.ndarray) -> np.ndarray:
        return scaled_ranks(losses)
