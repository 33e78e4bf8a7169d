"""What out-of-fold predictions are worth: each loss with its standard error."""

import math
from typing import Any, NamedTuple

import numpy as np

from metaselect.evaluation.fitting import Predictions
from metaselect.evaluation.run import Run
from metaselect.evaluation.splits import Design

LEAST_PROBABILITY = 1e-15


class Estimate(NamedTuple):
    value: float
    standard_error: float


UNDEFINED = Estimate(math.nan, math.nan)


def decide(predictions: Predictions, costs: np.ndarray | None) -> np.ndarray:
    """The class of least expected cost, given costs and probabilities; else the estimator's own."""
    if costs is None or predictions.score_kind != "probability":
        return predictions.predicted
    return (predictions.scores @ costs).argmin(axis=1)


def example_costs(truth: np.ndarray, decided: np.ndarray, costs: np.ndarray | None) -> np.ndarray:
    return (truth != decided).astype(np.float64) if costs is None else costs[truth, decided]


def mean_loss(losses: np.ndarray, tested: int, unit: float = 1.0) -> Estimate:
    """For losses of 0 and 1 the standard error is StatLog's √(b(1−b)/T)."""
    return Estimate(losses.mean(), max(losses.std() / math.sqrt(tested), unit * _floor(tested)))


def balanced_error(truth: np.ndarray, decided: np.ndarray, tested: int) -> Estimate:
    counts = np.bincount(truth)
    rates = np.bincount(truth, truth != decided)[counts > 0] / counts[counts > 0]
    sizes = counts[counts > 0] * tested / len(truth)
    spread = math.sqrt((rates * (1 - rates) / sizes).sum()) / len(rates)
    return Estimate(rates.mean(), max(spread, _floor(tested)))


def log_loss(truth: np.ndarray, predictions: Predictions, tested: int) -> Estimate:
    if predictions.score_kind != "probability":
        return UNDEFINED
    given = predictions.scores[np.arange(len(truth)), truth]
    return mean_loss(-np.log(np.clip(given, LEAST_PROBABILITY, 1)), tested)


def auroc(truth: np.ndarray, predictions: Predictions, tested: int) -> Estimate:
    """The mean over classes of each against the rest, with DeLong's standard error."""
    present = np.unique(truth)
    if predictions.score_kind == "vote" or len(present) < 2:
        return UNDEFINED
    areas, influence = [], np.zeros(len(truth))
    for label in present:
        scores, member = predictions.scores[:, label], truth == label
        wins = _share_below(scores[member], scores[~member])
        losses = 1 - _share_below(scores[~member], scores[member])
        areas.append(wins.mean())
        influence[member] += (wins - areas[-1]) / member.mean()
        influence[~member] += (losses - areas[-1]) / (~member).mean()
    return Estimate(np.mean(areas), mean_loss(influence / len(present), tested).standard_error)


def score(run: Run, design: Design) -> dict[str, Any]:
    """A run's row of the error table, but for what depends on the other algorithms."""
    row: dict[str, Any] = {"status": run.status, "reason": run.reason}
    if run.predictions is None:
        return row
    costs, tested = design.dataset.costs, design.tested
    truth, decided = design.dataset.y[design.tested_rows], decide(run.predictions, costs)
    unit = 1.0 if costs is None or not costs.any() else np.abs(costs[costs != 0]).min()
    estimates = {
        "error": mean_loss(example_costs(truth, decided, costs), tested, unit),
        "balanced_error": balanced_error(truth, decided, tested),
        "auroc": auroc(truth, run.predictions, tested),
        "log_loss": log_loss(truth, run.predictions, tested),
    }
    for name, estimate in estimates.items():
        row |= {name: float(estimate.value), f"{name}_se": float(estimate.standard_error)}
    trained = sum(len(split.train) for split in design.splits)
    return row | {
        "fit_seconds": run.fit_seconds,
        "predict_seconds": run.predict_seconds,
        "fit_seconds_per_1000": 1000 * run.fit_seconds / trained,
        "predict_seconds_per_1000": 1000 * run.predict_seconds / len(truth),
    }


def _floor(tested: int) -> float:
    # A flawless run has no variance; half a mistake keeps the scale finite.
    rate = 0.5 / tested
    return math.sqrt(rate * (1 - rate) / tested)


def _share_below(values: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each value, the share of `others` below it, with a tie counting half."""
    others = np.sort(others)
    below, not_above = np.searchsorted(others, values), np.searchsorted(others, values, "right")
    return (below + not_above) / (2 * len(others))
