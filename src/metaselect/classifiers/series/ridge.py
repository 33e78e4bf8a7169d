"""Ridge regression on the features of several transforms of time series at once."""

from typing import Any

import numpy as np

from metaselect.classifiers.series.base import SeriesEstimator
from metaselect.classifiers.series.linear import MAX_SCORE, LinearSeriesModel
from metaselect.numerics.probabilities import softmax

PENALTIES = np.geomspace(1e-3, 10, 9)  # The features of a series have a total variance of 1.
SHARPNESSES = np.geomspace(0.5, 40, 20)
TUNING_SERIES = 1500  # Leave-one-out takes a time that grows with the cube of this.
INTERCEPT = 1e3  # The square of a constant feature, so large that it is hardly penalised.


class SeriesRidge(SeriesEstimator):
    """Ridge regression on convolutions, shapelets and quantiles of time series.

    Each kind of feature has the same total variance. The penalty is chosen by leave-one-out, and
    so is the factor by which the fitted values become probabilities.

    Parameters
    ----------
    rocket, hydra, shapelets, quantiles : int
        About how many features to make by MultiRocket, Hydra, dilated shapelets and QUANT.
    task : {"classification", "regression"}
    random_state : int, RandomState or None
    """

    def __init__(
        self,
        rocket: int = 8000,
        hydra: int = 1200,
        shapelets: int = 2400,
        quantiles: int = 3000,
        task: str = "classification",
        random_state: Any = None,
    ) -> None:
        self.rocket = rocket
        self.hydra = hydra
        self.shapelets = shapelets
        self.quantiles = quantiles
        self.task = task
        self.random_state = random_state

    def _learn(
        self,
        table: np.ndarray,
        y: np.ndarray,
        row_weights: np.ndarray | None,
        random: np.random.Generator,
    ) -> None:
        means = table.mean(axis=0, dtype=np.float64).astype(np.float32)
        table -= means
        scales = np.sqrt(np.einsum("ij,ij->j", table, table) / len(table)) + np.float32(1e-6)
        table /= scales
        table.clip(-MAX_SCORE, MAX_SCORE, out=table)
        balance = _balance(table, self.features_.widths_)
        table *= balance

        targets = np.eye(len(self.classes_))[y] if self._classifies() else y[:, None].astype(float)
        intercepts = targets.mean(axis=0)
        targets = targets - intercepts
        is_small = len(y) <= TUNING_SERIES
        tuning = slice(None) if is_small else random.choice(len(y), TUNING_SERIES, replace=False)
        counts = np.ones(len(y[tuning])) if row_weights is None else row_weights[tuning]
        self.penalty_, duals, left_out = _leave_one_out(table[tuning], targets[tuning], counts)
        sharpness = (
            _sharpness(left_out + intercepts, y[tuning], counts) if self._classifies() else None
        )
        if is_small:
            weights, shift = table.T @ duals.astype(np.float32), INTERCEPT * duals.sum(axis=0)
        else:
            from sklearn.linear_model import Ridge

            ridge = Ridge(self.penalty_, copy_X=False).fit(table, targets, row_weights)
            weights, shift = np.atleast_2d(ridge.coef_).T, ridge.intercept_
        weights, intercepts = weights * balance[:, None], intercepts + shift
        self.model_ = LinearSeriesModel(
            self.features_, means, scales, weights, intercepts, sharpness
        )

    def _apply(self, table: np.ndarray) -> np.ndarray:
        return self.model_.apply(table)


def _balance(scores: np.ndarray, widths: list[int]) -> np.ndarray:
    """Return a factor per column, which gives each kind an equal part of a total variance of 1."""
    widths = [width for width in widths if width]
    variances = np.einsum("ij,ij->j", scores, scores) / len(scores)
    totals = np.add.reduceat(variances, np.cumsum(widths) - widths)
    return np.repeat((len(widths) * np.maximum(totals, 1)) ** -0.5, widths)


def _leave_one_out(
    table: np.ndarray, targets: np.ndarray, row_weights: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """Return the best penalty, its dual weights, and what it predicts for each row left out."""
    # A weighted fit is a plain one to rows that are scaled by the roots of their weights.
    roots = np.sqrt(row_weights)[:, None]
    kernel = (table @ table.T).astype(np.float64) + INTERCEPT
    values, vectors = np.linalg.eigh(roots * kernel * roots.T)
    rotated, squares, fits = vectors.T @ (roots * targets), vectors**2, []
    for penalty in PENALTIES:
        inverse = 1 / (values.clip(0) + penalty)
        duals = vectors @ (inverse[:, None] * rotated)
        residuals = duals / (squares @ inverse)[:, None] / roots
        fits.append((float(penalty), roots * duals, targets - residuals))
    return min(fits, key=lambda fit: ((roots * (fit[2] - targets)) ** 2).sum())


def _sharpness(left_out: np.ndarray, y: np.ndarray, row_weights: np.ndarray) -> float:
    """Return the factor on the fitted values that gives the least log loss.

    About one imagined mistake keeps a few series without any from making the model certain.
    """
    count, classes = left_out.shape
    truth = (np.eye(classes)[y] * (count + 1) + 1 / classes) / (count + 2)
    truth *= row_weights[:, None]
    losses = [-(truth * np.log(softmax(s * left_out, axis=1) + 1e-12)).sum() for s in SHARPNESSES]
    return float(SHARPNESSES[np.argmin(losses)])
