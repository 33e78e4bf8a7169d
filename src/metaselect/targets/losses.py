"""The losses that rank classifiers. Planning reads this table, so it loads NumPy only to score."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from metaselect.errors import InputError, did_you_mean

if TYPE_CHECKING:
    from metaselect.targets.outcomes import Outcomes
    from metaselect.targets.uncertainty import Estimate, Statistic

LossName = Literal["error", "balanced_error", "auroc", "average_precision", "f1", "log_loss"]

_SERVED_BY = {
    "decisions": ("probability", "margin", "vote"),
    "ranking": ("probability", "margin"),
    "probabilities": ("probability",),
}


@dataclass(frozen=True)
class Loss:
    """A measure of predictions, computed by the function of its name in `metrics`.

    Values are as people quote them, so a good AUROC is near 1. They are NaN where undefined.
    """

    name: LossName
    label: str
    needs: Literal["decisions", "ranking", "probabilities"]
    higher_is_better: bool = False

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

    @property
    def loss_label(self) -> str:
        """What `as_loss` gives, in words."""
        return f"1 − {self.label}" if self.higher_is_better else self.label

    def statistic(self, outcomes: "Outcomes") -> "Statistic | None":
        """Return the value with each prediction's influence on it, or None if it is undefined."""
        from metaselect.targets.classes import metrics

        if outcomes.score_kind not in _SERVED_BY[self.needs]:
            return None
        return getattr(metrics, self.name)(outcomes)


LOSSES: dict[str, Loss] = {
    loss.name: loss
    for loss in (
        Loss("error", "error rate", "decisions"),
        Loss("balanced_error", "balanced error", "decisions"),
        Loss("auroc", "AUROC", "ranking", higher_is_better=True),
        Loss("average_precision", "average precision", "ranking", higher_is_better=True),
        Loss("f1", "F1", "decisions", higher_is_better=True),
        Loss("log_loss", "log-loss", "probabilities"),
    )
}


def loss_named(name: str) -> Loss:
    if name not in LOSSES:
        hint = did_you_mean(name, LOSSES) or f" Choose from {', '.join(LOSSES)}."
        raise InputError(f"{name!r} is not a metric.{hint}")
    return LOSSES[name]
