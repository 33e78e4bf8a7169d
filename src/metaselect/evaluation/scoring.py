"""What a run's out-of-fold predictions are worth."""

from dataclasses import replace
from typing import Any

from metaselect.evaluation.losses import LOSSES
from metaselect.evaluation.outcomes import Outcomes
from metaselect.evaluation.run import Run
from metaselect.evaluation.splits import Design


def score(run: Run, design: Design) -> dict[str, Any]:
    """A run's row of the error table, but for what depends on the other algorithms."""
    row: dict[str, Any] = {"status": run.status, "reason": run.reason}
    if run.predictions is None:
        return row
    outcomes = Outcomes.of(design.dataset, design.tested_rows, run.predictions)
    # Norm_error is defined by StatLog's standard error, which knows no groups.
    outcomes = replace(outcomes, groups=None)
    for name, loss in LOSSES.items():
        estimate = loss.estimate(outcomes)
        row |= {name: estimate.value, f"{name}_se": estimate.standard_error}
    trained = sum(len(split.train) for split in design.splits)
    return row | {
        "fit_seconds": run.fit_seconds,
        "predict_seconds": run.predict_seconds,
        "fit_seconds_per_1000": 1000 * run.fit_seconds / trained,
        "predict_seconds_per_1000": 1000 * run.predict_seconds / len(outcomes.truth),
    }
