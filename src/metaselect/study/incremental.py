"""This module cross-validates algorithms, fitting only the repeats that the store lacks."""

import time
from collections.abc import Generator, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from metaselect.algorithms.algorithm import Algorithm
from metaselect.errors import InputError
from metaselect.evaluation.crossvalidation import cross_validate, limits_of
from metaselect.evaluation.run import Run
from metaselect.evaluation.splits import Design
from metaselect.study.code import users_paths
from metaselect.study.job import Job
from metaselect.study.runs import StoredRuns
from metaselect.study.tracing import Tracer, has_outside_cause
from metaselect.targets.target import Predictions

PROGRESS_SECONDS = 20


class Result(NamedTuple):
    """A result is an algorithm's run on a design, and where that is stored."""

    algorithm: Algorithm
    run: Run
    is_new: bool  # Whether any of it had to be fitted.
    file: Path | None


class Evaluator:
    """An evaluator gets the runs on any design of one dataset, and notes what they stand on.

    Each repeat is stored as a run of its own. Several are also stored joined, so that a run's whole
    predictions are always in one file.
    """

    def __init__(self, job: Job, checksum: str) -> None:
        self._job, self._checksum = job, checksum
        self._protocol = job.plan.protocols[str(job.dataset)]
        self._limits = limits_of(self._protocol)
        self._used: list[StoredRuns] = []
        self._reported = time.monotonic()

    @property
    def files(self) -> list[Path]:
        """The files of all the runs that were read or written."""
        return [file for stored in self._used for file in stored.files.values()]

    @property
    def helpers(self) -> dict[str, str]:
        """The checksums of the user's modules that those runs loaded."""
        return _merged(each for stored in self._used for each in stored.helpers.values())

    def results(self, data: Design, algorithms: list[Algorithm], label: str) -> Iterator[Result]:
        """Yield each algorithm's result. The `label` starts the lines that report progress."""
        whole, designs = self._stored(data), data.by_repeat()
        if len(designs) == 1:
            yield from self._with_progress(self._results(whole, algorithms), algorithms, label)
            return
        left = yield from _reuse(whole, algorithms)
        repeats, fitted = list[StoredRuns](), set()
        seconds = {algorithm.name: 0.0 for algorithm in left}
        while left:
            repeats.append(self._stored(designs[len(repeats)]))
            stage = f"{label}, repeat {len(repeats)} of {len(designs)}"
            results = self._with_progress(self._results(repeats[-1], left), left, stage)
            for algorithm, run, is_new, _ in results:
                name = algorithm.name
                fitted |= {name} if is_new else set()
                seconds[name] += run.fit_seconds + run.predict_seconds
                if seconds[name] > self._limits.seconds:  # The limit is on all repeats together.
                    run = Run.out_of_time(self._limits)
                elif run.status == "ok" and len(repeats) < len(designs):
                    continue
                elif run.status == "ok":
                    run = _join(algorithm, repeats)
                    whole.write(algorithm, run, _merged(each.helpers[name] for each in repeats))
                del seconds[name]
                yield Result(algorithm, run, name in fitted, whole.files.get(name))
            left = [algorithm for algorithm in left if algorithm.name in seconds]

    def _stored(self, data: Design) -> StoredRuns:
        self._used.append(StoredRuns(self._job, data, self._limits, self._checksum))
        return self._used[-1]

    def _with_progress(
        self, results: Iterator[Result], algorithms: list[Algorithm], label: str
    ) -> Iterator[Result]:
        for done, result in enumerate(results, 1):
            yield result
            if time.monotonic() - self._reported > PROGRESS_SECONDS:
                self._reported = time.monotonic()
                self._job.say(f"{label}: {done} of {len(algorithms)} algorithms done")

    def _results(self, stored: StoredRuns, algorithms: list[Algorithm]) -> Iterator[Result]:
        """Yield each algorithm's result on one repeat."""
        left = yield from _reuse(stored, algorithms)
        # What another study is fitting at this moment comes last, and is then likely to be stored.
        for wait in (False, True):
            with stored.claim(left, wait) as claimed:
                missing = yield from _reuse(stored, claimed)
                yield from self._fit(stored, missing)
            left = [algorithm for algorithm in left if algorithm not in claimed]

    def _fit(self, stored: StoredRuns, algorithms: list[Algorithm]) -> Iterator[Result]:
        job, batches = self._job, dict[tuple[str, ...], list[Algorithm]]()
        # A worker loads a module only once, so each of the user's estimators gets its own workers.
        for algorithm in algorithms:
            batches.setdefault(users_paths(algorithm.import_paths()), []).append(algorithm)
        settings = self._protocol, job.plan.config.seed, job.threads
        for paths, batch in sorted(batches.items()):
            tracer = Tracer(paths)
            for algorithm, run in cross_validate(stored.data, batch, *settings):
                if run.cause == "killed" and job.attempt <= job.flags.retries:
                    raise InputError(f"{algorithm.name} was {run.reason}.")
                job.plan.refuse_edited_sources()
                if not has_outside_cause(run.traceback):
                    stored.write(algorithm, run, tracer.helpers())
                yield Result(algorithm, run, True, stored.files.get(algorithm.name))


def _reuse(
    stored: StoredRuns, algorithms: list[Algorithm]
) -> Generator[Result, None, list[Algorithm]]:
    """Yield the results that are stored, and return the algorithms that have none."""
    missing = []
    for algorithm in algorithms:
        if run := stored.read(algorithm):
            yield Result(algorithm, run, False, stored.files[algorithm.name])
        else:
            missing.append(algorithm)
    return missing


def _join(algorithm: Algorithm, repeats: list[StoredRuns]) -> Run:
    """Join an algorithm's repeats. They are read again, since all runs may not fit in memory."""
    runs = [run for stored in repeats if (run := stored.read(algorithm))]
    predictions = [run.predictions for run in runs if run.predictions is not None]
    if len(predictions) < len(repeats):
        raise InputError(
            f"{algorithm.name}'s code or stored runs changed while the study was running. "
            "Run it again."
        )
    return Run(
        "ok",
        predictions=Predictions.joined(predictions),
        fit_seconds=sum(run.fit_seconds for run in runs),
        predict_seconds=sum(run.predict_seconds for run in runs),
        tuned=[chosen for run in runs for chosen in run.tuned],
        passed_over=_merged(run.passed_over for run in runs),
    )


def _merged(mappings: Iterable[dict[str, str]]) -> dict[str, str]:
    return {key: value for mapping in mappings for key, value in mapping.items()}
