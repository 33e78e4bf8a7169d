"""A race run on the user's data, in worker processes that are stopped at the deadline."""

import functools
import math
import time
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from joblib import cpu_count

from metaselect.advice.evidence import Evidence
from metaselect.advice.forecast import Forecast
from metaselect.advice.prior import starting_beliefs
from metaselect.advice.race import Race
from metaselect.algorithms.algorithm import Algorithm
from metaselect.data.dataset import Dataset
from metaselect.evaluation.fitting import FoldResult, run_fold
from metaselect.evaluation.folds import Fold
from metaselect.evaluation.metrics import example_costs
from metaselect.evaluation.outcomes import decide
from metaselect.evaluation.pool import Failure, Pool
from metaselect.evaluation.protocol import Protocol
from metaselect.evaluation.splits import Design, design
from metaselect.evaluation.warmup import warm_up

FINALISTS = 6  # Rows are sampled until this many favourites can each have a fold in half the time.
FEWEST_ROWS = 500
MOST_WORKERS = 8
Z_95 = 1.96


@dataclass(frozen=True, eq=False)
class Verification:
    # By algorithm, best first: error, error_low, error_high, estimate, folds, seconds, reason.
    results: pd.DataFrame
    warnings: list[str]


def verify(
    dataset: Dataset,
    forecast: Forecast,
    evidence: Evidence,
    *,
    deadline: float,
    price: float,
    n_jobs: int | None,
    seed: int,
) -> Verification:
    """`deadline` is on the clock of `time.monotonic`."""
    rows = len(dataset.y)
    workers = n_jobs if n_jobs and n_jobs > 0 else min(cpu_count(), MOST_WORKERS)
    seconds = (deadline - time.monotonic()) * min(workers, FINALISTS)
    while rows > 2 * FEWEST_ROWS and forecast.fold_seconds(rows)[:FINALISTS].sum() > seconds / 2:
        rows = int(rows * 0.8)
    laid_out = design(dataset, Protocol(max_rows=max(rows, FEWEST_ROWS)), seed)
    sizes = np.array([len(split.test) for split in laid_out.splits])
    race = Race(starting_beliefs(forecast, evidence, sizes), forecast.fold_seconds(rows), price)
    algorithms = [evidence.algorithms[name] for name in forecast.outlook.ranking.index]
    track = _Track(race, algorithms, laid_out, evidence, seed)
    track.run(deadline, workers)
    warnings = [f"{algorithms[a].name} dropped out: {why}" for a, why in track.reasons.items()]
    if not race.folds_done[race.running].any():
        warnings.append("Nothing was measured within the budget, so the ranking is the forecast.")
    elif len(laid_out.rows) < len(dataset.y):
        warnings.append(f"The budget allowed a sample of {len(laid_out.rows):,} rows only.")
    return Verification(track.results(), warnings)


@dataclass
class _Track:
    race: Race
    algorithms: list[Algorithm]
    design: Design
    evidence: Evidence
    seed: int
    reasons: dict[int, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        costs = self.design.dataset.costs
        self.greatest_cost = 1.0 if costs is None else costs.max() or 1.0
        # Each worker fills its own copy of this cache.
        self._fold = functools.lru_cache(maxsize=len(self.design.splits))(self._prepare)
        for position, algorithm in enumerate(self.algorithms):
            if algorithm.series_only and not self.design.dataset.is_temporal:
                self._retire(position, "applies to time series only")

    def run(self, deadline: float, workers: int) -> None:
        with Pool(self._work, workers) as pool:
            while (left := deadline - time.monotonic()) > 0:
                busy = [position for position, _ in pool.tasks]
                if pool.has_room and (chosen := self.race.choose(left, busy)) is not None:
                    pool.submit((chosen, self.race.folds_done[chosen]))
                elif ended := pool.wait(left):
                    self._record(*ended)
                else:
                    break

    def results(self) -> pd.DataFrame:
        race, rows = self.race, {}
        for position in race.standings():
            row = {"folds": race.folds_done[position], "reason": self.reasons.get(position, "")}
            measured = [math.nan] * 4
            if race.folds_done[position] and race.running[position]:
                interval = _interval(np.concatenate(race.losses[position]))
                measured = [*interval, race.beliefs.errors[position]]
            names = ("error", "error_low", "error_high", "estimate")
            row |= dict(zip(names, self.greatest_cost * np.array(measured), strict=True))
            rows[self.algorithms[position].name] = row | {"seconds": race.seconds[position]}
        return pd.DataFrame.from_dict(rows, orient="index")

    def _prepare(self, fold: int) -> Fold:
        return Fold(
            self.design.dataset, self.design.splits[fold], self.evidence.imputation, self.seed
        )

    def _work(self, task: tuple[int, int]) -> FoldResult:
        position, fold = task
        warm_up([self.algorithms[position]])
        self._fold(fold).keep(self.algorithms[position].input)
        return run_fold(self.algorithms[position], self._fold(fold), self.seed)

    def _record(self, task: tuple[int, int], outcome: FoldResult | Failure) -> None:
        position, fold = task
        if isinstance(outcome, Failure):
            return self._retire(position, outcome.reason)
        dataset = self.design.dataset
        decided = decide(outcome.predictions, dataset.costs)
        losses = example_costs(dataset.y[self.design.splits[fold].test], decided, dataset.costs)
        seconds = outcome.fit_seconds + outcome.predict_seconds
        return self.race.record(position, losses / self.greatest_cost, seconds)

    def _retire(self, position: int, reason: str) -> None:
        self.race.retire(position)
        self.reasons[position] = reason


def _interval(losses: np.ndarray) -> tuple[float, float, float]:
    """The mean of losses from 0 to 1, and Wilson's 95% interval, which is cautious under costs."""
    n, mean, z2 = len(losses), losses.mean(), Z_95**2
    centre = (mean + z2 / (2 * n)) / (1 + z2 / n)
    reach = math.sqrt(z2 * (mean * (1 - mean) + z2 / (4 * n)) / n) / (1 + z2 / n)
    return mean, min(max(centre - reach, 0), mean), max(min(centre + reach, 1), mean)
