"""Build the table of predictions: the kept columns, the class, its scores and the reasons."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from metaselect.data.new_rows.reading import NewRows
from metaselect.errors import InputError
from metaselect.models.predictor import Predictor
from metaselect.models.reasons import largest_effects
from metaselect.targets.losses import quantity

NO_EFFECT = 1e-9
MAX_SHOWN = 40  # Characters of a value, which may be free text.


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
    """Return a row of predictions for each of `rows`, with the class taken from `labels`."""
    target = model.schema.target
    found = model.classify(rows.X, target.default_coverage if coverage is None else coverage)
    columns: dict[str, Any] = target.columns(found, labels)
    if reasons:
        explained = found.predicted if target.classes else np.zeros(len(rows.X), np.int64)
        columns |= _reasons(model, rows, explained, reasons)
    taken = {*columns, rows.X.index.name} if model.schema.is_temporal else set(columns)
    kept = {new: rows.as_written[name] for name, new in _kept_names(keep, taken).items()}
    answers = pd.DataFrame(kept | columns, rows.X.index, copy=False)
    return answers.reset_index() if model.schema.is_temporal and answers.index.name else answers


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
    """Return cells such as `tenure = 2 (+0.21)`, which are empty once no attribute matters."""
    positions, effects = largest_effects(
        lambda table: model.classify(table).scores, rows.X, classes, model.profile, count
    )
    names, scale = list(rows.X), model.schema.target.scale
    text = "{:.2g}".format if model.schema.target.classes else partial(quantity, digits=2)

    def reason(row: int, rank: int) -> str:
        if rank >= len(names) or abs(effect := effects[row, rank]) < NO_EFFECT * scale:
            return ""
        name = names[positions[row, rank]]
        value = "" if model.schema.is_temporal else _shown(rows.as_written[name][row])
        return f"{name}{value} ({'+' if effect > 0 else ''}{text(effect)})"

    every = range(len(classes))
    return {f"reason_{rank + 1}": [reason(row, rank) for row in every] for rank in range(count)}


def _shown(value: str) -> str:
    if not value.strip():
        return " is missing"
    return f" = {value}" if len(value) <= MAX_SHOWN else f" = {value[: MAX_SHOWN - 1]}…"
