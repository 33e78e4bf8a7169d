"""Score a saved model on labelled rows, and compare it with what was expected of it."""

import json
import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from metaselect.data.new_rows.reading import NewRows
from metaselect.models.predictor import Predictor
from metaselect.models.profile import shifts
from metaselect.models.verdicts import Verdict, verdict
from metaselect.targets.classes.target import Classes, rarer_of_two
from metaselect.targets.losses import LOSSES, Loss, loss_shown
from metaselect.targets.outcomes import Outcomes
from metaselect.targets.target import Target

Estimates = dict[str, dict[str, float]]  # By metric: value, and low and high of a 95% interval.


@dataclass(frozen=True, eq=False)
class Assessment:
    """This holds a model's scores on labelled rows, beside those expected in training."""

    rows: int  # Those whose target is known.
    measured: Estimates
    expected: Estimates  # Empty unless the model was verified.
    alternative: dict[str, Any] | None  # As the model has it.
    verdicts: dict[str, Verdict]  # By metric. None where the difference may be chance.
    shifted: dict[str, float]  # By column, the population stability index. The largest is first.
    notes: list[str]
    outcomes: Outcomes  # Without the rows of unseen classes, which have no score.

    # Of classes.
    positive: str | None = None  # The class that F1 and average precision are about; None for all.
    threshold: float | None = None  # The positive class's score from which a row was given it.
    confusion: pd.DataFrame | None = None  # Rows by true class, and columns by predicted class.
    unseen_classes: list[str] = field(default_factory=list)

    # Of numbers.
    coverage: float | None = None  # The share of the true values that lie in their intervals.
    nominal_coverage: float | None = None  # The share that should.
    interval_width: float | None = None  # The mean.

    def to_json(self) -> str:
        """Return everything but the row-by-row outcomes as JSON."""
        confusion = None if self.confusion is None else self.confusion.to_dict(orient="index")
        shifted = [{"attribute": name, "value": value} for name, value in self.shifted.items()]
        shown = {key: value for key, value in vars(self).items() if key != "outcomes"}
        return json.dumps(shown | {"confusion": confusion, "shifted": shifted}, indent=2)


def assess(
    model: Predictor, chunks: Iterable[NewRows], coverage: float | None = None
) -> Assessment:
    """Score a model on chunks of labelled rows, holding only their targets and scores in memory."""
    target, parts = model.schema.target, []
    coverage = target.default_coverage if coverage is None else coverage
    counts = {name: np.zeros_like(each.counts) for name, each in model.profile.items()}
    for rows in chunks:
        found, y = model.classify(rows.X, coverage), np.asarray(rows.y)
        known = y >= 0 if target.classes else ~np.isnan(y)
        weights = np.ones(len(y)) if rows.weights is None else rows.weights
        known &= weights > 0
        parts.append((y[known], found.scores[known], found.predicted[known], weights[known]))
        for name, distribution in model.profile.items():
            counts[name] += distribution.count(rows.X[name])
    truth, scores, decided, weights = map(np.concatenate, zip(*parts, strict=True))
    every = Outcomes(target, truth, scores, decided, found.score_kind)
    every = replace(every, weights=weights if len(np.unique(weights)) > 1 else None)
    own = (
        _of_numbers(every, coverage)
        if coverage
        else _of_classes(every, list(rows.new_classes), model.metric)
    )
    notes = list(rows.notes)
    if every.weights is not None and target.classes:
        notes.append("The metrics are weighted, but the confusions count each row once.")
    if not model.profile:
        notes.append("This model has no record of its columns' distributions to find a shift by.")
    return Assessment(
        rows=len(truth),
        expected=model.expected or {},
        alternative=model.alternative,
        verdicts=_verdicts(model, own["measured"]),
        shifted=shifts(model.profile, counts),
        notes=notes,
        threshold=model.threshold,
        **own,
    )


def _of_classes(every: Outcomes, unseen: list[str], metric: str | None) -> dict[str, Any]:
    target, truth = every.target, every.truth
    if target.positive is None and target.width == 2:  # Format 1 did not record one.
        target = Classes(target.classes, target.name, target.costs, rarer_of_two(truth[truth < 2]))
    every, known = replace(every, target=target), list(target.classes)
    outcomes = every.take(truth < target.width)
    cells = np.bincount(truth * len(known) + every.decided, None, len(known + unseen) * len(known))
    return {
        "outcomes": outcomes,
        "measured": estimates(outcomes) | _of_decisions(every, len(unseen), metric),
        "positive": None if target.positive is None else known[target.positive],
        "confusion": pd.DataFrame(cells.reshape(-1, len(known)), known + unseen, known),
        "unseen_classes": unseen,
    }


def _of_numbers(every: Outcomes, coverage: float) -> dict[str, Any]:
    _, low, high = every.scores.T
    outcomes = replace(every, scores=every.scores[:, :1])
    return {
        "outcomes": outcomes,
        "measured": estimates(outcomes),
        "coverage": float(every.evened((low <= every.truth) & (every.truth <= high)).mean()),
        "nominal_coverage": coverage,
        "interval_width": float(every.evened(high - low).mean()),
    }


def losses_of(target: Target, metric: str | None = None) -> list[Loss]:
    """Return the built-in losses that are reported of a model that was chosen by this metric."""
    names = *target.metrics, *[metric] * (metric in LOSSES), *target.reported
    return [loss_shown(str(name)) for name in dict.fromkeys(names)]


def estimates(outcomes: Outcomes, losses: Iterable[Loss] = ()) -> Estimates:
    """Estimate these losses, or by default the target's, and leave out those that are undefined."""
    losses = losses or losses_of(outcomes.target)
    found = {loss.name: loss.estimate(outcomes) for loss in losses}
    return {
        name: {"value": each.value, "low": each.low, "high": each.high}
        for name, each in found.items()
        if not math.isnan(each.value)
    }


def _verdicts(model: Predictor, measured: Estimates) -> dict[str, Verdict]:
    futures = [model.expected or {}, model.alternative["expected"] if model.alternative else {}]
    return {
        name: verdict(loss_shown(name), found, [each[name] for each in futures if name in each])
        for name, found in measured.items()
    }


def _of_decisions(every: Outcomes, n_unseen: int, metric: str | None) -> Estimates:
    """Estimate the metrics that count a class unseen in training as a mistake that costs 1."""
    known = every.target
    costs = None if known.costs is None else np.pad(known.costs, (0, n_unseen), constant_values=1)
    target = Classes(known.classes, known.name, costs, known.positive)
    losses = [loss for loss in losses_of(target, metric) if loss.needs == "decisions"]
    return estimates(replace(every, target=target), losses)
