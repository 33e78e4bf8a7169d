"""The forecast's advice, completed with what a race measured and the model that it left."""

from collections.abc import Callable
from dataclasses import replace

import pandas as pd

from metaselect.advice import importance
from metaselect.advice.advice import Advice
from metaselect.advice.budget import Clock
from metaselect.advice.expectation import guessing, shortcomings
from metaselect.advice.options import Options
from metaselect.advice.prospects import Prospects
from metaselect.advice.verification import verify
from metaselect.data.new_rows import NewRows
from metaselect.errors import InputError
from metaselect.models.assessment import assess, estimates
from metaselect.models.model import Model


def measured(
    advice: Advice,
    prospects: Prospects,
    options: Options,
    clock: Clock,
    progress: Callable[[str], None],
    test: NewRows | None,
) -> Advice:
    dataset = prospects.dataset
    with clock.reserving(importance.SECONDS):
        found, problems = verify(prospects, options, clock, progress)
    if found is None:
        if options.needs_model:
            raise InputError(f"no model could be fitted. {(*problems, 'Raise the budget.')[0]}")
        problems.append("Nothing was measured within the budget, so the ranking is the forecast.")
        return replace(advice, warnings=advice.warnings + problems)

    model = Model.of(dataset, found.blend, str(found.results.index[0]), metric=advice.metric)
    outcomes, notes, split = found.outcomes, list(advice.notes), advice.split
    expected = estimates(outcomes)
    if test is not None:
        tested = assess(model, [test])
        outcomes, expected, split = (
            tested.outcomes,
            tested.measured,
            {"kind": "test", "column": None},
        )
        notes += [f"The expected scores are those on {tested.rows:,} test rows.", *tested.notes]
    elif not found.is_trusted:
        problems.append(
            f"The winner is unverified: the time allowed a test on {len(found.rows):,} rows only. "
            "Raise the budget."
        )
    model.expected, model.notes = expected, tuple(notes)
    baseline = estimates(guessing(outcomes, dataset.y))
    problems += shortcomings(outcomes, expected, baseline, options.loss_for(dataset), model.classes)
    if clock.compiling > 1 and options.budget:
        notes.append(f"Compiling, once for this install, took {clock.compiling:.0f} s more.")
    return replace(
        advice,
        ranking=_ranking(advice.ranking, found.results),
        warnings=problems if options.verify else advice.warnings + problems,
        notes=notes,
        split=split,
        verified=options.verify and (found.is_trusted or test is not None),
        expected=expected,
        baseline=baseline,
        blend=[{"algorithm": m.algorithm, "weight": m.weight} for m in found.blend.members],
        model=model,
        verification=found,
        outcomes=outcomes,
        permutations=importance.of_blend(found, options.seed, clock) if options.verify else [],
    )


def _ranking(forecast: pd.DataFrame, results: pd.DataFrame) -> pd.DataFrame:
    """The measured algorithms, then the untried ones in the forecast's order, then the failed."""
    forecast = forecast.set_index("algorithm")
    order = results.index.append(forecast.index.difference(results.index, sort=False))
    ranking = pd.concat([forecast, results], axis=1).loc[order]
    ranking = ranking.fillna({"folds": 0, "seconds": 0, "reason": ""}).astype({"folds": int})
    ranking = ranking.sort_values("reason", key=lambda reasons: reasons != "", kind="stable")
    return ranking.rename_axis("algorithm").reset_index()
