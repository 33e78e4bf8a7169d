"""What a model can be expected to do, beside guessing, and what is wrong with it if anything."""

from dataclasses import replace

import numpy as np

from metaselect.data.table import listed
from metaselect.evaluation.losses import LOSSES, Loss
from metaselect.evaluation.outcomes import Outcomes
from metaselect.models.assessment import Estimates
from metaselect.models.decision import decided

SELDOM = 0.05  # Predictions of a class, for each row that it has.


def guessing(outcomes: Outcomes, training_classes: np.ndarray) -> Outcomes:
    """Always the commonest class, or with costs the cheapest, scored by the classes' shares."""
    counts = np.bincount(training_classes, minlength=outcomes.scores.shape[1])
    shares = np.broadcast_to(counts / counts.sum(), outcomes.scores.shape)
    return decided(replace(outcomes, scores=shares), outcomes.costs)


def shortcomings(
    outcomes: Outcomes,
    expected: Estimates,
    baseline: Estimates,
    loss: Loss,
    classes: tuple[str, ...],
) -> list[str]:
    """Plain sentences, each with what to do about it."""
    found = []
    has_threshold = loss.name in ("balanced_error", "f1")
    key = loss if has_threshold else LOSSES["error"]
    own, guess = expected.get(key.name), baseline.get(key.name)
    if own and guess:
        worst = max(key.as_loss(own["low"]), key.as_loss(own["high"]))
        if worst >= key.as_loss(guess["value"]):
            found.append(_no_better(key, expected.get("auroc", {}).get("low", 0) > 0.5))
    true, said = (
        np.bincount(c, minlength=len(classes)) for c in (outcomes.truth, outcomes.decided)
    )
    if len(ignored := np.flatnonzero(said < SELDOM * true)):
        names = listed([classes[code] for code in ignored])
        remedy = "Choose the metric f1 or balanced_error, or give costs, to have it found."
        if has_threshold or loss.name == "average_precision":
            remedy = "It needs more rows of that class."
        how_often = "almost never" if said[ignored].any() else "never"
        found.append(f"The model {how_often} predicts the class {names}. {remedy}")
    return found


def _no_better(loss: Loss, can_rank: bool) -> str:
    if can_rank:
        return (
            f"In {loss.label} the model is no better than always guessing one class, though its "
            "scores do rank the rows. Use the scores, or say what mistakes cost."
        )
    return (
        "The model is no better than guessing. These attributes say too little about the class of "
        "new rows: look for better ones, or for more rows."
    )
