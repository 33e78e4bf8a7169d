"""Every algorithm on every fold, spread over worker processes and held to its limits."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from multiprocessing.connection import wait

import psutil

from metaselect.algorithms.algorithm import Algorithm
from metaselect.evaluation.fitting import FoldResult, run_fold
from metaselect.evaluation.folds import Fold, prepare_folds
from metaselect.evaluation.protocol import Protocol
from metaselect.evaluation.run import Limits, Run, out_of_memory, out_of_time
from metaselect.evaluation.splits import Design
from metaselect.evaluation.warmup import warm_up
from metaselect.evaluation.worker import Failure, Worker

POLL_SECONDS = 0.05

Task = tuple[int, int]  # Positions of an algorithm and a fold.


def limits_of(protocol: Protocol) -> Limits:
    half_the_machine = psutil.virtual_memory().total // 2**31 * 1024 or 512
    return Limits(protocol.timeout_s or math.inf, protocol.memory_mb or half_the_machine)


def cross_validate(
    design: Design, algorithms: Sequence[Algorithm], protocol: Protocol, seed: int, workers: int = 1
) -> Iterator[tuple[Algorithm, Run]]:
    """Each algorithm with its run, as soon as that ends."""
    runnable = []
    for algorithm in algorithms:
        if algorithm.series_only and not design.dataset.is_temporal:
            yield algorithm, Run("skipped", "applies to time series only")
        else:
            runnable.append(algorithm)
    if runnable:
        kinds = {algorithm.input for algorithm in runnable}
        folds = prepare_folds(design.dataset, design.splits, kinds, protocol.imputation, seed)
        warm_up(runnable)
        yield from _Schedule(runnable, folds, limits_of(protocol), seed).run(workers)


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
        self.busy: list[Worker] = []
        self.idle: list[Worker] = []

    def run(self, workers: int) -> Iterator[tuple[Algorithm, Run]]:
        try:
            while self.open:
                self._start_tasks(workers)
                ready = wait([worker.connection for worker in self.busy], POLL_SECONDS)
                for worker in list(self.busy):
                    if worker in self.busy and (run := self._check(worker, ready)):
                        yield self._end(worker.task[0]), run
        finally:
            for worker in self.busy + self.idle:
                worker.stop()

    def _work(self, task: Task) -> FoldResult:
        return run_fold(self.algorithms[task[0]], self.folds[task[1]], self.seed)

    def _start_tasks(self, workers: int) -> None:
        while self.queue and len(self.busy) < workers:
            self.busy.append(self.idle.pop() if self.idle else Worker(self._work))
            self.busy[-1].start(self.queue.popleft())

    def _check(self, worker: Worker, ready: list) -> Run | None:
        """The run of the worker's algorithm, if its task has just ended that run."""
        algorithm, fold = worker.task
        if worker.connection not in ready:
            breach = self._breach(worker)
            return breach and Run.from_failure(breach, self.limits)
        outcome = worker.result()
        if isinstance(outcome, Failure):
            if outcome.cause != "killed" or worker.task in self.killed_once:
                return Run.from_failure(outcome, self.limits)
            # The kill may have been meant for the whole study, or caused by a neighbour.
            self.killed_once.add(worker.task)
            self.queue.appendleft(worker.task)
            self._dismiss(worker)
            return None
        self.busy.remove(worker)
        self.idle.append(worker)
        finished = self.open[algorithm]
        finished[fold] = outcome
        self.spent[algorithm] += outcome.fit_seconds + outcome.predict_seconds
        if self.spent[algorithm] > self.limits.seconds:
            return Run.from_failure(out_of_time(self.limits), self.limits)
        if len(finished) == len(self.folds):
            return Run.from_folds([finished[f] for f in range(len(self.folds))])
        return None

    def _breach(self, worker: Worker) -> Failure | None:
        if self.spent[worker.task[0]] + worker.seconds() > self.limits.seconds:
            return out_of_time(self.limits)
        return out_of_memory(self.limits) if worker.megabytes() > self.limits.megabytes else None

    def _end(self, algorithm: int) -> Algorithm:
        del self.open[algorithm]
        self.queue = deque(task for task in self.queue if task[0] != algorithm)
        for worker in [worker for worker in self.busy if worker.task[0] == algorithm]:
            self._dismiss(worker)
        return self.algorithms[algorithm]

    def _dismiss(self, worker: Worker) -> None:
        self.busy.remove(worker)
        worker.stop()
