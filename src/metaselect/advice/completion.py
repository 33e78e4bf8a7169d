"""The forecast's advice, completed with what a race measured and the model that it left."""

from collections.abc import Callable
from dataclasses import replace

import pandas as pd

from metaselect.advice.advice import Advice
from metaselect.advice.explanation import importance
from metaselect.advice.explanation.leak import leak_warnings
from metaselect.advice.forecasting.forecast import Forecast
from metaselect.advice.options import Options
from metaselect.advice.verification.alternative import switch_to
from metaselect.advice.verification.conclusion import Verification
from metaselect.advice.verification.expectation import Expectation, shortcomings
from metaselect.advice.verification.planning import verify
from metaselect.data.dataset import Dataset
from metaselect.data.new_rows.reading import NewRows
from metaselect.errors import InputError
from metaselect.evaluation.choice import Alternative
from metaselect.models.assessment import assess
from metaselect.models.model import Model
from metaselect.race.budget import Clock
from metaselect.race.policy import POLICY

ONE_FUTURE = "Only one kind of next rows was measured in the time. Raise the budget."


def measured(
    advice: Advice,
    dataset: Dataset,
    futures: list[Forecast],
    alternative: Alternative | None,
    options: Options,
    clock: Clock,
    progress: Callable[[str], None],
    test: NewRows | None,
) -> Advice:
    """Race the algorithms for the expected rows, and again for those of the alternative.

    `futures` has the forecast for each of the two.
    """
    found, other, problems = _verify_each(futures, options, clock, progress)
    if found is None:
        if options.needs_model:
            raise InputError(f"no model could be fitted. {(*problems, 'Raise the budget.')[0]}")
        problems.append("Nothing was measured within the budget, so the ranking is the forecast.")
        return replace(advice, warnings=advice.warnings + problems)

    for each in filter(None, (found, other)):
        each.blend.unread = list(dataset.X.columns.difference(each.design.dataset.X.columns))
    model = Model.of(dataset, found.blend, str(found.results.index[0]), metric=advice.metric)
    notes, split = list(advice.notes), advice.split
    expectations = [Expectation.of(found.outcomes, dataset, advice.loss)]
    if alternative and other:
        model.switch = switch_to(other.blend, alternative, dataset)
        expectations.append(Expectation.of(other.outcomes, dataset, advice.loss))
    if test is not None:
        tested = assess(model, [test])
        on_test = Expectation.of(tested.outcomes, dataset, advice.loss)
        expectations = [replace(on_test, expected=on_test.expected | tested.measured)]
        split = {"kind": "test", "column": None}
        notes += [f"The expected scores are those on {tested.rows:,} test rows.", *tested.notes]
    elif not found.is_trusted:
        problems.append(
            f"The winner is unverified: the time allowed a test on {len(found.rows):,} rows only. "
            "Raise the budget."
        )
    first, *others = expectations
    model.expected, model.notes = first.expected, tuple(notes)
    if alternative and others:
        model.alternative = {
            "when": alternative.when,
            "split": {"kind": alternative.kind, "column": alternative.column},
            "expected": others[0].expected,
        }
    problems += shortcomings(expectations, options.loss_for(dataset), model, dataset)
    doubts = futures[0].warnings() if options.verify else []  # Measuring has settled them.
    permutations = importance.of_blend(found, options.seed, clock) if options.verify else []
    leaks = leak_warnings(found, permutations, futures[0].evidence, options.seed, clock)
    if clock.compiling > 1 and options.budget:
        notes.append(f"Compiling, once for this install, took {clock.compiling:.0f} s more.")
    return replace(
        advice,
        ranking=_ranking(advice.ranking, found.results),
        warnings=leaks + [w for w in advice.warnings if w not in doubts] + problems,
        notes=notes,
        split=split,
        verified=options.verify and (found.is_trusted or test is not None),
        expected=first.expected,
        baseline=first.baseline,
        alternative=model.alternative,
        blend=[{"algorithm": m.algorithm, "weight": m.weight} for m in found.blend.members],
        model=model,
        verification=found,
        outcomes=first.outcomes,
        permutations=permutations,
    )


def _verify_each(
    futures: list[Forecast], options: Options, clock: Clock, progress: Callable[[str], None]
) -> tuple[Verification | None, Verification | None, list[str]]:
    """Return the verification of each future, and warnings. Two futures share the time evenly."""
    with clock.reserving(importance.SECONDS):
        if options.needs_model and clock.left < len(futures) * POLICY.grace_seconds / 5:
            clock = Clock(POLICY.grace_seconds)
        if len(futures) == 1:
            found, problems = verify(futures[0], options, clock, progress)
            return found, None, problems
        half = replace(clock, reserved=clock.reserved + (clock.left / 2 if clock.budget else 0))
        found, problems = verify(futures[0], options, half, progress, POLICY.future_share)
        clock.exclude_compile_time(half.compiling - clock.compiling)
        other, more = None, list[str]()
        if found is not None:
            other, more = verify(futures[1], options, clock, progress, POLICY.future_share)
        elif clock.budget:  # Half of the time was too little, so the first future gets the rest.
            found, problems = verify(futures[0], options, clock, progress)
    if found is not None and other is None:
        more.append(ONE_FUTURE)
    return found, other, list(dict.fromkeys(problems + more))


def _ranking(forecast: pd.DataFrame, results: pd.DataFrame) -> pd.DataFrame:
    """The measured algorithms, then the untried ones in the forecast's order, then the failed."""
    forecast = forecast.set_index("algorithm")
    order = results.index.append(forecast.index.difference(results.index, sort=False))
    ranking = pd.concat([forecast, results], axis=1).loc[order]
    ranking = ranking.fillna({"folds": 0, "seconds": 0, "reason": ""}).astype({"folds": int})
    ranking = ranking.sort_values("reason", key=lambda reasons: reasons != "", kind="stable")
    return ranking.rename_axis("algorithm").reset_index()
