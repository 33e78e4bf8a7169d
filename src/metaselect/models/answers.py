"""Build the table of predictions: the kept columns, the class, its scores and the reasons."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from metaselect.data.dataset import text_columns
from metaselect.data.new_rows.reading import NewRows
from metaselect.errors import InputError
from metaselect.models.predictor import Predictor
from metaselect.models.reasons import largest_effects, largest_word_effects
from metaselect.models.words import shortened
from metaselect.numerics.probabilities import softmax
from metaselect.targets.losses import quantity

NO_EFFECT = 1e-9
WORDS = 3  # Named for a text,
MIN_WORD_SHARE = 0.05  # if their effect is this share of the strongest word's.


def columns_shown(model: Predictor, keep: list[str], reasons: int) -> list[str]:
    """Return the columns that `answer` needs as they were written."""
    if reasons < 0:
        raise InputError(f"reasons must be 0 or more, not {reasons}.")
    return keep + (model.schema.names if reasons and not model.schema.is_temporal else [])


def answer(
    model: Predictor,
    rows: NewRows,
    labels: Any,
    keep: list[str],
    reasons: int,
    coverage: float | None = None,
) -> pd.DataFrame:
    """Return a row of predictions for each of `rows`, with the class taken from `labels`.

    Reasons are effects on the positive class's score, or if there is none on the predicted class's.
    """
    target = model.schema.target
    found = model.classify(rows.X, target.default_coverage if coverage is None else coverage)
    columns: dict[str, Any] = target.columns(found, labels)
    if reasons:
        explained = found.predicted
        if target.positive is not None or not target.classes:
            explained = np.full(len(rows.X), target.positive or 0)
        columns |= _reasons(model, rows, explained, reasons)
    taken = {*columns, rows.X.index.name} if model.schema.is_temporal else set(columns)
    kept = {new: rows.as_written[name] for name, new in _kept_names(keep, taken).items()}
    answers = pd.DataFrame(kept | columns, rows.X.index, copy=False)
    return answers.reset_index() if model.schema.is_temporal and answers.index.name else answers


def probabilities(model: Predictor, table: pd.DataFrame) -> np.ndarray:
    """Return a column per class, sorted by value. Margins go through a softmax."""
    found = model.classify(table)
    # The model sorts its classes as text, which puts 10 before 2.
    scores = found.scores[:, np.argsort(model.labels)]
    return softmax(scores) if found.score_kind == "margin" else scores


def _kept_names(keep: list[str], taken: set[str]) -> dict[str, str]:
    """Give each kept column a name of its own, since a file may hold earlier predictions."""
    names: dict[str, str] = {}
    for name in dict.fromkeys(keep):
        new = name
        while new in taken or new in names.values() or (new != name and new in keep):
            new = f"kept_{new}"
        names[name] = new
    return names


def _reasons(
    model: Predictor, rows: NewRows, classes: np.ndarray, count: int
) -> dict[str, list[str]]:
    """Return cells such as `tenure = 2 (+0.21)`, which are empty once no attribute matters.

    A text is shown by its strongest words, as in `review: late +0.3, broken +0.12 (+0.45)`.
    """

    def score(table: pd.DataFrame) -> np.ndarray:
        return model.classify(table).scores

    positions, effects = largest_effects(score, rows.X, classes, model.profile, count)
    names, least = list(rows.X), NO_EFFECT * model.schema.target.scale
    words = {}
    for name in text_columns(rows.X):
        is_reason = (positions == names.index(name)) & (np.abs(effects) >= least)
        own = np.flatnonzero(is_reason.any(axis=1))
        found = largest_word_effects(score, rows.X.iloc[own], classes[own], name, WORDS)
        words[name] = dict(zip(own.tolist(), found, strict=True))
    signed = partial(effect_text, has_classes=bool(model.schema.target.classes))

    def reason(row: int, rank: int) -> str:
        if rank >= len(names) or abs(effect := effects[row, rank]) < least:
            return ""
        name = names[positions[row, rank]]
        if name in words:
            value = _listed(words[name][row], least, signed)
        else:
            value = "" if model.schema.is_temporal else _shown(rows.as_written[name][row])
        return f"{name}{value} ({signed(effect)})"

    every = range(len(classes))
    return {f"reason_{rank + 1}": [reason(row, rank) for row in every] for rank in range(count)}


def effect_text(effect: float, has_classes: bool) -> str:
    """Write an effect on a class's score, or on a number, with its sign and two digits."""
    return ("+" if effect > 0 else "") + (f"{effect:.2g}" if has_classes else quantity(effect, 2))


def _listed(words: dict[str, float], least: float, signed: Callable[[float], str]) -> str:
    least = max(least, MIN_WORD_SHARE * max(map(abs, words.values()), default=0))
    named = [f"{shortened(word)} {signed(e)}" for word, e in words.items() if abs(e) >= least]
    return f": {', '.join(named)}" if named else ""


def _shown(value: str) -> str:
    return f" = {shortened(value)}" if value.strip() else " is missing"
