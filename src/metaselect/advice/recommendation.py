"""Advice on one dataset: a ranking from the evidence, verified on request."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from threadpoolctl import threadpool_limits

from metaselect.advice.advice import Advice
from metaselect.advice.forecasting.evidence import Evidence, read_evidence, shipped_evidence
from metaselect.advice.forecasting.forecast import Forecast, forecast_of
from metaselect.advice.forecasting.metafeatures import measure_for_advice
from metaselect.advice.options import Options
from metaselect.advice.verification.alternative import futures_of
from metaselect.data.dataset import Dataset
from metaselect.errors import InputError
from metaselect.evaluation.choice import choose_split
from metaselect.race.budget import Clock

if TYPE_CHECKING:
    from metaselect.data.new_rows.reading import NewRows

ORDER_HINT = " If the rows are in time order, say so with `--split order`."

Progress = Callable[[str], None]  # Told the name of each algorithm as it starts.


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
