"""Warn of an attribute that may give the target away, and measure a model without it.

A leak is suspected if a very good model has three quarters of its importance in one attribute, and
a refit without that attribute loses over a quarter of the skill.
"""

import time
from dataclasses import replace

import numpy as np

from metaselect.advice.explanation.importance import Importance
from metaselect.advice.forecasting.evidence import Evidence
from metaselect.advice.verification.conclusion import Verification
from metaselect.data.dataset import Split, text_columns
from metaselect.evaluation.fitting import fit_fold
from metaselect.evaluation.folds import Fold
from metaselect.numerics.sampling import stratified_sample
from metaselect.race.budget import Clock
from metaselect.targets.losses import LOSSES
from metaselect.targets.outcomes import Outcomes

VERY_GOOD = {"classification": ("auroc", 0.98), "regression": ("r2", 0.95)}
IMPORTANCE_SHARE = 0.75
KEPT_SKILL = 0.75
ENOUGH_ROWS = 300  # Tested rows of the rarer classes, after which no more folds are refitted.
FEWEST_ROWS = 200  # In a sample that a refit learns from, where time is short.


def leak_warnings(
    verification: Verification, found: list[Importance], evidence: Evidence, seed: int, clock: Clock
) -> list[str]:
    """Return a warning if one attribute carries nearly all of a very good model."""
    if (suspect := _suspect(verification, found)) is None:
        return []
    whole, name = verification.outcomes, _quick_member(verification, evidence)
    loss = LOSSES[VERY_GOOD[whole.target.task][0]]
    without = _refit(verification, suspect, name, evidence, seed, clock) if name else None
    if without is None:
        measured = "The score without it could not be measured in this run."
    else:
        outcomes, is_sample = without
        if _skill(outcomes) >= KEPT_SKILL * _skill(whole):
            return []
        score = loss.estimate(outcomes)
        measured = (
            f"Without it, {name} gets {loss.text(score.value)} ({loss.text(score.low)} to "
            f"{loss.text(score.high)}){', fitted on a sample for lack of time' * is_sample}."
        )
    return [
        f"A suspected leak: {suspect!r} carries nearly all of the model's {loss.label} of "
        f"{loss.text(loss.value(whole))}. {measured} If it is not known before the "
        f"{whole.target.noun} is, `ignore` it."
    ]


def _suspect(verification: Verification, found: list[Importance]) -> str | None:
    """Return the attribute that a very good model rests on. A text or a channel may rightly."""
    dataset, clear = verification.design.dataset, [each for each in found if each.is_clear]
    metric, least = VERY_GOOD[dataset.target.task]
    if dataset.is_temporal or not clear or not LOSSES[metric].value(verification.outcomes) >= least:
        return None
    first = clear[0]
    if first.value < IMPORTANCE_SHARE * sum(each.value for each in clear):
        return None
    has_others = any(
        dataset.X[n].nunique(dropna=False) > 1 for n in dataset.X if n != first.attribute
    )
    return (
        first.attribute if has_others and first.attribute not in text_columns(dataset.X) else None
    )


def _quick_member(verification: Verification, evidence: Evidence) -> str | None:
    """Return the quickest of the blend's heavy members, or else the best known algorithm."""
    members, results = verification.blend.members, verification.results
    known = results[results.index.isin(list(evidence.algorithms)) & results["error"].notna()]
    heavy = known.index.isin([m.algorithm for m in members if m.weight >= members[0].weight / 2])
    pool = known[heavy] if heavy.any() else known[:1]
    return str((pool["seconds"] / pool["folds"]).idxmin()) if len(pool) else None


def _refit(
    verification: Verification, column: str, name: str, evidence: Evidence, seed: int, clock: Clock
) -> tuple[Outcomes, bool] | None:
    """Return the outcomes without the column on the first folds, and whether it took a sample."""
    algorithm, design, result = evidence.algorithms[name], verification.design, verification.results
    dataset = replace(design.dataset, X=design.dataset.X.drop(columns=column))
    seconds = max(result["seconds"][name] / result["folds"][name], 1e-3)
    share = min(clock.left / (2 * seconds), 1)  # The preprocessing is fitted again too.
    is_rarer = dataset.strata != np.bincount(dataset.strata).argmax()
    parts, count = [], 0
    for train, test, *_ in design.splits:
        if share < 1:
            if share * len(train) < FEWEST_ROWS:
                return None
            train = train[stratified_sample(dataset.strata[train], int(share * len(train)), seed)]
        started = time.monotonic()
        try:
            fold = Fold(dataset, Split(train, test), evidence.imputation, seed, [algorithm.input])
            parts.append(fit_fold(algorithm, fold, seed)[1].predictions)
        except Exception:  # A user's estimator may need the column.
            return None
        count += len(test)
        is_enough = is_rarer[verification.rows[:count]].sum() >= ENOUGH_ROWS
        if is_enough or count >= len(verification.rows) or clock.left < time.monotonic() - started:
            break
    base, target = verification.outcomes.take(slice(count)), dataset.target
    raw = parts[0]._replace(
        predicted=np.concatenate([each.predicted for each in parts]),
        scores=np.vstack([each.scores for each in parts]),
    )
    calibration = target.calibrate(raw, base.truth, False, base.weights)
    return base.with_scores(calibration.apply(raw.scores), None), share < 1


def _skill(outcomes: Outcomes) -> float:
    """Return the share of guessing's squared error that the scores remove."""
    target, truth, weights = outcomes.target, outcomes.truth, outcomes.weights
    guess = np.broadcast_to(target.baseline(truth, weights), outcomes.scores.shape)
    own, guessing = (
        np.average(target.squared_errors(scores, truth), weights=weights)
        for scores in (outcomes.scores, guess)
    )
    return float(1 - own / max(guessing, 1e-300))
