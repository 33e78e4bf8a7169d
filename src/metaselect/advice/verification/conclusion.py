"""The blend that comes of a finished race, and its out-of-fold outcomes."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from metaselect.advice.options import Options
from metaselect.advice.verification.intervals import fit_intervals
from metaselect.data.dataset import Dataset
from metaselect.errors import InputError
from metaselect.evaluation.splits import Design
from metaselect.models.blend import Blend
from metaselect.models.members import FoldModel, Member
from metaselect.numerics.resampling import deal_folds
from metaselect.race import blending, winner
from metaselect.race.policy import POLICY
from metaselect.race.race import Race
from metaselect.race.standings import prior_of
from metaselect.targets.outcomes import Outcomes


@dataclass(frozen=True, eq=False)
class Verification:
    """What a race measured, and the blend that it left."""

    blend: Blend
    results: pd.DataFrame  # By algorithm, best first.
    outcomes: Outcomes  # The blend's, free of the optimism of choosing it.
    design: Design
    rows: np.ndarray  # Of the outcomes, in the design's dataset.
    fold_models: dict[str, list[FoldModel]]  # By member, for each compared fold.
    is_trusted: bool


def conclude(race: Race, options: Options, trusted_folds: int) -> Verification:
    """Blend the finishers, name the winner, and fit the members on all the rows."""
    design, finishers = race.fitter.design, race.finishers_as_forecast
    dataset = design.dataset
    members = np.array([entrant.scores for entrant in finishers])
    rows = race.rows[: members.shape[1]]
    base, loss = _base_outcomes(dataset, rows), options.loss_for(dataset)
    if options.operating_point and not dataset.is_temporal:
        hashes = pd.util.hash_pandas_object(dataset.X.iloc[rows], index=False)
        base = replace(base, ties=pd.factorize(hashes)[0])
    prior = prior_of(finishers, base)
    objective = blending.BlendObjective(loss, options.single, dataset.order is not None, prior)
    parameters = blending.fit_blend(members, base, objective)
    if point := options.operating_point:
        point.check(replace(base, scores=parameters.scores(members)))
    heaviest = np.argsort(-parameters.weights, kind="stable")
    weights = {finishers[j]: float(w) for j in heaviest if (w := parameters.weights[j])}
    fold_models = {entrant.name: list(entrant.models) for entrant in weights}

    random = np.random.default_rng(options.seed)
    parts = deal_folds(dataset.strata[rows], blending.PARTS, random, dataset.dependence.take(rows))
    # Variants that the race let go compete again here, or the survivors would look too good.
    rivals = finishers + [e for e in race.entrants.values() if e.origin and e not in finishers]
    rivals = [entrant for entrant in rivals if len(entrant.scores) == len(rows)]
    outcomes = blending.cross_fitted(
        np.array([entrant.scores for entrant in rivals]),
        base,
        replace(objective, prior=prior_of(rivals, base)),
        parts,
    )
    if loss.function and np.isnan(loss.value(outcomes)):
        raise InputError(
            f"the metric {loss.name} gave no finite number on these rows, so it cannot choose a "
            "model. Look in it for a division by zero."
        )
    best = finishers[winner.best_of(members, base, loss)]
    results = winner.results(race.entrants.values(), best, base, loss)

    race.complete(weights)
    kept = [
        Member(e.name, race.fitter.algorithms[e.name].input, weight, e.calibration, e.models)
        for e, weight in weights.items()
    ]
    blend = Blend(dataset.target, kept, parameters.calibration, parameters.decision)
    if dataset.target.default_coverage:
        blend.intervals = fit_intervals(dataset, rows, outcomes.scores[:, 0], options.seed)
    is_trusted = len(finishers[0].fits) >= trusted_folds
    return Verification(blend, results, outcomes, design, rows, fold_models, is_trusted)


def _base_outcomes(dataset: Dataset, rows: np.ndarray) -> Outcomes:
    """Return the outcomes of guessing, with the groups that every interval must allow for."""
    base = dataset.guessing(rows)
    if dataset.order is None:
        return base
    times = dataset.order[rows]
    periods = np.searchsorted(np.sort(times), times) * POLICY.periods // len(rows)
    return replace(base, groups=periods, are_periods=True)
