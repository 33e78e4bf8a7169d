"""The user's attributes in words: which way each moves the model, and the readable rules."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd

from metaselect.advice.explanation.importance import Importance
from metaselect.advice.explanation.readable import Condition, Rule
from metaselect.data.dataset import Dataset
from metaselect.targets.losses import target_value

SHOWN = 6  # Attributes.
BANDS = 5
FEWEST_SWAPS = 12  # Into a band.
LEAST_EVIDENCE = 20  # A chi-square that noise hardly reaches, in any of many classes.
WOBBLE = 0.2  # The share of its range by which a trend may run backwards.
MOST_NAMES = 6


@dataclass(frozen=True, eq=False)
class Effect:
    """How the model's score changes with one attribute."""

    attribute: str
    subject: str  # The class, or the numeric target, that it moves.
    scores: pd.Series  # The model's mean chance or prediction, by band of values.
    trend: Literal["more", "less"] | None  # What higher values do to the score.

    @property
    def bars(self) -> pd.Series:
        """The scores as lengths of at most 1, measured from 0 or from below the least."""
        lengths = self.scores - min(1.1 * self.scores.min(), 0)
        return lengths / (lengths.max() or 1)


def effects(found: list[Importance], dataset: Dataset, positive: int | None) -> list[Effect]:
    """Partial dependence (Friedman, 2001), from the swaps that measured the importance.

    Each is on the positive class, or else on the class that the attribute moves most clearly.
    """
    target, usual = dataset.target, dataset.target.baseline(dataset.y, dataset.weights)
    shown = []
    for each in [each for each in found if each.is_clear][:SHOWN]:
        column = dataset.X[each.attribute]
        is_nominal = isinstance(column.dtype, pd.CategoricalDtype)
        if not (is_nominal or column.dtype.kind == "f"):
            continue
        bands = _bands(column, dataset).array.take(each.donors)
        shifts, evidence = _by_band(each, bands)
        code = evidence.argmax() if positive is None else positive
        if len(shifts) < 2 or evidence[code] < LEAST_EVIDENCE:
            continue
        scores = usual[code] + shifts[code]
        if target.classes:
            scores = scores.clip(0, 1)
        if is_nominal:
            scores = scores.sort_values(ascending=False)
        trend = None if is_nominal else _trend(scores.drop("missing", errors="ignore").to_numpy())
        subject = target.classes[code] if target.classes else str(target.name)
        shown.append(Effect(each.attribute, subject, scores, trend))
    return shown


def _by_band(swaps: Importance, bands: pd.Categorical) -> tuple[pd.DataFrame, np.ndarray]:
    """Each class's mean shift by band, and the chi-square of those against the swaps' own noise."""
    weights = pd.Series(swaps.weights).groupby(bands)
    sums = pd.DataFrame(swaps.shifts * swaps.weights[:, None]).groupby(bands).sum()
    kept = weights.size() >= FEWEST_SWAPS
    shifts = sums.div(weights.sum(), axis=0)[kept]
    variance = np.average(swaps.shifts**2, axis=0, weights=swaps.weights) + 1e-300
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


def _trend(scores: np.ndarray) -> Literal["more", "less"] | None:
    if len(scores) < 2 or not (slack := WOBBLE * np.ptp(scores)):
        return None
    if (np.maximum.accumulate(scores) - scores).max() < slack:
        return "more"
    return "less" if (scores - np.minimum.accumulate(scores)).max() < slack else None


def rule_rows(rules: list[Rule], dataset: Dataset, positive: int | None) -> list[dict[str, Any]]:
    """Return a row for each rule, with those that give the positive class or most coming first."""
    classes, scale, rows = dataset.target.classes, dataset.target.scale, []
    usual = dataset.target.baseline(dataset.y, dataset.weights)
    for rule in rules:
        share = rule.scores[int(rule.decided) if positive is None else positive] if classes else 0
        rows.append(
            {
                "conditions": {a: _phrase(a, dataset, test) for a, test in rule.conditions.items()},
                "decided": classes[int(rule.decided)]
                if classes
                else target_value(rule.decided, scale),
                "covered": rule.covered,
                "share": share,
                "lift": None if positive is None else share / usual[positive],
                "place": rule.covered
                if classes and positive is None
                else rule.scores[positive or 0],
            }
        )
    return sorted(rows, key=lambda row: -row["place"])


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
