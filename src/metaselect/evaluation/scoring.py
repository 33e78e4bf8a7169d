"""What a run's out-of-fold predictions are worth."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from metaselect.evaluation.run import Run
from metaselect.evaluation.splits import Design
from metaselect.numerics.resampling import deal_folds
from metaselect.targets.classes.calibration import held_out_probabilities
from metaselect.targets.losses import LOSSES, Loss
from metaselect.targets.outcomes import Outcomes

CALIBRATION_PARTS = 5


def score(run: Run, design: Design, further: Sequence[Loss] = ()) -> dict[str, Any]:
    """Return a run's row of the error table, except for what depends on the other algorithms.

    It has the target's metrics and the `further` ones.
    """
    row: dict[str, Any] = {"status": run.status, "reason": run.reason}
    if run.predictions is None:
        return row
    outcomes = design.dataset.outcomes(design.tested_rows, run.predictions)
    # Norm_error is defined by StatLog's standard error, which knows no groups.
    outcomes = replace(outcomes, groups=None)
    by_need = {
        "decisions": outcomes,
        "values": outcomes,
        # Votes rank the rows too, though coarsely: those chosen come before the rest.
        "ranking": replace(outcomes, score_kind="margin"),
        "probabilities": _with_probabilities(outcomes, design),
    }
    for loss in (*(LOSSES[name] for name in outcomes.target.metrics), *further):
        estimate = loss.estimate(by_need[loss.needs])
        row |= {loss.name: estimate.value, f"{loss.name}_se": estimate.standard_error}
    trained = sum(len(split.train) for split in design.splits)
    return row | {
        "score_kind": outcomes.score_kind,
        "note": run.note,
        "fit_seconds": run.fit_seconds,
        "predict_seconds": run.predict_seconds,
        "fit_seconds_per_1000": 1000 * run.fit_seconds / trained,
        "predict_seconds_per_1000": 1000 * run.predict_seconds / len(outcomes.truth),
    }


def _with_probabilities(outcomes: Outcomes, design: Design) -> Outcomes:
    """Calibrate margins or votes, and leave an estimator's own probabilities or values as they are.

    The tested rows are dealt into parts afresh, since the design may have one fold or thousands.
    A row's repeats share a part, and so do the rows of a group.
    """
    if outcomes.score_kind in ("probability", "value"):
        return outcomes
    rows, positions = np.unique(design.tested_rows, return_inverse=True)
    y, dependence = design.dataset.y[rows], design.dataset.dependence.take(rows)
    parts = deal_folds(y, CALIBRATION_PARTS, np.random.default_rng(0), dependence)[positions]
    if len(np.unique(parts)) < 2:
        return outcomes
    drifts = dependence.order is not None
    scores = held_out_probabilities(
        outcomes.scores, outcomes.score_kind, outcomes.truth, parts, drifts, outcomes.weights
    )
    return replace(outcomes, scores=scores, score_kind="probability")
