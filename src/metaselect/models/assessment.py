"""Score a saved model on labelled rows, and compare it with what was expected of it."""

import json
import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from metaselect.data.new_rows.reading import NewRows
from metaselect.models.predictor import Predictor
from metaselect.models.profile import shifts
from metaselect.models.verdicts import Verdict, verdict
from metaselect.targets.classes.target import Classes, rarer_of_two
from metaselect.targets.losses import LOSSES, Loss
from metaselect.targets.outcomes import Outcomes

Estimates = dict[str, dict[str, float]]  # By metric: value, and low and high of a 95% interval.


@dataclass(frozen=True, eq=False)
class Assessment:
    """This holds a model's scores on labelled rows, beside those expected in training."""

    rows: int  # Those that have a class.
    measured: Estimates
    expected: Estimates  # Empty unless the model was verified.
    alternative: dict[str, Any] | None  # As the model has it.
    verdicts: dict[str, Verdict]  # By metric. None where the difference may be chance.
    positive: str | None  # The class that F1 and average precision are about; None for all.
    confusion: pd.DataFrame  # Rows by true class, and columns by predicted class.
    unseen_classes: list[str]
    shifted: dict[str, float]  # By column, the population stability index. The largest is first.
    notes: list[str]
    outcomes: Outcomes  # Without the rows of unseen classes, which have no score.

    def to_json(self) -> str:
        """Return everything but the row-by-row outcomes as JSON."""
        confusion = self.confusion.to_dict(orient="index")
        shifted = [{"attribute": name, "value": value} for name, value in self.shifted.items()]
        shown = {key: value for key, value in vars(self).items() if key != "outcomes"}
        return json.dumps(shown | {"confusion": confusion, "shifted": shifted}, indent=2)


def assess(model: Predictor, chunks: Iterable[NewRows]) -> Assessment:
    """Score a model on chunks of labelled rows, holding only their classes and scores in memory."""
    parts = []
    counts = {name: np.zeros_like(each.counts) for name, each in model.profile.items()}
    for rows in chunks:
        found, y = model.classify(rows.X), np.asarray(rows.y)
        parts.append((y[y >= 0], found.scores[y >= 0], found.predicted[y >= 0]))
        for name, distribution in model.profile.items():
            counts[name] += distribution.count(rows.X[name])
    truth, scores, decided = map(np.concatenate, zip(*parts, strict=True))
    target = model.schema.target
    if target.positive is None and len(target.classes) == 2:  # Format 1 did not record one.
        target = Classes(target.classes, target.name, target.costs, rarer_of_two(truth[truth < 2]))
    every, positive = Outcomes(target, truth, scores, decided, found.score_kind), target.positive
    outcomes = every.take(truth < target.width)
    unseen, known = list(rows.new_classes), list(target.classes)
    cells = np.bincount(truth * len(known) + decided, minlength=len(known + unseen) * len(known))
    notes = list(rows.notes)
    if not model.profile:
        notes.append("This model has no record of its columns' distributions to find a shift by.")
    measured = estimates(outcomes) | _of_decisions(every, len(unseen))
    return Assessment(
        rows=len(truth),
        measured=measured,
        expected=model.expected or {},
        alternative=model.alternative,
        verdicts=_verdicts(model, measured),
        positive=None if positive is None else known[positive],
        confusion=pd.DataFrame(cells.reshape(-1, len(known)), known + unseen, known),
        unseen_classes=unseen,
        shifted=shifts(model.profile, counts),
        notes=notes,
        outcomes=outcomes,
    )


def estimates(outcomes: Outcomes, losses: Iterable[Loss] = ()) -> Estimates:
    """Estimate these losses, or by default the target's, and leave out those that are undefined."""
    losses = losses or [LOSSES[name] for name in outcomes.target.metrics]
    found = {loss.name: loss.estimate(outcomes) for loss in losses}
    return {
        name: {"value": each.value, "low": each.low, "high": each.high}
        for name, each in found.items()
        if not math.isnan(each.value)
    }


def _verdicts(model: Predictor, measured: Estimates) -> dict[str, Verdict]:
    futures = [model.expected or {}, model.alternative["expected"] if model.alternative else {}]
    return {
        name: verdict(LOSSES[name], found, [each[name] for each in futures if name in each])
        for name, found in measured.items()
    }


def _of_decisions(every: Outcomes, n_unseen: int) -> Estimates:
    """Estimate the metrics that count a class unseen in training as a mistake that costs 1."""
    known = every.target
    costs = None if known.costs is None else np.pad(known.costs, (0, n_unseen), constant_values=1)
    target = Classes(known.classes, known.name, costs, known.positive)
    losses = [loss for loss in LOSSES.values() if loss.needs == "decisions"]
    return estimates(replace(every, target=target), losses)
