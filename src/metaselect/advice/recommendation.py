"""Advice on one dataset: a ranking from the evidence, verified on request."""

import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from threadpoolctl import threadpool_limits

from metaselect.advice.advice import Advice
from metaselect.advice.forecasting.evidence import Evidence, read_evidence, shipped_evidence
from metaselect.advice.forecasting.forecast import Forecast, forecast_of
from metaselect.advice.forecasting.metafeatures import measure_for_advice
from metaselect.advice.options import Options
from metaselect.advice.verification.alternative import futures_of
from metaselect.data.dataset import Dataset
from metaselect.errors import DataWarning, InputError
from metaselect.evaluation.choice import choose_split
from metaselect.evaluation.protocol import SplitMode
from metaselect.race.budget import Clock

if TYPE_CHECKING:
    from metaselect.data.new_rows.reading import NewRows

ORDER_HINT = " If the rows are in time order, say so with `--split order`."

Progress = Callable[[str], None]  # Told the name of each algorithm as it starts.


def recommend(
    X: Any,
    y: Any,
    *,
    study: str | Path | None = None,
    verify: bool = False,
    budget: float | None = None,
    task: str | None = None,
    metric: str | None = None,
    positive: Any = None,
    costs: dict[Any, dict[Any, float]] | None = None,
    groups: Any = None,
    order: Any = None,
    split: SplitMode = "auto",
    single: bool = False,
    algorithms: Sequence[str] | None = None,
    memory: int | None = None,
    n_jobs: int | None = None,
    seed: int = 0,
) -> Advice:
    """Rank the algorithms for a dataset, and with `verify` fit a blend of them.

    Parameters
    ----------
    X : DataFrame or array of shape (n_examples, n_attributes)
        Text and categorical columns are nominal; NaN and None are missing.
    y : array of shape (n_examples,)
    study : path, optional
        The results folder of your own study, in place of the shipped one.
    verify : bool
        Cross-validate the promising candidates on the data, and blend them.
    budget : float, optional
        Seconds that the call may take. Implies `verify`.
    task : {"classification", "regression"}, optional
        By default regression if `y` is continuous, or if the metric is one of regression.
    metric : str, optional
        For classes "error", "balanced_error", "auroc", "average_precision", "f1" or "log_loss",
        which is the default unless there are `costs`. For numbers "rmse", "mae" or "r2".
    positive : label, optional
        The class that average precision and F1 are about; by default 1, true or yes, or else the
        rarer of two.
    costs : dict, optional
        True class to predicted class to cost. Other mistakes cost 1.
    groups, order : column name or array of shape (n_examples,), optional
        Rows of one group share a fold. Rows are tested on models of those earlier in the order.
    split : {"auto", "random", "order"}
        "auto" looks for copies, entities and drift where `groups` and `order` are not given.
        "order" says that the rows are in time order as they stand.
    single : bool
        Keep the best algorithm alone.
    algorithms : list of str, optional
        Consider only these.
    memory : int, optional
        Megabytes for this process and its workers; by default, half of the machine's.
    n_jobs : int, optional
        Processes for verification; by default, one per core, up to eight.
    seed : int
    """
    options = Options(
        study, verify, budget, metric, split, single, algorithms, memory, n_jobs, seed
    )
    return advise_in_memory(
        X, y, options, task=task, positive=positive, costs=costs, groups=groups, order=order
    )


def advise_in_memory(X: Any, y: Any, options: Options, **keys: Any) -> Advice:
    """`keys` are those of `from_memory`. What reading decided is raised as warnings."""
    clock = Clock(options.budget)
    from metaselect.data.load import from_memory

    dataset = from_memory(X, y, **keys | {"task": keys.get("task") or options.implied_task})
    advice = advise(dataset, options, clock)
    is_plain = advice.split["kind"] == "random"
    caveats = [warning for warning in advice.warnings if warning.endswith(ORDER_HINT)]
    for note in [*(dataset.notes if is_plain else advice.notes), *caveats]:
        warnings.warn(note, DataWarning, stacklevel=3)
    return advice


def advise(
    dataset: Dataset,
    options: Options,
    clock: Clock,
    evidence: Evidence | None = None,
    progress: Progress = lambda name: None,
    test: "NewRows | None" = None,
) -> Advice:
    """`evidence` stands in for that of `options.study`. `test` has rows to judge the model on."""
    dataset = options.aimed(dataset)
    loss = options.loss_for(dataset)
    # The matrices are small, so more threads would only wait on each other.
    with threadpool_limits(1):
        given = evidence or (read_evidence(options.study, loss) if options.study else None)
        first = given or shipped_evidence(dataset, loss, options.algorithms)
        first = first.candidates_for(options.algorithms, options.budget is not None)
        dataset, choice = choose_split(dataset, options.split)

        def foresee(future: Dataset) -> Forecast:
            features, known = measure_for_advice(future, first, options, clock), first
            if not given and (share := features.get("text_share", 0)) > 0:
                known = shipped_evidence(future, loss, options.algorithms, share)
            return forecast_of(future, known.among(options.algorithms), features, options.seed)

        expected, *others = futures_of(dataset, choice)
        forecast = foresee(expected)
        if not forecast.candidates:
            raise InputError("the algorithms that were named apply to time series only.")
        ranking = forecast.ranking.table.loc[forecast.candidates].drop(columns="score")
        ranking["expected_seconds"] = forecast.seconds(len(dataset.y))
        advice = Advice(
            ranking.rename_axis("algorithm").reset_index(),
            loss,
            forecast.similar,
            forecast.warnings() + ([choice.caveat + ORDER_HINT] if choice.caveat else []),
            [*dataset.notes, choice.reason],
            {"kind": choice.kind, "column": choice.column},
            None if (code := dataset.target.positive) is None else dataset.target.classes[code],
            evidence=forecast.evidence,
        )
        if options.races:
            from metaselect.advice.completion import measured

            futures = [forecast, *map(foresee, others)]
            return measured(
                advice, dataset, futures, choice.alternative, options, clock, progress, test
            )
    return advice
