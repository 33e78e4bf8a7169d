"""The answer to a recommendation."""

import json
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import pandas as pd

from metaselect.models.assessment import Estimates
from metaselect.targets.losses import Loss

if TYPE_CHECKING:
    from metaselect.advice.explanation.importance import Importance
    from metaselect.advice.forecasting.evidence import Evidence
    from metaselect.advice.verification.conclusion import Verification
    from metaselect.models.model import Model
    from metaselect.targets.outcomes import Outcomes


@dataclass(frozen=True, eq=False)
class Advice:
    """The algorithms for one dataset, best first, and with verification a model made of them.

    Attributes
    ----------
    ranking : DataFrame
        A row per `algorithm`, with `expected_norm_error`, `chance_applicable` and
        `expected_seconds` for one fit. Verification adds the `loss` that ranks, the measured
        `error` with its 95% interval, its `estimate` on all folds, `folds`, `seconds` and the
        `reason` for a failure.
    metric : str
    task : {"classification", "regression"}
    similar : dict of str to float
        The nearest known datasets and their distances; 1 is that of two random datasets.
    warnings : list of str
        Reasons to doubt the advice or the model.
    notes : list of str
        What reading and splitting decided.
    split : dict
        Its `kind`, and the `column` that it follows or None.
    positive : str or None
        The class that F1 and average precision are about. None where they are means over classes.
    threshold : float or None
        The positive class's score from which the model gives a row that class.
    verified : bool
        Whether the model was measured on enough of the data to trust the result.
    expected, baseline : dict or None
        By metric, the `value`, `low` and `high` of the model on new rows, and of always guessing.
    alternative : dict or None
        Where the data cannot tell what the next rows will be: `when` they are of the other kind,
        the `split` that tests on such rows, and the scores `expected` then.
    blend : list of dict
        Each `algorithm` in the model, and its `weight`.
    importance : list of dict
        Each `attribute` and its permutation importance as `value`, the most important first.
        `low` and `high` end its 95% interval, and `is_clear` says whether it is beyond chance.
    model : Model or None
        What `save_model` stores.
    """

    ranking: pd.DataFrame
    loss: Loss = field(repr=False)
    similar: dict[str, float]
    warnings: list[str]
    notes: list[str]
    split: dict[str, str | None]
    positive: str | None = None
    verified: bool = False
    expected: Estimates | None = None
    baseline: Estimates | None = None
    alternative: dict[str, Any] | None = None
    blend: list[dict[str, Any]] = field(default_factory=list)
    evidence: "Evidence | None" = field(default=None, repr=False)  # The study that it rests on.
    model: "Model | None" = field(default=None, repr=False)
    verification: "Verification | None" = field(default=None, repr=False)
    outcomes: "Outcomes | None" = field(default=None, repr=False)  # Behind `expected`.
    permutations: list["Importance"] = field(default_factory=list, repr=False)

    @property
    def metric(self) -> str:
        return self.loss.name

    @property
    def task(self) -> str:
        return self.loss.task

    @property
    def threshold(self) -> float | None:
        return self.model.threshold if self.model else None

    @property
    def importance(self) -> list[dict[str, Any]]:
        keys = "attribute", "value", "low", "high", "is_clear"
        return [{key: getattr(each, key) for key in keys} for each in self.permutations]

    @property
    def chosen(self) -> str:
        """The best single algorithm."""
        return self.ranking["algorithm"].iloc[0]

    def to_json(self) -> str:
        plain = (
            *(
                "verified",
                "task",
                "metric",
                "positive",
                "threshold",
                "split",
                "expected",
                "baseline",
                "alternative",
            ),
            *("blend", "warnings", "notes"),
        )
        content = {
            "chosen": self.chosen,
            **{name: getattr(self, name) for name in plain},
            "importance": self.importance,
            "ranking": json.loads(self.ranking.to_json(orient="records")),
            "similar": [{"dataset": name, "distance": d} for name, d in self.similar.items()],
        }
        return json.dumps(content, indent=1)
