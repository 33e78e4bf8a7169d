"""What the user asks of a recommendation, checked before any work starts."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, get_args

from metaselect.data.dataset import Dataset
from metaselect.errors import InputError
from metaselect.evaluation.protocol import SplitMode
from metaselect.targets.classes.operating_point import OperatingPoint
from metaselect.targets.classes.target import Classes
from metaselect.targets.losses import Loss, loss_named

MOST_WORKERS = 8


@dataclass(frozen=True)
class Options:
    """See `recommend`. `needs_model` asks for a fitted model, with or without verification."""

    study: str | Path | None = None
    verify: bool = False
    budget: float | None = None
    metric: str | Callable[..., Any] | None = None
    split: SplitMode = "auto"
    single: bool = False
    algorithms: Sequence[str] | None = None
    memory: int | None = None
    n_jobs: int | None = None
    seed: int = 0
    needs_model: bool = False
    precision: float | None = None
    recall: float | None = None
    top: float | None = None
    threshold: float | None = None

    def __post_init__(self) -> None:
        if self.budget is not None or self.operating_point:
            object.__setattr__(self, "verify", True)
        if isinstance(self.algorithms, str):
            object.__setattr__(self, "algorithms", split_names(self.algorithms))
        if self.metric is not None:
            loss_named(self.metric)
        if self.split not in get_args(SplitMode):
            raise InputError(f"the split must be auto, random or order, not {self.split!r}.")
        if self.memory is not None and self.memory <= 0:
            raise InputError(f"the memory must be a positive number of MB, not {self.memory}.")
        if not 0 <= self.seed < 2**32:
            raise InputError(f"the seed must be from 0 to {2**32 - 1}, not {self.seed}.")

    @property
    def operating_point(self) -> OperatingPoint | None:
        """The one of `precision`, `recall`, `top` and `threshold` that was given, if any."""
        kinds: Any = "precision", "recall", "top", "threshold"
        given = [OperatingPoint(k, value) for k in kinds if (value := getattr(self, k)) is not None]
        if len(given) > 1:
            raise InputError(
                f"`{given[0].kind}` and `{given[1].kind}` both set the threshold. Keep one."
            )
        return given[0] if given else None

    def aimed(self, dataset: Dataset) -> Dataset:
        """Return the dataset with the operating point on its target."""
        if (point := self.operating_point) is None:
            return dataset
        if not isinstance(target := dataset.target, Classes):
            raise InputError(f"`{point.kind}` is for classes, but {target.name!r} holds numbers.")
        return replace(dataset, target=target.at(point))

    @property
    def workers(self) -> int:
        if self.n_jobs and self.n_jobs > 0:
            return self.n_jobs
        from joblib import cpu_count

        return min(cpu_count(), MOST_WORKERS)

    @property
    def races(self) -> bool:
        return self.verify or self.needs_model

    @property
    def searches(self) -> bool:
        """Whether time that is left may go on configurations that the study did not run."""
        return self.budget is not None and self.algorithms is None

    @property
    def implied_task(self) -> str | None:
        """Regression, if the metric asks for it. A metric of classes leaves the reader to check."""
        is_of_numbers = self.metric and loss_named(self.metric).task == "regression"
        return "regression" if is_of_numbers else None

    def loss_for(self, dataset: Dataset) -> Loss:
        """Return the loss that was asked for, or else the target's default."""
        target = dataset.target
        loss = loss_named(self.metric or target.default_metric)
        if not loss.applies_to(target.task):
            raise InputError(
                f"{loss.name} is a metric of {loss.task}, but {target.name!r} was read for "
                f"{target.task}. Choose from {', '.join(target.metrics)}, or give the `task`."
            )
        return loss.on(
            target.task, dataset.schema.labels() if loss.function and target.classes else None
        )


def split_names(text: str) -> list[str]:
    """At the commas outside brackets, since a grid's names have some inside."""
    return [name.strip() for name in re.findall(r"(?:[^,\[]|\[[^\]]*\])+", text)]
