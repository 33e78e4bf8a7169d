"""The user's attributes in words: which way each moves the model, and the readable rules."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd

from metaselect.advice.explanation.importance import Importance
from metaselect.advice.explanation.readable import Condition, Rule
from metaselect.data.dataset import Dataset

SHOWN = 6  # Attributes.
LEAST_IMPORTANCE = 0.003
BANDS = 5
FEWEST_SWAPS = 12  # Into a band.
LEAST_EVIDENCE = 20  # A chi-square that noise hardly reaches, in any of many classes.
WOBBLE = 0.2  # The share of its range by which a trend may run backwards.
MOST_NAMES = 6


@dataclass(frozen=True, eq=False)
class Effect:
    attribute: str
    of_class: str
    chances: pd.Series  # By band of values.
    trend: Literal["more", "less"] | None  # How likely higher values make the class.


def effects(found: list[Importance], dataset: Dataset, positive: int | None) -> list[Effect]:
    """Partial dependence (Friedman, 2001), from the swaps that measured the importance.

    Each is on the positive class, or else on the class that the attribute moves most clearly.
    """
    shares = np.bincount(dataset.y, minlength=len(dataset.target.classes)) / len(dataset.y)
    shown = []
    for each in found[:SHOWN]:
        column = dataset.X[each.attribute]
        is_nominal = isinstance(column.dtype, pd.CategoricalDtype)
        if each.value < LEAST_IMPORTANCE or not (is_nominal or column.dtype.kind == "f"):
            continue
        bands = _bands(column, dataset).array.take(each.donors)
        shifts, evidence = _by_band(each, bands)
        code = evidence.argmax() if positive is None else positive
        if len(shifts) < 2 or evidence[code] < LEAST_EVIDENCE:
            continue
        chances = (shares[code] + shifts[code]).clip(0, 1)
        if is_nominal:
            chances = chances.sort_values(ascending=False)
        trend = None if is_nominal else _trend(chances.drop("missing", errors="ignore").to_numpy())
        shown.append(Effect(each.attribute, dataset.target.classes[code], chances, trend))
    return shown


def _by_band(swaps: Importance, bands: pd.Categorical) -> tuple[pd.DataFrame, np.ndarray]:
    """Each class's mean shift by band, and the chi-square of those against the swaps' own noise."""
    weights = pd.Series(swaps.weights).groupby(bands)
    sums = pd.DataFrame(swaps.shifts * swaps.weights[:, None]).groupby(bands).sum()
    kept = weights.size() >= FEWEST_SWAPS
    shifts = sums.div(weights.sum(), axis=0)[kept]
    variance = np.average(swaps.shifts**2, axis=0, weights=swaps.weights) + 1e-12
    return shifts, weights.size()[kept].to_numpy() @ shifts.to_numpy() ** 2 / variance


def _bands(column: pd.Series, dataset: Dataset) -> pd.Series:
    """Each row's band, by name: the commonest values, or ranges of about as many rows each."""
    if column.dtype.kind != "f":
        names = column.value_counts().index[: BANDS + 1]
        bands = column.cat.set_categories(names)
    else:
        codes, values = pd.factorize(column, sort=True)
        if len(values) > BANDS:
            cuts = column.quantile(np.arange(1, BANDS) / BANDS, interpolation="lower").unique()
            cuts = np.union1d(cuts[cuts < values[-1]], values[-2:-1] if len(cuts) == 1 else [])
            codes = np.where(codes < 0, -1, np.searchsorted(cuts, column))
        ends = column.groupby(codes).agg(["min", "max"]).drop(-1, errors="ignore")
        # The fewest digits that tell the bands apart.
        for digits in 3, 6, 17:
            word = partial(_value, column.name, dataset, digits)
            names = [" to ".join(dict.fromkeys(map(word, pair))) for pair in ends.to_numpy()]
            if len({word(low) for low in ends["min"]}) == len(ends):
                break
        named = pd.Series(names, ends.index).reindex(codes).to_numpy()
        bands = pd.Series(pd.Categorical(named, list(dict.fromkeys(names))))
    if "missing" in bands.cat.categories:
        return bands
    return bands.cat.add_categories("missing").mask(column.isna(), "missing")


def _trend(chances: np.ndarray) -> Literal["more", "less"] | None:
    if len(chances) < 2 or not (slack := WOBBLE * np.ptp(chances)):
        return None
    if (np.maximum.accumulate(chances) - chances).max() < slack:
        return "more"
    return "less" if (chances - np.minimum.accumulate(chances)).max() < slack else None


def rule_rows(rules: list[Rule], dataset: Dataset, positive: int | None) -> list[dict[str, Any]]:
    """With a positive class, the rules in which it is commonest come first."""
    total = sum(rule.counts.sum() for rule in rules)
    rows = [
        {
            "conditions": {a: _phrase(a, dataset, test) for a, test in rule.conditions.items()},
            "decided": dataset.target.classes[rule.decided],
            "covered": rule.counts.sum() / total,
            "share": rule.counts[rule.decided if positive is None else positive]
            / rule.counts.sum(),
        }
        for rule in rules
    ]
    return sorted(rows, key=lambda row: -row["covered" if positive is None else "share"])


def _phrase(attribute: str, dataset: Dataset, test: Condition) -> str:
    if isinstance(test, list):
        others = dataset.X[attribute].cat.categories.difference(test)
        if len(test) > 2 and 0 < len(others) < len(test):
            return f"is not {_either(list(others))}"
        return f"is {_either(test)}"
    sides = zip((">", "≤"), test, strict=True)
    bounds = [f"{s} {_value(attribute, dataset, 6, cut)}" for s, cut in sides if np.isfinite(cut)]
    return " and ".join(bounds)


def _either(names: list[str]) -> str:
    if len(names) > MOST_NAMES:
        names = [*names[: MOST_NAMES - 1], f"one of {len(names) - MOST_NAMES + 1} more"]
    return " or ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _value(attribute: str, dataset: Dataset, digits: int, value: float) -> str:
    """A number to so many digits but with its whole part whole, or a date."""
    if attribute in dataset.X.attrs.get("dates", ()):
        return (
            str(np.datetime64(round(value * 86400), "s"))
            .replace("T", " ")
            .removesuffix(" 00:00:00")
        )
    digits = max(digits, len(f"{abs(value):.0f}"))
    return np.format_float_positional(value, digits, fractional=False, trim="-").replace("-", "−")
