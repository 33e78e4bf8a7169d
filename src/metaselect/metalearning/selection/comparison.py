"""Run every meta-learner through the same folds, and compare them."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from metaselect.errors import InputError
from metaselect.metalearning.catalogue import META_LEARNERS
from metaselect.metalearning.learners.narrowed import narrow
from metaselect.metalearning.selection import yardstick
from metaselect.metalearning.selection.budget import loss_curve
from metaselect.metalearning.selection.holdout import assign_folds, held_out_scores
from metaselect.metalearning.selection.permutation import permutation_p_value
from metaselect.metalearning.selection.scores import choices, gap_closed, hindsight_regret
from metaselect.metalearning.selection.summary import summarise
from metaselect.metalearning.settings import (
    CROSS_VALIDATION,
    ORACLE,
    SINGLE_BEST,
    MetaEvaluation,
    MetaLearnerSpec,
)
from metaselect.metalearning.table import MetaTable

MIN_FAMILIES = 5
WITHOUT_MEASURES = META_LEARNERS[SINGLE_BEST], META_LEARNERS["average_rank"]


@dataclass
class Comparison:
    """This holds each learner's figures and, if it ran, its scores, choices and loss curve."""

    rows: dict[str, dict[str, Any]] = field(default_factory=dict)
    scores: dict[str, np.ndarray] = field(default_factory=dict)
    choices: dict[str, pd.DataFrame] = field(default_factory=dict)
    curves: dict[str, pd.DataFrame] = field(default_factory=dict)


def skip_reason(table: MetaTable) -> str:
    """Return why no meta-learner can be judged on this table, or an empty string if one can."""
    families, algorithms = table.families.nunique(), table.losses.shape[1]
    if families < MIN_FAMILIES:
        return (
            f"Too few datasets: meta-learning needs results on {MIN_FAMILIES} dataset families, "
            f"and there are results on {families}."
        )
    if algorithms < 2:
        return "Too few algorithms: choosing needs results from 2, and only 1 has any."
    if table.features.columns.empty:
        return "No meta-features: give the imported table a `features` file."
    if table.folds is not None and table.folds.nunique() < 2:
        return "Too few folds: the scenario puts every dataset in the same one."
    return ""


def compare(
    table: MetaTable, learners: list[MetaLearnerSpec], settings: MetaEvaluation, seed: int
) -> Comparison:
    """Judge the learners, between the single best and the oracle. Every dataset needs a result."""
    specs = _between_baselines([member for spec in learners for member in spec.members()])
    size = {"datasets": len(table.losses), "families": table.families.nunique()}
    if reason := skip_reason(table):
        return Comparison({s.name: size | {"status": "skipped", "reason": reason} for s in specs})

    # A mistake in the config should not wait for the other learners.
    costs = {spec.name: _checked_cost(spec, table, seed) for spec in specs[:-1]}
    found = Comparison()
    folds = assign_folds(table, settings.max_folds, seed)
    hindsight = hindsight_regret(table.losses.to_numpy())
    regrets = yardstick.yardstick_regret(table)
    for spec in specs:
        name = spec.name
        try:
            found.scores[name], p_value = _evaluate_learner(spec, table, folds, settings, seed)
        except Exception as error:
            if name == SINGLE_BEST:
                raise
            reason = f"{type(error).__name__}: {error}"
            found.rows[name] = size | {"status": "failed", "reason": reason}
            continue
        chosen = found.choices[name] = choices(found.scores[name], table, settings.top_k)
        baseline = found.choices[SINGLE_BEST]
        curve = found.curves[name] = loss_curve(found.scores[name], table)
        curve["gap_closed"] = gap_closed(curve["regret"], baseline["regret"].mean())
        found.rows[name] = {
            **size,
            **summarise(chosen, baseline, hindsight, settings.bootstrap, seed, regrets),
            "cost_share": costs.get(name, np.nan),
            "status": "ok",
            "p_value": p_value,
            "k": settings.top_k,
            "failed_choices": chosen["first_choice_failed"].sum(),
        }
    row: dict[str, Any] = {"status": "skipped", "reason": yardstick.skip_reason(table)}
    if not row["reason"]:
        chosen = pd.DataFrame({"family": table.families.to_numpy(), "regret": regrets})
        row = {"status": "ok", "cost_share": 1.0}
        row |= summarise(chosen, baseline, hindsight, settings.bootstrap, seed, regrets)
    found.rows[CROSS_VALIDATION] = size | row
    found.rows[ORACLE] = found.rows.pop(ORACLE)  # It stays last.
    return found


def _between_baselines(learners: list[MetaLearnerSpec]) -> list[MetaLearnerSpec]:
    names = [spec.name for spec in learners]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"meta_learners has {name!r} twice. Give each its own name.")
    others = [spec for spec in learners if spec.name not in (SINGLE_BEST, ORACLE)]
    return [MetaLearnerSpec(name=SINGLE_BEST), *others, MetaLearnerSpec(name=ORACLE)]


def _checked_cost(spec: MetaLearnerSpec, table: MetaTable, seed: int) -> float:
    """Return the cost of the measures that a learner reads, or raise the mistake in its entry."""
    spec.build(seed)
    try:
        table = narrow(table, spec.measures)
    except InputError as error:
        raise InputError(f"meta_learners ({spec.name}): {error}") from None
    return 0.0 if spec.estimator in WITHOUT_MEASURES else yardstick.cost_share(table)


def _evaluate_learner(
    spec: MetaLearnerSpec, table: MetaTable, folds: np.ndarray, settings: MetaEvaluation, seed: int
) -> tuple[np.ndarray, float]:
    """Return a learner's held-out scores and its permutation p-value."""
    if spec.name == ORACLE:
        return table.losses.fillna(np.inf).to_numpy(), np.nan
    build = partial(spec.build, seed)
    scores = held_out_scores(build, table, folds)
    return scores, permutation_p_value(build, table, settings.permutations, seed)
