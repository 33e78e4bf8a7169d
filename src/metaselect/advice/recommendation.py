"""Advice on one dataset: a ranking from the evidence, verified on request."""

import importlib
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import pandas as pd
import scipy.linalg  # noqa: F401  # Its threads can be limited only once it is loaded.
from threadpoolctl import threadpool_limits

from metaselect.advice.advice import Advice
from metaselect.advice.forecasting.evidence import (
    TEXT_LEADS,
    Evidence,
    read_evidence,
    shipped_evidence,
)
from metaselect.advice.forecasting.forecast import Forecast, forecast_of
from metaselect.advice.forecasting.metafeatures import measure_for_advice
from metaselect.advice.options import Options
from metaselect.advice.verification.alternative import futures_of
from metaselect.data.dataset import Dataset
from metaselect.errors import InputError
from metaselect.evaluation.choice import choose_split
from metaselect.evaluation.warmup import warm_up
from metaselect.race.budget import Clock

if TYPE_CHECKING:
    from metaselect.data.new_rows.reading import NewRows

ORDER_HINT = " If the rows are in time order, say so with `--split order`."

Progress = Callable[[str], None]  # Told the name of each algorithm as it starts.


def advise(
    dataset: Dataset,
    options: Options,
    clock: Clock,
    evidence: Evidence | None = None,
    progress: Progress = lambda name: None,
    test: "NewRows | None" = None,
) -> Advice:
    """`evidence` stands in for that of `options.study`. `test` has rows to judge the model on."""
    dataset = options.aimed(dataset)
    loss = options.loss_for(dataset)
    # The matrices are small, so more threads would only wait on each other.
    with threadpool_limits(1):
        given = evidence or (read_evidence(options.study, loss) if options.study else None)
        first = given or shipped_evidence(dataset, loss, options.algorithms)
        first = first.candidates_for(options.algorithms, options.budget is not None)
        dataset, choice = choose_split(dataset, options.split)

        def foresee(future: Dataset, features: pd.Series) -> Forecast:
            known = first
            if not given and (share := features.get("text_share", 0)) > TEXT_LEADS:
                known = shipped_evidence(future, loss, options.algorithms, share)
                known = known.candidates_for(options.algorithms, options.budget is not None)
            return forecast_of(future, known, features, options.seed)

        futures = futures_of(dataset, choice)[: None if options.races else 1]
        features = measure_for_advice(futures, first, options, clock, partial(_load_race, first))
        forecasts = list(map(foresee, futures, features))
        forecast = forecasts[0]
        if not forecast.candidates:
            raise InputError("the algorithms that were named apply to time series only.")
        ranking = forecast.ranking.table.loc[forecast.candidates].drop(columns="score")
        ranking["expected_seconds"] = forecast.seconds(len(dataset.y))
        advice = Advice(
            ranking.rename_axis("algorithm").reset_index(),
            loss,
            forecast.similar,
            forecast.warnings() + ([choice.caveat + ORDER_HINT] if choice.caveat else []),
            [*dataset.notes, choice.reason],
            {"kind": choice.kind, "column": choice.column},
            None if (code := dataset.target.positive) is None else dataset.target.classes[code],
            evidence=forecast.evidence,
        )
        if options.races:
            from metaselect.advice.completion import measured

            return measured(
                advice, dataset, forecasts, choice.alternative, options, clock, progress, test
            )
    return advice


def _load_race(evidence: Evidence) -> None:
    """Import what a race needs, so that neither it nor each of its workers has to."""
    for module in ("metaselect.advice.completion", "sklearn.model_selection", "numba"):
        importlib.import_module(module)
    warm_up(algorithm for algorithm in evidence.algorithms.values() if algorithm.is_modern)
