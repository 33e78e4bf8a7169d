"""Every algorithm on every fold, spread over worker processes and held to its limits."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any

import psutil

from metaselect.algorithms.algorithm import Algorithm
from metaselect.evaluation.fitting import FoldResult, run_fold
from metaselect.evaluation.folds import Fold, prepare_folds
from metaselect.evaluation.pool import Failure, Pool
from metaselect.evaluation.protocol import Protocol
from metaselect.evaluation.run import Limits, Run
from metaselect.evaluation.splits import Design
from metaselect.evaluation.warmup import warm_up

Task = tuple[int, int]  # Positions of an algorithm and a fold.


def limits_of(protocol: Protocol) -> Limits:
    """Return the limits of a protocol. Memory is by default half of the machine's."""
    half_the_machine = psutil.virtual_memory().total // 2**31 * 1024 or 512
    return Limits(protocol.timeout_s or math.inf, protocol.memory_mb or half_the_machine)


def cross_validate(
    design: Design, algorithms: Sequence[Algorithm], protocol: Protocol, seed: int, workers: int = 1
) -> Iterator[tuple[Algorithm, Run]]:
    """Cross-validate the algorithms, and yield each with its run as soon as that ends."""
    runnable, task = [], design.dataset.target.task
    for algorithm in algorithms:
        if algorithm.series_only and not design.dataset.is_temporal:
            yield algorithm, Run("skipped", "applies to time series only")
        elif task not in algorithm.tasks:
            yield algorithm, _left_out(algorithm.tasks[0])
        else:
            runnable.append(algorithm)
    if runnable:
        inputs = {algorithm.input for algorithm in runnable}
        folds = prepare_folds(design.dataset, design.splits, inputs, protocol.imputation, seed)
        warm_up(runnable, task)
        yield from _Schedule(runnable, folds, limits_of(protocol), seed).run(workers)


def _left_out(own_task: str) -> Run:
    return Run("skipped", f"applies to {own_task} only")


def _refusal(algorithm: Algorithm, estimator: Any, task: str) -> Run | None:
    """Return the run of an estimator whose scikit-learn tags declare another task.

    One that declares that it reads series must not be given a table, since it would take the
    columns for frames.
    """
    from sklearn.utils import get_tags

    try:
        tags = get_tags(estimator)
    except AttributeError:
        return None  # Anything with `fit` and `predict` may be run.
    if tags.input_tags.three_d_array and algorithm.input != "series":
        raise ValueError(
            f"{type(estimator).__name__} reads time series, but `input: {algorithm.input}` is a "
            "table. Give it `input: series`."
        )
    tasks = {"classifier": "classification", "regressor": "regression"}
    declared = tasks.get(tags.estimator_type, task)
    return None if declared == task else _left_out(declared)


class _Schedule:
    def __init__(
        self, algorithms: list[Algorithm], folds: list[Fold], limits: Limits, seed: int
    ) -> None:
        self.algorithms, self.folds, self.limits, self.seed = algorithms, folds, limits, seed
        self.queue = deque((a, f) for a in range(len(algorithms)) for f in range(len(folds)))
        # The folds finished so far, of each algorithm that has not ended.
        self.open: dict[int, dict[int, FoldResult]] = {a: {} for a in range(len(algorithms))}
        self.spent = [0.0] * len(algorithms)
        self.killed_once: set[Task] = set()

    def run(self, workers: int) -> Iterator[tuple[Algorithm, Run]]:
        with Pool(self._work, workers) as pool:
            self._submit(pool)
            while ended := pool.wait():
                algorithm = ended[0][0]
                if run := self._record(*ended):
                    del self.open[algorithm]
                    self.queue = deque(task for task in self.queue if task[0] != algorithm)
                    pool.cancel(*(task for task in pool.tasks if task[0] == algorithm))
                self._submit(pool)
                if run:
                    yield self.algorithms[algorithm], run

    def _work(self, task: Task) -> FoldResult | Run:
        algorithm, fold = self.algorithms[task[0]], self.folds[task[1]]
        # Asked here, because a user's estimator is loaded in the workers alone.
        wanted = fold.dataset.target.task
        estimator = algorithm.for_task(wanted).build_any(self.seed)
        return _refusal(algorithm, estimator, wanted) or run_fold(algorithm, fold, self.seed)

    def _submit(self, pool: Pool[Task, FoldResult | Run]) -> None:
        while self.queue and pool.has_room:
            task = self.queue.popleft()
            pool.submit(task, self.limits.seconds - self.spent[task[0]], self.limits.megabytes)

    def _record(self, task: Task, outcome: FoldResult | Run | Failure) -> Run | None:
        """Return the run of the task's algorithm, if this outcome has ended it."""
        algorithm, fold = task
        if isinstance(outcome, Run):
            return outcome
        if isinstance(outcome, Failure):
            if outcome.cause != "killed" or task in self.killed_once:
                return Run.from_failure(outcome, self.limits)
            # The kill may have been meant for the whole study, or caused by a neighbour.
            self.killed_once.add(task)
            self.queue.appendleft(task)
            return None
        finished = self.open[algorithm]
        finished[fold] = outcome
        self.spent[algorithm] += outcome.fit_seconds + outcome.predict_seconds
        if self.spent[algorithm] > self.limits.seconds:
            return Run.out_of_time(self.limits)
        if len(finished) == len(self.folds):
            return Run.from_folds([finished[f] for f in range(len(self.folds))])
        return None
