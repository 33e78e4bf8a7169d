"""The user's dataset, measured as the study measured its own."""

import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from metaselect.advice.forecasting.evidence import Evidence
from metaselect.advice.options import Options
from metaselect.data.dataset import Dataset
from metaselect.errors import InputError
from metaselect.evaluation.pool import Failure, Pool
from metaselect.metafeatures.extract import extract
from metaselect.metafeatures.own import extract_own
from metaselect.metafeatures.table import LANDMARK_ROWS
from metaselect.numerics.sampling import stratified_sample
from metaselect.race.budget import Clock
from metaselect.race.compilation import timing_compilation

MOST_CELLS, MOST_ATTRIBUTES = 500_000, 1500  # Of the sample that is measured.
# A sample of time series is smaller, since their table must be built first.
FEWEST_SERIES, MOST_SERIES, MOST_CHANNELS, MOST_FRAMES = 20, 200, 4, 150_000
# Before a race, the forecast has only to name a few good entrants. Landmarks on half of the rows
# take a third of the time, and the best of the five algorithms that they put first is as good.
RACE_LANDMARK_ROWS = 1000


def measure(
    dataset: Dataset, evidence: Evidence, seed: int, landmark_rows: int = LANDMARK_ROWS
) -> pd.Series:
    """The meta-features, on no more rows than the study measured, and on part of a wide table."""
    widest = MOST_CHANNELS if dataset.is_temporal else MOST_ATTRIBUTES
    if (width := dataset.X.shape[1]) > widest:
        columns = np.random.default_rng(seed).choice(width, widest, replace=False)
        dataset = replace(dataset, X=dataset.X.iloc[:, columns])
    rows = MOST_CELLS // dataset.X.shape[1]
    if dataset.is_temporal:
        affordable = MOST_FRAMES / (dataset.X.shape[1] * max(dataset.frames, 1))
        rows = int(np.clip(affordable, FEWEST_SERIES, MOST_SERIES))
    rows = max(rows, 2 * dataset.target.width)
    sample = dataset.take(
        stratified_sample(dataset.strata, min(rows, evidence.max_rows or rows), seed)
    )
    if sample.is_temporal:
        from metaselect.temporal.features import as_table

        sample = as_table(sample, seed)
    groups = list(extract(sample, evidence.groups, seed, max_landmark_rows=landmark_rows).values())
    for spec in evidence.own_measures:
        with suppress(Exception):  # As in the study, the measures are then undefined.
            groups.append(extract_own(sample, spec, seed))
    return pd.Series({k: v for group in groups for k, v in group.values.items()}, dtype=float)


def measure_for_advice(
    datasets: list[Dataset],
    evidence: Evidence,
    options: Options,
    clock: Clock,
    load_race: Callable[[], None],
) -> list[pd.Series]:
    """Return the meta-features of each dataset.

    If a race follows and a core is spare, a fork measures while this process calls `load_race`. A
    user's own measures go to a fork too, since they are given a seeded global random state.
    """

    def work(_: None) -> tuple[list[pd.Series], float]:
        compiled: list[float] = []
        rows = RACE_LANDMARK_ROWS if options.verify else LANDMARK_ROWS
        with timing_compilation(compiled.append):
            found = [measure(dataset, evidence, options.seed, rows) for dataset in datasets]
        return found, sum(compiled)

    can_overlap = options.races and "sklearn" not in sys.modules and options.workers > 1
    if can_overlap or evidence.own_measures:
        with Pool(work, 1) as pool:
            pool.submit(None)
            if can_overlap:
                load_race()
            [(_, outcome)] = iter(pool.wait, None)
        if isinstance(outcome, Failure):
            raise InputError(f"the data could not be measured: {outcome.reason}")
    else:
        outcome = work(None)
    features, compiling = outcome
    clock.exclude_compile_time(compiling)
    return features
