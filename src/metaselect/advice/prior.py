"""A forecast as the beliefs with which a race starts."""

import numpy as np

from metaselect.advice.beliefs import Beliefs, to_angle
from metaselect.advice.evidence import Evidence
from metaselect.advice.forecast import Forecast

USUAL_SPREAD = 0.15  # Of the algorithms on one dataset, as an angle.
INDEPENDENCE = 0.1  # The share of each algorithm's variance that is its own.


def starting_beliefs(forecast: Forecast, evidence: Evidence, fold_sizes: np.ndarray) -> Beliefs:
    ranking = forecast.outlook.ranking
    known = evidence.table.losses[ranking.index].to_numpy()
    landmarks = forecast.features.filter(regex=r"^error\.").dropna()
    best = landmarks.min() if len(landmarks) else np.median(np.nanmin(known, axis=1))
    regrets = ranking["expected_regret"].to_numpy()
    return Beliefs(best + regrets - regrets.min(), _covariance(to_angle(known)), fold_sizes)


def _covariance(angles: np.ndarray) -> np.ndarray:
    """How the algorithms vary together. Each dataset counts alike, however far they part on it."""
    behind = angles - np.nanquantile(angles, 0.25, axis=1, keepdims=True)
    unusual = np.nan_to_num(behind - np.nanmedian(behind, axis=0))
    unusual /= np.sqrt((unusual**2).mean(axis=1, keepdims=True)) + 1e-3
    # One imaginary dataset with unrelated algorithms keeps a small study from sounding certain.
    shape = (unusual.T @ unusual + np.eye(angles.shape[1])) / (len(angles) + 1)
    return USUAL_SPREAD**2 * ((1 - INDEPENDENCE) * shape + INDEPENDENCE * np.diag(np.diag(shape)))
