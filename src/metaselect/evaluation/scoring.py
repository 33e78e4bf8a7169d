"""What a run's out-of-fold predictions are worth."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from metaselect.evaluation.run import Run
from metaselect.evaluation.splits import Design
from metaselect.evaluation.yardstick import Parts, cross_validated_loss
from metaselect.numerics.resampling import deal_folds
from metaselect.targets.classes.calibration import held_out_probabilities
from metaselect.targets.losses import LOSSES, Loss
from metaselect.targets.outcomes import Outcomes
from metaselect.targets.target import Predictions

CALIBRATION_PARTS = 5


def by_need(predictions: Predictions, design: Design) -> dict[str, Outcomes]:
    """Return a run's outcomes in the form that each kind of loss needs."""
    outcomes = design.dataset.outcomes(design.tested_rows, predictions)
    # Norm_error is defined by StatLog's standard error, which knows no groups.
    outcomes = replace(outcomes, groups=None)
    return {
        "decisions": outcomes,
        "values": outcomes,
        # Votes rank the rows too, though coarsely: those chosen come before the rest.
        "ranking": replace(outcomes, score_kind="margin"),
        "probabilities": _with_probabilities(outcomes, design),
    }


def score(
    run: Run, design: Design, further: Sequence[Loss] = (), ranking: Loss | None = None
) -> dict[str, Any]:
    """Return a run's row of the error table, except for what depends on the other algorithms.

    It has the target's metrics and the `further` ones. With a `ranking` loss, it also has that loss
    `by_fold`, and `by_part` for the yardstick.
    """
    row: dict[str, Any] = {"status": run.status, "reason": run.reason}
    if run.predictions is None:
        return row
    forms = by_need(run.predictions, design)
    outcomes = forms["decisions"]
    if ranking:
        folds, parts = parts_of(design)
        row["by_fold"] = row["by_part"] = folds.losses(forms[ranking.needs], ranking).tolist()
        if parts is not folds:
            row["by_part"] = parts.losses(forms[ranking.needs], ranking).tolist()
    for loss in (*(LOSSES[name] for name in outcomes.target.metrics), *further):
        estimate = loss.estimate(forms[loss.needs])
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


def parts_of(design: Design) -> tuple[Parts, Parts]:
    """Return the design's folds, and the parts on which the yardstick chooses."""
    sizes, rows = [len(split.test) for split in design.splits], design.tested_rows
    repeats = np.array([split.repeat for split in design.splits])
    folds, dataset = Parts(np.repeat(np.arange(len(sizes)), sizes), repeats), design.dataset
    return folds, folds.to_choose_on(rows, dataset.strata[rows], dataset.dependence.take(rows))


def yardstick(rows: Iterable[dict[str, Any]], design: Design, ranking: Loss) -> float:
    """Return the loss of choosing among scored runs by cross-validation."""
    rows, (_, parts) = [row for row in rows if "by_part" in row], parts_of(design)
    losses = ranking.as_loss(np.array([row[ranking.name] for row in rows]))
    by_part = np.reshape([row["by_part"] for row in rows], (len(rows), len(parts.repeats)))
    sizes = np.bincount(parts.codes, design.dataset.guessing(design.tested_rows).weights)
    return cross_validated_loss(losses, by_part, sizes, parts.repeats)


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
