"""The losses that rank algorithms. Planning reads this table, so it loads NumPy only to score."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from metaselect.errors import InputError, did_you_mean

if TYPE_CHECKING:
    from metaselect.targets.outcomes import Outcomes
    from metaselect.targets.uncertainty import Estimate, Statistic

LossName = Literal[
    "error", "balanced_error", "auroc", "average_precision", "f1", "log_loss", "rmse", "mae", "r2"
]

_SERVED_BY = {
    "decisions": ("probability", "margin", "vote"),
    "ranking": ("probability", "margin"),
    "probabilities": ("probability",),
    "values": ("value",),
}


@dataclass(frozen=True)
class Loss:
    """A measure of predictions, computed by the function of its name in `metrics`.

    Values are as people quote them, so a good AUROC is near 1. They are NaN where undefined.
    """

    name: LossName
    label: str
    needs: Literal["decisions", "ranking", "probabilities", "values"]
    higher_is_better: bool = False
    has_units: bool = False  # Those of the target, so that datasets compare only by its scale.

    @property
    def task(self) -> str:
        """The kind of target that it applies to."""
        return "regression" if self.needs == "values" else "classification"

    def value(self, outcomes: "Outcomes") -> float:
        """The value alone, which is quicker than its `estimate`."""
        statistic = self.statistic(outcomes)
        return math.nan if statistic is None else float(statistic.value)

    def estimate(self, outcomes: "Outcomes") -> "Estimate":
        """The value with its standard error and 95% interval."""
        from metaselect.targets.uncertainty import UNDEFINED, estimate

        statistic = self.statistic(outcomes)
        if statistic is None:
            return UNDEFINED
        return estimate(statistic, outcomes)

    def as_loss(self, value: Any) -> Any:
        """A value, or an array of them, turned so that 0 is flawless and lower is better."""
        return 1 - value if self.higher_is_better else value

    def text(self, value: float, decimals: int = 3) -> str:
        """Write a value for people to read."""
        return quantity(value, decimals + 1) if self.has_units else f"{value:z.{decimals}f}"

    @property
    def loss_label(self) -> str:
        """What `as_loss` gives, in words."""
        return f"1 − {self.label}" if self.higher_is_better else self.label

    def statistic(self, outcomes: "Outcomes") -> "Statistic | None":
        """Return the value with each prediction's influence on it, or None if it is undefined."""
        from metaselect.targets.classes import metrics as of_classes
        from metaselect.targets.numbers import metrics as of_numbers

        if outcomes.score_kind not in _SERVED_BY[self.needs]:
            return None
        return getattr(of_numbers if self.task == "regression" else of_classes, self.name)(outcomes)


LOSSES: dict[str, Loss] = {
    loss.name: loss
    for loss in (
        Loss("error", "error rate", "decisions"),
        Loss("balanced_error", "balanced error", "decisions"),
        Loss("auroc", "AUROC", "ranking", higher_is_better=True),
        Loss("average_precision", "average precision", "ranking", higher_is_better=True),
        Loss("f1", "F1", "decisions", higher_is_better=True),
        Loss("log_loss", "log-loss", "probabilities"),
        Loss("rmse", "RMSE", "values", has_units=True),
        Loss("mae", "MAE", "values", has_units=True),
        Loss("r2", "R²", "values", higher_is_better=True),
    )
}


def quantity(value: float, digits: int = 4) -> str:
    """Write a number of any size to so many significant digits, but with its whole part in full."""
    if not (math.isfinite(value) and 1e-5 < abs(value) < 1e15):
        return f"{value:z.{digits}g}"
    return f"{value:,.{max(digits - 1 - math.floor(math.log10(abs(value))), 0)}f}"


def target_value(value: float, scale: float) -> str:
    """Write a value of a target with enough digits to show a hundredth of the target's scale."""
    return quantity(value, 3 + math.ceil(math.log10(max(abs(value) / scale, 1))))


def loss_named(name: str) -> Loss:
    if name not in LOSSES:
        hint = did_you_mean(name, LOSSES) or f" Choose from {', '.join(LOSSES)}."
        raise InputError(f"{name!r} is not a metric.{hint}")
    return LOSSES[name]
