"""This module gathers what the report's sections share from a results folder."""

from functools import cached_property

import pandas as pd

from metaselect.algorithms.spec import AlgorithmSpec
from metaselect.errors import InputError
from metaselect.evaluation.protocol import APPLICABILITY_THRESHOLD
from metaselect.metalearning.settings import ROPE
from metaselect.report.split_marks import SplitMarks
from metaselect.results.folder import ResultsFolder
from metaselect.targets.losses import LOSSES, loss_shown
from metaselect.targets.tasks import TARGETS

RUN_COLUMNS = "dataset", "algorithm", "status", "reason", "loss", "norm_error", "score_kind", "note"


class Results:
    """These are a study's runs, datasets and config. Of its files, only errors.csv must exist."""

    def __init__(self, folder: ResultsFolder) -> None:
        self.folder = folder
        self.runs = folder.table("errors", *RUN_COLUMNS)
        if self.runs.empty:
            raise InputError(
                f"{folder.path / 'errors.csv'} is missing or empty. Run the study first."
            )
        # `loss` is what the sections compare and average, and `own_loss` is in the target's units.
        self.runs = self.runs.assign(
            own_loss=self.runs["loss"], loss=self.runs[folder.comparable_loss]
        )
        self.is_regression = folder.task == "regression"
        self.provenance = folder.provenance if folder.has("provenance.json") else {}
        self.config = self.provenance.get("config", {})
        self.threshold = self.config.get("applicability_threshold", APPLICABILITY_THRESHOLD)
        self.loss = loss_shown(self.config.get("rank_by", TARGETS[folder.task].metrics[0]))
        self.rope = self.config.get("rope", ROPE)
        self.has_norm_errors = bool(self.runs["norm_error"].notna().any())
        self.datasets = folder.table("datasets", "dataset", "family", "costs")
        self.marks = SplitMarks.of(self.datasets)

    def wide(self, column: str) -> pd.DataFrame:
        """Return a column of errors.csv, with a row per dataset and a column per algorithm."""
        runs = self.runs.set_index(["dataset", "algorithm"]).reindex(columns=[column])
        return runs[column].unstack()

    def is_own_measure(self, name: str) -> bool:
        """Return whether one of the user's own functions computed this measure."""
        groups = self.config.get("metafeatures", [])
        return any(name.startswith(f"{g['name']}.") for g in groups if isinstance(g, dict))

    @property
    def seconds(self) -> pd.DataFrame:
        """Each run's time: per 1,000 rows, or as an imported table gives it."""
        if self.config.get("imported_table"):
            return self.wide("fit_seconds")
        return self.wide("fit_seconds_per_1000") + self.wide("predict_seconds_per_1000")

    @property
    def inputs(self) -> dict[str, str]:
        """The representation that each algorithm was given, where the study ran them itself."""
        if self.config.get("imported_table"):
            return {}
        specs = (AlgorithmSpec(**entry) for entry in self.config.get("algorithms", ()))
        return {spec.name: spec.resolve().input for spec in specs}

    @property
    def has_series(self) -> bool:
        """Whether any dataset is of time series."""
        return "frames" in self.datasets and bool((self.datasets["frames"] > 0).any())

    @property
    def time_name(self) -> str:
        """The name of the times in `seconds`, for captions and axes."""
        if self.config.get("imported_table"):
            return "Seconds per run"
        return "Seconds to train on 1,000 rows and predict 1,000"

    @property
    def calibrated(self) -> list[str]:
        """The algorithms that are ranked by calibrated scores, since they give no probabilities."""
        if self.loss.needs != "probabilities":
            return []
        ranked = self.runs[self.runs["loss"].notna()]
        return sorted(set(ranked["algorithm"][ranked["score_kind"].isin(["margin", "vote"])]))

    @property
    def is_relative(self) -> bool:
        """Whether the losses have their targets' units, and so are compared over their scales."""
        return self.is_regression and self.loss.has_units and self.loss in LOSSES.values()

    @property
    def loss_name(self) -> str:
        """The name of the loss that the sections compare, for use in a sentence."""
        return f"relative {self.own_loss_name}" if self.is_relative else self.own_loss_name

    @cached_property
    def own_loss_name(self) -> str:
        """The name of the loss that the study ranks by."""
        if (source := self.config.get("imported_table")) and not source.get("shipped"):
            return "loss"
        loss = self.loss
        has_costs = self.datasets["costs"].dropna().astype(bool).any()
        return "error rate or mean cost" if has_costs and loss.name == "error" else loss.loss_label
