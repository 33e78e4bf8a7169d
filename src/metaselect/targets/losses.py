"""The losses that rank algorithms. Planning reads this table, so it loads NumPy only to score."""

import inspect
import math
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

from metaselect.errors import InputError, did_you_mean

if TYPE_CHECKING:
    from metaselect.targets.outcomes import Outcomes
    from metaselect.targets.uncertainty import Estimate, Statistic

_SERVED_BY = {
    "decisions": ("probability", "margin", "vote"),
    "ranking": ("probability", "margin"),
    "probabilities": ("probability",),
    "values": ("value",),
}


@dataclass(frozen=True)
class Loss:
    """A measure of predictions, computed by the function of its name in `metrics` or by the user's.

    Values are as people quote them, so a good AUROC is near 1. They are NaN where undefined.
    """

    name: str
    label: str
    needs: Literal["decisions", "ranking", "probabilities", "values"]
    higher_is_better: bool = False
    has_units: bool = False  # Those of the target, so that datasets compare only by its scale.
    function: Callable[..., Any] | None = None  # The user's own.
    labels: Any = field(default=None, compare=False)  # The classes as that function knows them.

    @property
    def task(self) -> str:
        """The kind of target that it applies to."""
        return "regression" if self.needs == "values" else "classification"

    @property
    def stand_in(self) -> str:
        """The name of the loss that a study is asked about, if it has no figures for this one."""
        by_need = {"decisions": "error", "values": "rmse"}
        return "f1" if self.name == "mcc" else by_need.get(self.needs, "log_loss")

    def applies_to(self, task: str) -> bool:
        """Return whether it can measure the task. A user's function of predictions suits both."""
        return task == self.task or (self.function is not None and self.needs == "decisions")

    def on(self, task: str, labels: Any = None) -> "Loss":
        """Return the loss as it measures a target of this task, whose classes have these labels."""
        if self.function is None:
            return self
        return (
            replace(self, needs="values") if task == "regression" else replace(self, labels=labels)
        )

    def decided(self, base: "Outcomes", scores: Any) -> "Outcomes":
        """Return the outcomes with other calibrated scores, decided as suits this loss."""
        return base.with_scores(
            scores, base.target.fit_decision(self, replace(base, scores=scores))
        )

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
        if self.function is not None:
            from metaselect.targets.own_loss import own_statistic

            return own_statistic(
                self.function, outcomes, self.labels, self.needs == "probabilities"
            )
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
        Loss("mcc", "MCC", "decisions", higher_is_better=True),
        Loss("accuracy", "accuracy", "decisions", higher_is_better=True),
        Loss("rmse", "RMSE", "values", has_units=True),
        Loss("mae", "MAE", "values", has_units=True),
        Loss("r2", "R²", "values", higher_is_better=True),
    )
}
# These are reported, but nothing is chosen by one alone, since a threshold can make either perfect.
REPORTED = {name: Loss(name, name, "decisions", True) for name in ("precision", "recall")}
TAKEN_NAMES = "dataset", "algorithm", "status", "reason", "note", "brier"  # In a study's tables.


def quantity(value: float, digits: int = 4) -> str:
    """Write a number of any size to so many significant digits, but with its whole part in full."""
    if not (math.isfinite(value) and 1e-5 < abs(value) < 1e15):
        return f"{value:z.{digits}g}"
    return f"{value:,.{max(digits - 1 - math.floor(math.log10(abs(value))), 0)}f}"


def target_value(value: float, scale: float) -> str:
    """Write a value of a target with enough digits to show a hundredth of the target's scale."""
    return quantity(value, 3 + math.ceil(math.log10(max(abs(value) / scale, 1))))


def loss_named(metric: str | Callable[..., Any]) -> Loss:
    """Return a built-in loss, or the user's own from a function or its import path."""
    if not isinstance(metric, str):
        return _own(metric)
    if is_import_path(metric):
        try:
            function = pkgutil.resolve_name(metric)
        except Exception as error:  # Importing runs the user's code.
            raise InputError(f"cannot import the metric {metric}: {error}.") from None
        return _own(function)
    if (name := metric.lower()) in REPORTED:
        raise InputError(f"{name} is no metric to rank by. Give `{name}` a value, such as 0.8.")
    if name not in LOSSES:
        hint = did_you_mean(name, LOSSES) or f" Choose from {', '.join(LOSSES)}."
        raise InputError(f"{metric!r} is not a metric.{hint} For your own, write module.function.")
    return LOSSES[name]


def loss_shown(name: str) -> Loss:
    """Return the loss by which to label and write a stored value, which may be a user's own."""
    own = name.replace(":", ".").rpartition(".")[2]
    return (LOSSES | REPORTED).get(name) or Loss(own, own, "decisions", has_units=True)


def is_import_path(metric: str) -> bool:
    """Return whether a metric's name is that of a function in a module."""
    return "." in metric or ":" in metric


def _own(function: Any) -> Loss:
    try:
        _, second, *_ = inspect.signature(function).parameters
    except (TypeError, ValueError):
        raise InputError(
            f"a metric must be f(y_true, y_pred) or f(y_true, y_score), which {function!r} is not."
        ) from None
    inner = getattr(function, "func", function)  # That of a `functools.partial`.
    name = getattr(inner, "__name__", "")
    if name.endswith(("_score", "_corrcoef")) and inner.__module__.startswith("sklearn."):
        raise InputError(f"higher is better for {name}, but a metric of your own must be a loss.")
    if not name.isidentifier() or name in {*LOSSES, *REPORTED, *TAKEN_NAMES}:
        name = f"own_{name}" if name.isidentifier() else "own_loss"
    needs: Any = "probabilities" if second in ("y_score", "y_proba") else "decisions"
    return Loss(name, name, needs, has_units=True, function=function)
