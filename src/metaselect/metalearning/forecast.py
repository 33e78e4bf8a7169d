"""Forecast how each algorithm will do on a new dataset, from the known datasets.

The default meta-learner's kernel forecasts each algorithm's Norm_error. Its expected value and the
chance of being applicable come from the errors that similar forecasts made on held-out families.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from metaselect.errors import InputError
from metaselect.metalearning.learners.gaussian_process import GaussianProcess
from metaselect.metalearning.similarity import similarity
from metaselect.metalearning.table import MetaLearner, MetaTable
from metaselect.metalearning.targets import impute
from metaselect.numerics.rates import norm_error, standard_error

RESIDUAL_SHARE = 0.05  # The share of the known runs from which one forecast takes its spread.
MIN_RESIDUALS = 30


@dataclass(frozen=True, eq=False)
class RankingForecast:
    # By algorithm, best first: score, expected_norm_error, chance_applicable.
    table: pd.DataFrame
    contention: pd.Series  # By algorithm: the chance of being within a standard error of the best.
    distances: pd.Series  # To the known datasets, nearest first.
    unlike: bool  # The data is further from the known datasets than they are from one another.
    outside: tuple[str, ...]  # The measures that are beyond the range of the known datasets.


def forecast_ranking(
    table: MetaTable, features: pd.Series, learner: MetaLearner | None = None
) -> RankingForecast:
    """Return the forecast for one dataset, from the measures that it shares with the table.

    An algorithm without any result is left out. The chance of being applicable is that of a run
    that finishes. `learner` gives the order, in place of the default meta-learner. Each
    algorithm's figures are forecast apart from the order, so they need not fall in step with it.
    """
    table = table.with_results()
    if table.losses.empty:
        raise InputError("the study has no successful run to learn from. See its errors.csv.")
    shared = table.features.columns.intersection(features.index, sort=False)
    table = replace(table, features=table.features[shared])
    new = features[shared].astype(float).to_frame().T

    model = GaussianProcess().fit(table)
    ranker = model if learner is None else learner.fit(table)
    scores = ranker.predict(new).iloc[0].reindex(table.losses.columns)
    # What the landmarks alone say, of the known datasets and then of the new one.
    every = pd.concat([table.features, new])
    estimated = model.landmark_losses(every)
    tested = every.reindex(columns=["T"])["T"].to_numpy()
    estimated_errors = np.nan_to_num(
        norm_error(estimated, standard_error(estimated, tested[:, None]))
    )

    sample = partial(_sample_outcomes, model.precision_, model.kernel(new)[0], table.families)
    norm_errors = sample(table.norm_errors.to_numpy(), estimated_errors)
    # One imaginary family at even odds keeps a small study from sounding certain.
    seen = table.families.nunique()
    applicable, contention = (
        (seen * (norm_errors < limit).mean(axis=1) + 0.5) / (seen + 1)
        for limit in (table.threshold, 1)
    )
    ranking = pd.DataFrame(
        {
            "score": scores,
            "expected_norm_error": norm_errors.mean(axis=1),
            "chance_applicable": applicable,
        },
        table.losses.columns,
    ).sort_values("score", kind="stable")
    distances, unlike, outside = similarity(table, new)
    return RankingForecast(
        ranking, pd.Series(contention, table.losses.columns), distances, unlike, outside
    )


def _sample_outcomes(
    precision: np.ndarray,
    kernel: np.ndarray,
    families: pd.Series,
    values: np.ndarray,
    estimates: np.ndarray,
) -> np.ndarray:
    """Return, for each algorithm, a sample of what `values` may be on the new dataset.

    Their logarithms are modelled as a linear function of those of `estimates`, plus a Gaussian
    process. The last row of `estimates` belongs to the new dataset.
    """
    actual, estimates = np.log1p(values), np.log1p(estimates)
    targets, estimates = impute(actual), estimates - estimates[:-1].mean()
    known = estimates[:-1]
    line = targets.mean() + estimates * (known * targets).sum() / ((known**2).sum() + 1e-9)
    weights = precision @ (targets - line[:-1])
    held_out = targets - _residuals(precision, weights, pd.factorize(families)[0])
    return np.expm1(_add_held_out_errors(line[-1] + kernel @ weights, held_out, actual))


def _residuals(precision: np.ndarray, weights: np.ndarray, families: np.ndarray) -> np.ndarray:
    """Return a Gaussian process's leave-one-family-out residuals, in closed form."""
    residuals = np.empty(weights.shape)
    for family in range(families.max() + 1):
        rows = np.flatnonzero(families == family)
        residuals[rows] = np.linalg.solve(precision[np.ix_(rows, rows)], weights[rows])
    return residuals


def _add_held_out_errors(
    forecasts: np.ndarray, held_out: np.ndarray, actual: np.ndarray
) -> np.ndarray:
    """Return each forecast plus the errors of the held-out forecasts that are nearest to it."""
    known = ~np.isnan(actual)
    held_out, actual = held_out[known], actual[known]
    count = min(max(MIN_RESIDUALS, int(RESIDUAL_SHARE * len(actual))), len(actual))
    order = np.argsort(held_out, kind="stable")
    # The nearest are a stretch of the sorted ones, which moves on while its middle is too low.
    middles = (held_out[order[:-count]] + held_out[order[count:]]) / 2
    near = order[np.searchsorted(middles, forecasts)[:, None] + np.arange(count)]
    return np.clip(forecasts[:, None] + (actual - held_out)[near], 0, actual.max())
