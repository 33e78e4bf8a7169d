"""What the known datasets say about a new one."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from metaselect.errors import InputError
from metaselect.metalearning.learners.gaussian_process import GaussianProcess
from metaselect.metalearning.likeness import likeness
from metaselect.metalearning.table import MetaTable
from metaselect.metalearning.targets import complete, regrets, typical_regret

NEAREST = 5
PRECEDENTS = 0.05  # The share of the known runs from which one forecast takes its spread.
MIN_PRECEDENTS = 30


@dataclass(frozen=True, eq=False)
class Outlook:
    # By algorithm, best first: score, expected_norm_error, chance_applicable, expected_regret.
    ranking: pd.DataFrame
    # Of the algorithms' regrets about `expected_regret`, in the same order and the loss's units.
    covariance: pd.DataFrame
    nearest: pd.Series  # The distances of the most similar known datasets, nearest first.
    unlike: bool  # The data is further from the known datasets than they are from one another.
    outside: tuple[str, ...]  # The measures that are beyond the range of the known datasets.


def outlook(table: MetaTable, features: pd.Series, threshold: float, seed: int = 0) -> Outlook:
    """The forecast for one dataset, from the measures that it and the table both have.

    An algorithm without any result is left out. The chance of being applicable is that of a run
    that finishes.
    """
    table = table.with_results()
    if table.losses.empty:
        raise InputError("the study has no successful run to learn from. See its errors.csv.")
    shared = table.features.columns.intersection(features.index, sort=False)
    table = replace(table, features=table.features[shared])
    new = features[shared].astype(float).to_frame().T

    model = GaussianProcess().fit(table)
    scores = model.predict(new).iloc[0]
    order = np.argsort(scores.to_numpy(), kind="stable")
    kernel, families = model.kernel(new)[0], pd.factorize(table.families)[0]

    def outcomes(values: np.ndarray, unit: float) -> tuple[np.ndarray, np.ndarray]:
        targets = np.log1p(values / unit)
        centre = np.nanmean(targets)
        weights = model.precision_ @ (complete(targets) - centre)
        held_out = complete(targets) - _residuals(model.precision_, weights, families)
        # Sorting makes the forecasts agree with the ranking.
        draws = _precedents(np.sort(centre + kernel @ weights), held_out, targets)
        return unit * np.expm1(draws), unit * np.expm1(held_out)

    norm_errors, _ = outcomes(table.norm_errors.to_numpy(), 1.0)
    behind = regrets(table.losses.to_numpy())
    losses, held_out = outcomes(behind, typical_regret(table.losses.to_numpy()))
    # One imaginary family at even odds keeps a small study from sounding certain.
    seen = families.max() + 1
    applicable = (seen * (norm_errors < threshold).mean(axis=1) + 0.5) / (seen + 1)
    names = scores.index[order]
    ranking = pd.DataFrame(
        {
            "score": scores.to_numpy()[order],
            "expected_norm_error": np.sort(norm_errors.mean(axis=1)),
            "chance_applicable": np.sort(applicable)[::-1],
            "expected_regret": np.sort(losses.mean(axis=1)),
        },
        names,
    )
    distances, unlike, outside = likeness(table, new)
    misses = np.nan_to_num(behind - held_out)[:, order]
    covariance = pd.DataFrame(misses.T @ misses / len(misses), names, names)
    return Outlook(ranking, covariance, distances.iloc[:NEAREST], unlike, outside)


def _residuals(precision: np.ndarray, weights: np.ndarray, families: np.ndarray) -> np.ndarray:
    """What a Gaussian process misses by on each family when fitted without it, in closed form."""
    residuals = np.empty(weights.shape)
    for family in range(families.max() + 1):
        rows = np.flatnonzero(families == family)
        residuals[rows] = np.linalg.solve(precision[np.ix_(rows, rows)], weights[rows])
    return residuals


def _precedents(forecasts: np.ndarray, held_out: np.ndarray, actual: np.ndarray) -> np.ndarray:
    """Outcomes for each forecast: it plus the errors of the held-out forecasts nearest to it."""
    known = ~np.isnan(actual)
    held_out, actual = held_out[known], actual[known]
    count = max(MIN_PRECEDENTS, int(PRECEDENTS * len(actual)))
    near = np.argsort(np.abs(forecasts[:, None] - held_out), axis=1, kind="stable")[:, :count]
    return np.clip(forecasts[:, None] + (actual - held_out)[near], 0, actual.max())
