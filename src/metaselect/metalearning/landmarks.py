"""Find the landmarks, which are measures that are losses, and forecast from them."""

from typing import Self

import numpy as np
import pandas as pd

from metaselect.metalearning.table import MetaTable
from metaselect.metalearning.targets import impute
from metaselect.numerics.rates import arcsine, from_arcsine

MIN_KNOWN = 0.8  # The share of the datasets on which a landmark must be defined.
MIN_CORRELATION = 0.5
MAX_LANDMARKS = 40  # Their pairs grow with the square.
FLOOR = 0.02  # Added to each rate, so that the ratio of two tiny ones is not all noise.
MOST_RATE = 0.999
RIDGE = 0.02  # Shares the weight among landmarks that fit about equally well.
SUM_WEIGHT = 10.0  # Of the equation that holds the sum of the weights at 1.
REWEIGHTINGS = 3


def find_landmarks(table: MetaTable) -> pd.Index:
    """Return the measures between 0 and 1 that correlate with the datasets' median loss.

    They are found by behaviour and not by name, so that any table's own landmarks will serve. The
    result is empty unless there are at least two.
    """
    values = table.features.to_numpy(dtype=float)
    is_rate = (~np.isnan(values)).mean(axis=0) > MIN_KNOWN
    is_rate &= ~((values < 0) | (values > 1)).any(axis=0)
    rates = np.nan_to_num(values[:, is_rate] - np.nanmean(values[:, is_rate], axis=0))
    level = np.nanmedian(table.losses.to_numpy(), axis=1)
    level = level - level.mean()
    tracking = level @ rates / (np.linalg.norm(rates, axis=0) * np.linalg.norm(level) + 1e-12)
    closest = np.argsort(-tracking, kind="stable")[:MAX_LANDMARKS]
    closest = closest[tracking[closest] > MIN_CORRELATION]
    return table.features.columns[is_rate][np.sort(closest) if len(closest) > 1 else []]


def log_ratios(landmarks: pd.DataFrame) -> pd.DataFrame:
    """Return the log-ratio of each pair of landmarks, which cancels a dataset's difficulty."""
    logs = np.log(np.clip(landmarks.to_numpy(dtype=float), 0, 1) + FLOOR)
    first, second = np.triu_indices(logs.shape[1], 1)
    return pd.DataFrame(logs[:, first] - logs[:, second])


class LandmarkMixture:
    """This models each algorithm's loss as a weighted mean of the landmarks, plus a constant.

    The weights are not negative and sum to 1. So they pick out the algorithm's relatives from few
    datasets, and the forecast holds for a lead larger than any seen in training.
    """

    def fit(self, landmarks: pd.DataFrame, losses: np.ndarray) -> Self:
        rates = landmarks.to_numpy(dtype=float)
        # Costs or log-losses may pass 1. They are then taken as minus the logarithm of a chance of
        # being right, in the unit that puts the good algorithms level with the good landmarks.
        self.unit_ = None
        if np.nanmax(losses) > 1:
            good_loss, good_rate = (
                pd.DataFrame(a).quantile(0.25, axis=1).median() for a in (losses, rates)
            )
            self.unit_ = (good_loss + FLOOR) / (FLOOR - np.log1p(-min(good_rate, MOST_RATE)))
            losses = -np.expm1(-losses / self.unit_)
        self.mean_ = np.nanmean(arcsine(rates), axis=0)
        angles, targets = self._arcsine_landmarks(landmarks), arcsine(impute(losses))
        fits = [_robust_mixture(angles, target) for target in targets.T]
        self.weights_ = np.column_stack([weights for weights, _ in fits])
        self.offsets_ = np.array([offset for _, offset in fits])
        residuals = targets - self._forecast(landmarks)
        self.noise_ = np.median(np.abs(residuals - residuals.mean(axis=1, keepdims=True))) + 1e-6
        return self

    def losses(self, landmarks: pd.DataFrame) -> np.ndarray:
        rates = from_arcsine(self._forecast(landmarks))
        return -self.unit_ * np.log1p(-rates.clip(max=MOST_RATE)) if self.unit_ else rates

    def ranks(self, landmarks: pd.DataFrame) -> np.ndarray:
        """Return expected ranks between 0 and 1, where a lead within the noise counts little."""
        forecast = self._forecast(landmarks) / (2 * self.noise_)
        behind = sum(np.tanh(forecast - rival[:, None]) for rival in forecast.T)
        return 0.5 + behind / (2 * forecast.shape[1])

    def _forecast(self, landmarks: pd.DataFrame) -> np.ndarray:
        return self._arcsine_landmarks(landmarks) @ self.weights_ + self.offsets_

    def _arcsine_landmarks(self, landmarks: pd.DataFrame) -> np.ndarray:
        """Return the arcsine of each landmark, with undefined ones imputed.

        An undefined landmark is taken to be as far from its mean as the dataset's others are.
        """
        apart = arcsine(landmarks.to_numpy(dtype=float)) - self.mean_
        level = np.nansum(apart, axis=1) / np.maximum((~np.isnan(apart)).sum(axis=1), 1)
        return self.mean_ + np.where(np.isnan(apart), level[:, None], apart)


def _robust_mixture(angles: np.ndarray, target: np.ndarray) -> tuple[np.ndarray, float]:
    """Return weights and a constant, fitted by least squares with Huber's reweighting."""
    from scipy.optimize import nnls

    count = angles.shape[1]
    constraints = np.vstack([np.full(count, SUM_WEIGHT), RIDGE**0.5 * np.eye(count)])
    wanted = np.append(SUM_WEIGHT, np.zeros(count))
    huber = np.ones(len(target))
    for _ in range(REWEIGHTINGS):
        centre, level, root = huber @ angles / huber.sum(), huber @ target / huber.sum(), huber**0.5
        weights, _ = nnls(
            np.vstack([(angles - centre) * root[:, None], constraints]),
            np.append((target - level) * root, wanted),
        )
        residuals = np.abs(target - level - (angles - centre) @ weights)
        huber = 1 / np.maximum(1, residuals / (1.5 * np.median(residuals) + 1e-9))
    return weights, level - centre @ weights
