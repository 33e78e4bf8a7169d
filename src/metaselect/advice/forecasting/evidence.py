"""The study that advice rests on: the one shipped in knowledge/, or the user's own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from metaselect.algorithms.algorithm import Algorithm
from metaselect.algorithms.catalogue import CATALOGUE
from metaselect.algorithms.series_configurations import SERIES_CONFIGURATIONS
from metaselect.algorithms.spec import AlgorithmSpec
from metaselect.algorithms.text_configurations import TEXT_CONFIGURATIONS
from metaselect.base.files import SHIPPED
from metaselect.data.dataset import Dataset
from metaselect.errors import InputError, did_you_mean
from metaselect.metafeatures.settings import OwnMeasures
from metaselect.metalearning.catalogue import DEFAULT
from metaselect.metalearning.settings import MetaLearnerSpec
from metaselect.metalearning.table import MetaTable, read_results
from metaselect.numerics.rates import norm_error
from metaselect.portfolio.cases import Cases
from metaselect.portfolio.summaries import read_cases
from metaselect.portfolio.timing import Timing
from metaselect.preprocessing.encoder import Imputation
from metaselect.preprocessing.text.ngrams import spelt_columns
from metaselect.results.folder import ResultsFolder
from metaselect.targets.losses import Loss
from metaselect.targets.tasks import TARGETS

GROUPS = ("statlog", "general", "landmarking")  # The others cost more time than they repay.
TEXT_LEADS = 0.5
METRIC_SHARE = 0.25  # Of what sets a metric's losses apart from the Brier scores.


@dataclass(frozen=True, eq=False)
class Evidence:
    table: MetaTable  # In the metric that was asked for.
    cases: Cases
    timing: Timing
    rows: pd.Series  # Of each known dataset.
    algorithms: dict[str, Algorithm]  # The candidates.
    meta_learner: MetaLearnerSpec | None  # None is the default one.
    groups: list[str]
    own_measures: list[OwnMeasures]
    max_rows: int | None
    imputation: Imputation

    @property
    def shrunk_toward_brier(self) -> MetaTable:
        """The table with each loss drawn toward its Brier score, which is far less noisy."""
        floor = self.cases.floor
        own, brier = np.log(self.table.losses + floor), np.log(self.cases.brier + floor)
        apart = own - brier
        drawn = brier + METRIC_SHARE * apart.sub(apart.mean(axis=1), axis=0)
        return replace(self.table, losses=(np.exp(drawn) - floor).clip(lower=0))

    def candidates_for(self, names: Sequence[str] | None, has_budget: bool) -> "Evidence":
        """Return the evidence with the named candidates, or else those that repay their time."""
        if names is None and not has_budget:
            names = [
                name for name, each in self.algorithms.items() if not each.needs_budget
            ] or None
        return self.among(names)

    def among(self, names: Sequence[str] | None) -> "Evidence":
        """With only these algorithms as candidates."""
        if names is None:
            return self
        known = {name.casefold(): name for name in self.algorithms}
        chosen = {}
        for name in names or [""]:
            if (found := name if name in self.algorithms else known.get(name.casefold())) is None:
                hint = self._hint_for(name)
                raise InputError(f"the study has no results for an algorithm {name!r}.{hint}")
            chosen[found] = self.algorithms[found]
        return replace(self, algorithms=chosen)

    def _hint_for(self, name: str) -> str:
        """Return a sentence that says why the study may lack this algorithm."""
        if (algorithm := CATALOGUE.get(name)) is None:
            return did_you_mean(name, self.algorithms)
        for kind, members in ("text", TEXT_CONFIGURATIONS), ("time series", SERIES_CONFIGURATIONS):
            if algorithm in members:
                return (
                    f" It is for classes that are learnt from {kind}, and can be named only with"
                    f" other algorithms of the study of {kind}."
                )
        task, *others = algorithm.tasks
        if others or all(task in each.tasks for each in self.algorithms.values()):
            return f" It has {', '.join(self.algorithms)}."
        return f" It is for {task}, which `task` can ask for."


def shipped_evidence(
    dataset: Dataset, loss: Loss, names: Sequence[str] | None, text_share: float = 0.0
) -> Evidence:
    """Return the shipped study of data like this, unless only another ran the named algorithms.

    Data counts as text where the text alone has most of the signal, by the measure `text_share`.
    """
    studies = [loss.task]
    if loss.task == "classification" and dataset.is_temporal:
        studies = ["series", loss.task]
    elif loss.task == "classification" and len(spelt_columns(dataset.X)):
        studies = ["text", loss.task] if text_share > TEXT_LEADS else [loss.task, "text"]
    wanted = {name.casefold() for name in names or ()}
    folders = [SHIPPED / study for study in studies]
    return read_evidence(min(folders, key=lambda f: len(wanted - _algorithms_of(f))), loss)


def _algorithms_of(path: Path) -> set[str]:
    entries = ResultsFolder(path).provenance["config"]["algorithms"]
    return {entry["name"].casefold() for entry in entries}


def read_evidence(path: str | Path | None, loss: Loss) -> Evidence:
    """Read a study, which by default is the shipped one of tables.

    A folder of format 1 has no portfolio, and speaks in the loss that it was ranked by.
    """
    folder = ResultsFolder(SHIPPED / loss.task if path is None else path)
    config = folder.provenance["config"]
    if config.get("imported_table"):
        raise InputError(f"{path} holds an imported table, whose algorithms cannot be run here.")
    if folder.task != loss.task:
        raise InputError(
            f"{path} is a study of {folder.task}, so it cannot advise on {loss.task}. Leave out "
            "`study`, or give the `task`."
        )
    table = read_results(folder.path).with_results()
    if table.losses.empty:
        raise InputError("the study has no successful run to learn from. See its errors.csv.")
    table = replace(table, threshold=config["applicability_threshold"])
    floor = TARGETS[loss.task].score_floor
    cases = Cases.without_diversity(table.losses, floor)
    if len(calibrated := folder.table("calibrated")):
        ran = table.losses.stack().dropna().index
        if not ran.isin(pd.MultiIndex.from_frame(calibrated[["dataset", "algorithm"]])).all():
            raise InputError(f"the portfolio in {path} is older than its errors. Finish the study.")
        table = _in_metric(table, calibrated, loss).with_results()
        cases = read_cases(folder, calibrated, floor).take(table.losses.index, table.losses.columns)
    shapes = folder.table("datasets").set_index("dataset").loc[table.losses.index]
    specs = [AlgorithmSpec(**entry) for entry in config["algorithms"]]
    algorithms = [spec.resolve().for_task(loss.task) for spec in specs if spec.name in table.losses]
    named = config.get("advice", {}).get("meta_learner", DEFAULT)
    learners = [MetaLearnerSpec(**e) for e in config["meta_learners"] if e["name"] == named]
    return Evidence(
        table=table,
        cases=cases,
        timing=Timing(folder.table("errors"), shapes),
        rows=shapes["rows"],
        algorithms={algorithm.name: algorithm for algorithm in algorithms},
        meta_learner=next((s for s in learners if s != MetaLearnerSpec(name=DEFAULT)), None),
        groups=[group for group in GROUPS if group in config["metafeatures"]],
        own_measures=[OwnMeasures(**e) for e in config["metafeatures"] if isinstance(e, dict)],
        max_rows=config["evaluation"]["max_rows"],
        imputation=config["evaluation"]["imputation"],
    )


def _in_metric(table: MetaTable, calibrated: pd.DataFrame, loss: Loss) -> MetaTable:
    """The table with the losses of the algorithms once calibrated, as they are when saved."""
    known = loss.name if loss.function is None and loss.name in calibrated else loss.stand_in
    names = [known, f"{known}_se"]
    wide = calibrated.pivot(index="dataset", columns="algorithm", values=names)
    losses, spreads = (wide[name].reindex_like(table.losses) for name in names)
    of_best = np.fmin.reduce(spreads.to_numpy(), axis=1, keepdims=True)
    norm_errors = pd.DataFrame(norm_error(losses.to_numpy(), of_best), losses.index, losses.columns)
    return replace(table, losses=losses, norm_errors=norm_errors)
