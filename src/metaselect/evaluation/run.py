"""The outcome of cross-validating one algorithm on one dataset."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from metaselect.evaluation.fitting import FoldResult
from metaselect.evaluation.pool import Failure
from metaselect.targets.target import Predictions


class Limits(NamedTuple):
    """The time and the memory that one algorithm may take on one dataset."""

    seconds: float = math.inf  # Per algorithm, over all its folds.
    megabytes: float = math.inf  # Per fit.


@dataclass(frozen=True, eq=False)
class Run:
    """The out-of-fold predictions of one algorithm on one dataset, or the reason it has none."""

    status: str  # "ok", "failed", "timeout" or "skipped".
    reason: str = ""
    predictions: Predictions | None = None  # Fold after fold.
    fit_seconds: float = math.nan
    predict_seconds: float = math.nan
    cause: str = ""  # Of a failure; see `Failure`.
    limit: float = math.inf  # The limit in force, where time or memory was the cause.
    traceback: str = ""  # Of an estimator that raised, for the log.
    tuned: Sequence[dict[str, Any]] = ()  # What each fold's fit chose.
    # The error of each combination that tuning had to pass over in some fold, by its label.
    passed_over: dict[str, str] = field(default_factory=dict)

    @classmethod
    def from_folds(cls, results: list[FoldResult]) -> "Run":
        """Return the run that joins the results of all the folds."""
        predictions = Predictions.joined([result.predictions for result in results])
        fit_seconds = sum(result.fit_seconds for result in results)
        predict_seconds = sum(result.predict_seconds for result in results)
        tuned = [result.tuned for result in results if result.tuned]
        passed_over = {k: v for result in results for k, v in result.passed_over.items()}
        seconds = fit_seconds, predict_seconds
        return cls("ok", "", predictions, *seconds, tuned=tuned, passed_over=passed_over)

    @classmethod
    def from_failure(cls, failure: Failure, limits: Limits) -> "Run":
        """Return the run of an algorithm that failed in some fold."""
        if failure.cause == "time":
            return cls.out_of_time(limits)
        if failure.cause == "error":
            return cls("failed", failure.reason, cause="error", traceback=failure.traceback)
        setting = " (evaluation.memory_mb)" if failure.cause == "memory" else ""
        return cls("failed", failure.reason + setting, cause=failure.cause, limit=limits.megabytes)

    @classmethod
    def out_of_time(cls, limits: Limits) -> "Run":
        """Return the run of an algorithm that passed the time limit."""
        reason = f"passed the time limit of {limits.seconds:g} s (evaluation.timeout_s)"
        return cls("timeout", reason, cause="time", limit=limits.seconds)

    @property
    def note(self) -> str:
        """What the user should know about a run that has a result, or an empty string."""
        if not self.passed_over:
            return ""
        error, *others = self.passed_over.values()
        labels = "; ".join(self.passed_over)
        culprit = "The first" if others else "It"
        cause = " ".join(error.split())
        return f"Tuning passed over {labels[:300]}. {culprit} raised {cause[:300]}"

    def under(self, limits: Limits) -> "Run | None":
        """Return what a new run would give under these limits, or None if that is unknown."""
        if self.limit < (limits.seconds if self.cause == "time" else limits.megabytes):
            return None
        if self.cause == "time" or self.fit_seconds + self.predict_seconds > limits.seconds:
            return Run.out_of_time(limits)
        return self
