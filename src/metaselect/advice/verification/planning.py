"""A race planned for the user's data and time, and the blend that comes of it."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from metaselect.advice.forecasting.forecast import Prospects
from metaselect.advice.options import Options
from metaselect.algorithms.algorithm import Algorithm
from metaselect.algorithms.search_space import configuration
from metaselect.data.dataset import Dataset
from metaselect.evaluation.protocol import Protocol
from metaselect.evaluation.splits import Design, design
from metaselect.models.blend import Blend, FoldModel, Member
from metaselect.numerics.resampling import deal_folds
from metaselect.portfolio.order import favourite
from metaselect.race import blending as weighing
from metaselect.race import winner
from metaselect.race.budget import Allowance, Clock
from metaselect.race.compilation import LONG_BUDGET
from metaselect.race.entrants import Candidates
from metaselect.race.fitter import Fitter
from metaselect.race.race import Race
from metaselect.targets.outcomes import Outcomes, positive_class

FOLDS, MANY_FOLDS = 5, 10
MANY_ROWS = 15_000  # From here a tenth of the rows is enough to compare on, and leaves more to fit.
FEWER_FOLDS = 2.0  # The compared folds are the root of the fits that the time allows, over this.
FEWEST_ROWS = 500  # Of a sample.
TRUSTED_ROWS = 1000  # A winner must have been tested on this many rows, or on every fold,
TRUSTED_RARE_ROWS = 100  # and on this many outside the commonest class.
TRUSTED_PERIODS = 3  # Folds in time order, since one period can be unlike the next.
TEXT_BLIND = 0.2  # What is left of the gain of an algorithm that cannot read a table's free text.
FURTHER_CONFIGURATIONS = 2000
PERIODS = 6  # In time order, the intervals rest on how far so many periods agree.


@dataclass(frozen=True, eq=False)
class Verification:
    blend: Blend
    results: pd.DataFrame  # By algorithm, best first.
    outcomes: Outcomes  # The blend's, free of the optimism of choosing it.
    design: Design
    rows: np.ndarray  # Of the outcomes, in the design's dataset.
    fold_models: dict[str, list[FoldModel]]  # By member, for each compared fold.
    is_trusted: bool


def verify(
    prospects: Prospects, options: Options, clock: Clock, progress: Callable[[str], None]
) -> tuple[Verification | None, list[str]]:
    """The verification, or None if nothing ran in time, and warnings.

    Without `options.verify`, only the forecast's first choice is run, to calibrate and keep it.
    """
    dataset, evidence = prospects.dataset, prospects.evidence
    gains = _gains(prospects, options)
    rows = _affordable_rows(prospects, gains({}), options, clock)
    # The dataset has its groups and order by now, so nothing more is looked for.
    has_many = rows >= MANY_ROWS and dataset.order is None
    protocol = Protocol(folds=MANY_FOLDS if has_many else FOLDS, max_rows=rows, split="random")
    planned = design(dataset, protocol, options.seed)
    seconds = prospects.seconds(len(planned.splits[0].train))
    first = seconds[favourite(gains({}), seconds)]
    trusted = _trusted_folds(planned)
    further = _further(evidence.algorithms, seconds) if options.searches else {}
    algorithms = evidence.algorithms | {name: algorithm for name, (algorithm, _) in further.items()}
    seconds = pd.concat(
        [seconds, pd.Series({name: s for name, (_, s) in further.items()}, dtype=float)]
    )
    with Fitter(
        planned,
        algorithms,
        evidence.imputation,
        options.seed,
        clock,
        options.workers,
        options.memory,
        _may_compile(prospects, options),
    ) as fitter:
        allowance = Allowance(clock, fitter.workers, first * trusted, options.memory)
        # More folds steady the comparison and the model; fewer leave time for more algorithms.
        folds = round(math.sqrt(max(allowance.left, 0) / first) / FEWER_FOLDS)
        folds = int(np.clip(folds, trusted, len(planned.splits)))
        megabytes = prospects.megabytes(max(len(split.train) for split in planned.splits))
        candidates = Candidates(gains, prospects.chances, seconds, megabytes, list(further))
        race = Race(fitter, allowance, candidates, folds, options.loss_for(dataset), options.single)
        race.run(progress, until_first=not options.verify)
        verification = _conclude(race, options, trusted) if race.finishers else None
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


def _gains(prospects: Prospects, options: Options) -> Callable[[dict[str, float]], pd.Series]:
    names = prospects.candidates
    if not options.verify:
        return lambda measured: pd.Series(1e-3 ** np.arange(len(names)), names)
    portfolio = prospects.portfolio
    shares = pd.Series(
        [TEXT_BLIND if prospects.misses_text(name) else 1.0 for name in names], names
    )
    return lambda measured: (shares * portfolio.gains(measured)).dropna()


def _may_compile(prospects: Prospects, options: Options) -> bool:
    """Not within a short budget, unless no modern algorithm is there or the user named them."""
    has_modern = any(each.input == "raw" for each in prospects.evidence.algorithms.values())
    is_short = options.budget is not None and options.budget < LONG_BUDGET
    return not (is_short and has_modern and options.algorithms is None)


def _affordable_rows(prospects: Prospects, gains: pd.Series, options: Options, clock: Clock) -> int:
    """The most rows on which the favourite takes no more than half of the time."""
    rows = max(len(prospects.dataset.y), FEWEST_ROWS)
    while rows > 2 * FEWEST_ROWS:
        seconds = prospects.seconds(rows)
        first = seconds[favourite(gains, seconds)]
        if first < Allowance(clock, 1, first).left / 2.2:
            break
        rows = int(rows * 0.8)
    return rows


def _trusted_folds(planned: Design) -> int:
    y = planned.dataset.y
    is_rare = y != np.bincount(y).argmax()
    rows = np.cumsum([(len(s.test), is_rare[s.test].sum()) for s in planned.splits], axis=0)
    too_few = (rows < (TRUSTED_ROWS, TRUSTED_RARE_ROWS)).any(axis=1)
    fewest = 1 if planned.dataset.order is None else TRUSTED_PERIODS
    return min(max(int(too_few.sum()) + 1, fewest), len(planned.splits))


def _further(known: dict[str, Algorithm], seconds: pd.Series) -> dict[str, tuple[Algorithm, float]]:
    """Other configurations of the candidates' own estimators, each with a cautious time."""
    slowest = seconds.groupby(lambda name: known[name].estimator).max().to_dict()
    settings = [(algorithm.estimator, algorithm.params) for algorithm in known.values()]
    further = {}
    for number in range(FURTHER_CONFIGURATIONS):
        estimator, params = configuration(number)
        if estimator in slowest and (estimator, params) not in settings:
            name = f"{estimator.rpartition('.')[2]}#{number}"
            further[name] = Algorithm(name, estimator, params, "raw"), slowest[estimator]
    return further


