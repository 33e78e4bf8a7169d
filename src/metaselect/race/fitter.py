"""Fold models, fitted in worker processes that a deadline or a memory cap can stop."""

import functools
from collections.abc import Container, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import NamedTuple

import numpy as np
import psutil

from metaselect.algorithms.algorithm import Algorithm
from metaselect.data.dataset import Split
from metaselect.errors import InputError
from metaselect.evaluation.clock import working_seconds
from metaselect.evaluation.fitting import FittedEstimator, fit_fold
from metaselect.evaluation.folds import KEPT_BYTES, Fold
from metaselect.evaluation.pool import Failure, Pool
from metaselect.evaluation.splits import Design
from metaselect.evaluation.warmup import warm_up
from metaselect.models.members import FoldModel
from metaselect.preprocessing.encoder import Imputation
from metaselect.preprocessing.preparation import Preparation
from metaselect.race.budget import Clock
from metaselect.race.compilation import (
    REFUSAL,
    UncompiledError,
    refusing_compilation,
    timing_compilation,
)
from metaselect.race.policy import POLICY
from metaselect.targets.target import Predictions

LEAST_WORKER_MB = 150


class Task(NamedTuple):
    """One fit of an algorithm, on a fold's training rows or on all the rows."""

    algorithm: str
    fold: int | None  # With None, its predictions are not out of fold.
    repeat: int = 0  # Added to the seed.
    rounds: int | None = None  # For an estimator that would otherwise stop early.


@dataclass
class Fit:
    model: FoldModel
    predictions: Predictions
    seconds: float
    compiling: float
    rounds: int | None = None  # At which it stopped early, if it can be given them instead.


class Fitter:
    """Fits algorithms on a design's folds. Use it in a `with` block.

    A result is the same whichever worker makes it, and whenever.
    """

    def __init__(
        self,
        design: Design,
        algorithms: dict[str, Algorithm],
        imputation: Imputation,
        seed: int,
        clock: Clock,
        workers: int,
        memory_mb: int | None,
        compiles: bool,
    ) -> None:
        self.design, self.algorithms, self.clock = design, algorithms, clock
        self._imputation, self._seed, self._compiles = imputation, seed, compiles
        cap = memory_mb or psutil.virtual_memory().total // 2**21
        spare = cap - psutil.Process().memory_info().rss / 2**20
        if spare < LEAST_WORKER_MB:
            raise InputError(
                f"the data and the libraries take {cap - spare:,.0f} MB, which leaves no room for "
                f"a fit under the cap of {cap:,} MB. Raise `memory`."
            )
        self._cap, fold_bytes = cap, 24 * design.dataset.X.size
        self.workers = int(np.clip(spare // (LEAST_WORKER_MB + 2 * fold_bytes / 2**20), 1, workers))
        kept = min(KEPT_BYTES, spare * 2**18 / self.workers) // fold_bytes
        # Each worker fills its own copy of this cache.
        self._fold = functools.lru_cache(max(int(kept), 1))(self._prepare)
        # Before the first fork, or every worker and then this process would load the same code.
        import_module("sklearn.linear_model")
        warm_up(algorithm for algorithm in algorithms.values() if algorithm.is_modern)
        self._pool = Pool(self._work, self.workers)
        self._done: dict[Task, Fit | Failure] = {}
        self._preparations: dict[tuple[int | None, str], Preparation] = {}

    def __enter__(self) -> "Fitter":
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.close()

    def run(self, wanted: Sequence[Task], likely: Sequence[Task] = ()) -> list[Fit | Failure]:
        """Return the outcomes of the `wanted` tasks, up to the deadline or a failure.

        Workers that would be idle start on the `likely` ones, which a later call may want.
        """
        self._pool.cancel(*(t for t in self._pool.tasks if t not in (*wanted, *likely)))
        outcomes: list[Fit | Failure] = []
        while len(outcomes) < len(wanted) and not (outcomes and isinstance(outcomes[-1], Failure)):
            if (task := wanted[len(outcomes)]) in self._done:
                outcomes.append(self._done.pop(task))
                continue
            self._start([*wanted[len(outcomes) :], *likely], is_urgent=True)
            if (ended := self._pool.wait(self.clock.left)) is None:
                break
            self._receive(*ended)
        if self.workers > 1:  # They go on while the caller weighs the outcomes.
            self._start(likely)
        return outcomes

    def forget(self, names: Container[str]) -> None:
        """Let go of the fits of these algorithms that were made ahead, and never wanted."""
        self._done = {t: fit for t, fit in self._done.items() if t.algorithm not in names}

    def _start(self, tasks: Sequence[Task], is_urgent: bool = False) -> None:
        """Start the tasks that there are workers for. If urgent, the first waits for one."""
        spare = self._cap - psutil.Process().memory_info().rss / 2**20
        seconds = max(POLICY.hung_seconds, self.clock.budget or 0)
        for position, task in enumerate(tasks):
            is_due = task not in self._done and task not in self._pool.tasks
            if (
                is_due
                and (self._pool.has_room or (is_urgent and position == 0))
                and self.clock.left > 0
            ):
                self._pool.submit(task, seconds, spare / self.workers)

    def _receive(self, task: Task, outcome: Fit | Failure) -> None:
        if isinstance(outcome, Fit):
            self.clock.exclude_compile_time(outcome.compiling)
            key = task.fold, self.algorithms[task.algorithm].input
            shared = self._preparations.setdefault(key, outcome.model.preparation)
            outcome.model = outcome.model._replace(preparation=shared)
        self._done[task] = outcome

    def _prepare(self, fold: int | None, representation: str) -> Fold:
        rows = np.arange(len(self.design.rows))
        split = Split(rows, rows[:1]) if fold is None else self.design.splits[fold]
        prepared = Fold(self.design.dataset, split, self._imputation, self._seed, [representation])
        prepared.keep(representation)
        return prepared

    def _work(self, task: Task) -> Fit | Failure:
        algorithm, compiled = self.algorithms[task.algorithm], list[float]()
        try:
            with timing_compilation(compiled.append) if self._compiles else refusing_compilation():
                warm_up([algorithm])
        except UncompiledError:
            return Failure(REFUSAL)
        start = working_seconds()
        fold = self._fold(task.fold, algorithm.input)
        if task.rounds:
            algorithm = algorithm.with_params({"rounds": task.rounds})
        fitted, result = fit_fold(algorithm, fold, (self._seed + task.repeat) % 2**32)
        seconds = working_seconds() - start
        model, rounds = FoldModel(fold.preparation, fitted), _found_rounds(algorithm, fitted)
        return Fit(model, result.predictions, seconds, sum(compiled), rounds)


def _found_rounds(algorithm: Algorithm, fitted: FittedEstimator) -> int | None:
    """Return the rounds at which a fit stopped early, if another fit could be given them.

    A tuned algorithm has none, since its rounds hold only for the values that this fit chose.
    """
    stops_early = algorithm.is_modern and getattr(fitted.estimator, "rounds", 0) is None
    return (
        getattr(fitted.estimator, "rounds_", None) if stops_early and not algorithm.tune else None
    )
