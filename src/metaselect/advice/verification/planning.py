"""Planning a race for the user's data and time, and running it."""

import math
from collections.abc import Callable
from itertools import chain

import numpy as np
import pandas as pd

from metaselect.advice.forecasting.forecast import Forecast
from metaselect.advice.options import Options
from metaselect.advice.verification.conclusion import Verification, conclude
from metaselect.algorithms.algorithm import Algorithm
from metaselect.algorithms.search_space import relative_cost, variants
from metaselect.algorithms.text_configurations import TEXT_CONFIGURATIONS
from metaselect.evaluation.protocol import Protocol
from metaselect.evaluation.splits import Design, design
from metaselect.race.budget import Allowance, Clock
from metaselect.race.entrants import Candidates, Gains
from metaselect.race.fitter import Fitter
from metaselect.race.order import next_entrant
from metaselect.race.policy import POLICY
from metaselect.race.race import Race


def verify(
    forecast: Forecast,
    options: Options,
    clock: Clock,
    progress: Callable[[str], None],
    share: float = 1.0,
) -> tuple[Verification | None, list[str]]:
    """Return the verification, or None if nothing ran in time, and warnings.

    Without `options.verify`, only the forecast's first choice is run, to calibrate and keep it.
    Without a budget, the race has this `share` of its usual time.
    """
    dataset, evidence = forecast.dataset, forecast.evidence
    gains = _gains(forecast, options)
    rows = _affordable_rows(forecast, gains({}), options, clock)
    # The dataset has its groups and order by now, so nothing more is looked for.
    protocol = Protocol(
        folds=_folds(forecast, gains({}), rows, options, clock), max_rows=rows, split="random"
    )
    planned = design(dataset, protocol, options.seed)
    seconds = forecast.seconds(len(planned.splits[0].train))
    first = seconds[next_entrant(gains({}), seconds, True)]
    trusted = _trusted_folds(planned)
    count = POLICY.variants if options.searches else 0
    variants_of = {
        name: variants(evidence.algorithms[name], dataset.target.task, count)
        for name in forecast.candidates
    }
    algorithms = evidence.algorithms | {v.name: v for own in variants_of.values() for v in own}
    with Fitter(
        planned,
        algorithms,
        evidence.imputation,
        options.seed,
        clock,
        options.workers,
        options.memory,
        _may_compile(forecast, options),
    ) as fitter:
        share *= _share_of_planned_time(forecast)
        allowance = Allowance(clock, fitter.workers, first * trusted, options.memory, share)
        # More folds steady the comparison and the model; fewer leave time for more algorithms.
        folds = round(math.sqrt(max(allowance.left, 0) / first) / POLICY.fold_divisor)
        folds = int(np.clip(folds, trusted, len(planned.splits)))
        candidates = _candidates(forecast, gains, planned, variants_of)
        race = Race(fitter, allowance, candidates, folds, options.loss_for(dataset), options.single)
        race.run(progress, until_first=not options.verify)
        verification = conclude(race, options, trusted) if race.finishers else None
    failed = pd.Series({e.name: e.failure for e in race.entrants.values() if e.failure}, dtype=str)
    warnings = [
        f"{', '.join(same.index)} dropped out: {reason}" for reason, same in failed.groupby(failed)
    ]
    if verification and len(planned.rows) < len(dataset.y):
        warnings.append(
            f"The time allowed a sample of {len(planned.rows):,} of the {len(dataset.y):,} rows. "
            "A larger budget uses more."
        )
    return verification, warnings


def _candidates(
    forecast: Forecast, gains: Gains, planned: Design, variants_of: dict[str, list[Algorithm]]
) -> Candidates:
    """Return what the race needs to know of the forecast's algorithms and of their variants."""
    algorithms, sizes = forecast.evidence.algorithms, [len(s.train) for s in planned.splits]
    seconds = forecast.seconds(sizes[0]).to_dict()
    for name, own in variants_of.items():
        seconds |= {v.name: seconds[name] * relative_cost(v, algorithms[name]) for v in own}
    usual = forecast.portfolio.usual_weights().reindex(forecast.candidates, fill_value=0)
    return Candidates(
        gains=gains,
        chances=forecast.chances,
        seconds=pd.Series(seconds),
        megabytes=forecast.megabytes(max(sizes)),
        prior=POLICY.least_prior + usual,
        costs=forecast.prediction_costs(len(planned.rows)),
        variants={name: [variant.name for variant in own] for name, own in variants_of.items()},
        families={
            each.name: each.family for each in chain(algorithms.values(), *variants_of.values())
        },
        is_unlike=forecast.ranking.unlike,
    )


def _gains(forecast: Forecast, options: Options) -> Gains:
    names = forecast.candidates
    if not options.verify:
        return lambda measured: pd.Series(1e-3 ** np.arange(len(names)), names)
    portfolio = forecast.portfolio
    return lambda measured: portfolio.gains(measured).reindex(names).dropna()


def _share_of_planned_time(forecast: Forecast) -> float:
    dataset, algorithms = forecast.dataset, forecast.evidence.algorithms.values()
    if dataset.is_temporal and any(each.input == "series" for each in algorithms):
        return POLICY.series_share
    if any(each in TEXT_CONFIGURATIONS for each in algorithms):
        return POLICY.text_share
    is_number = dataset.target.task == "regression"
    return POLICY.regression_share if is_number else POLICY.classification_share


def _may_compile(forecast: Forecast, options: Options) -> bool:
    """Refuse within a short budget, unless all candidates must compile or the user named them."""
    has_modern = any(each.is_modern for each in forecast.evidence.algorithms.values())
    is_short = options.budget is not None and options.budget < POLICY.compiling_budget
    return not (is_short and has_modern and options.algorithms is None)


def _affordable_rows(forecast: Forecast, gains: pd.Series, options: Options, clock: Clock) -> int:
    """Return the most rows on which the first entrant takes no more than half of the time."""
    rows = max(len(forecast.dataset.y), POLICY.fewest_rows)
    while rows > 2 * POLICY.fewest_rows:
        seconds = forecast.seconds(rows)
        first = seconds[next_entrant(gains, seconds, True)]
        if first < Allowance(clock, 1, first).left / POLICY.opening_fits:
            break
        rows = int(rows * 0.8)
    return rows


def _folds(forecast: Forecast, gains: pd.Series, rows: int, options: Options, clock: Clock) -> int:
    """Return the number of folds, which is larger where the table is large or the time ample."""
    seconds = forecast.seconds(rows)
    first = seconds[next_entrant(gains, seconds, True)]
    is_ample = options.searches and clock.left * options.workers > POLICY.ample_fits * first
    has_many = (rows >= POLICY.many_rows or is_ample) and forecast.dataset.order is None
    return POLICY.many_folds if has_many else POLICY.folds


def _trusted_folds(planned: Design) -> int:
    """Return the number of folds that test enough rows for the result to be called verified."""
    strata = planned.dataset.strata
    is_rare = strata != np.bincount(strata).argmax()
    rows = np.cumsum([(len(s.test), is_rare[s.test].sum()) for s in planned.splits], axis=0)
    too_few = (rows < (POLICY.trusted_rows, POLICY.trusted_rare_rows)).any(axis=1)
    fewest = 1 if planned.dataset.order is None else POLICY.trusted_periods
    return min(max(int(too_few.sum()) + 1, fewest), len(planned.splits))