def _conclude(race: Race, options: Options, trusted: int) -> Verification:
    planned, finishers = race.fitter.design, race.finishers_as_forecast
    loss = options.loss_for(planned.dataset)
    members = np.array([entrant.probabilities for entrant in finishers])
    rows = race.rows[: members.shape[1]]
    base = _base_outcomes(planned.dataset, rows, members[0])
    aim = weighing.Aim(loss, options.single, planned.dataset.order is not None)
    recipe = weighing.fit_recipe(members, base, aim)
    order = [j for j in np.argsort(-recipe.weights, kind="stable") if recipe.weights[j]]
    fold_models = {finishers[j].name: list(finishers[j].models) for j in order}
    random = np.random.default_rng(options.seed)
    parts = deal_folds(base.truth, weighing.PARTS, random, planned.dataset.dependence.take(rows))
    outcomes = weighing.cross_fitted(members, base, aim, parts)
    results = winner.results(
        race.entrants.values(), finishers[winner.best_of(members, base, loss)], base, loss
    )
    race.complete([finishers[j] for j in order])
    blend = Blend(
        [
            Member(
                e.name, race.fitter.algorithms[e.name].input, float(weight), e.calibration, e.models
            )
            for e, weight in ((finishers[j], recipe.weights[j]) for j in order)
        ],
        recipe.calibration,
        recipe.costs,
    )
    is_trusted = len(finishers[0].fits) >= trusted
    return Verification(blend, results, outcomes, planned, rows, fold_models, is_trusted)


def _base_outcomes(dataset: Dataset, rows: np.ndarray, scores: np.ndarray) -> Outcomes:
    groups = None if dataset.groups is None else dataset.groups[rows]
    if dataset.order is not None:
        times = dataset.order[rows]
        groups = np.searchsorted(np.sort(times), times) * PERIODS // len(rows)
    return Outcomes(
        dataset.y[rows],
        scores,
        scores.argmax(axis=1),
        "probability",
        dataset.costs,
        positive_class(dataset),
        groups,
        are_periods=dataset.order is not None,
    )
