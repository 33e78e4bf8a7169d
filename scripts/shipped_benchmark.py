"""Write what `imported_table: {shipped: ...}` needs, beside what the advice itself reads."""

from dataclasses import replace

import numpy as np
import pandas as pd

from metaselect.advice.forecasting.evidence import GROUPS
from metaselect.evaluation.yardstick import Parts, cross_validated_loss
from metaselect.numerics.resampling import deal_folds
from metaselect.targets.classes.calibration import held_out_probabilities
from metaselect.targets.losses import LOSSES
from metaselect.targets.outcomes import Outcomes
from metaselect.targets.target import Predictions

METRICS = {
    "classification": ("error", "balanced_error", "auroc", "log_loss"),
    "regression": ("rmse", "mae", "r2"),
}


def benchmark_tables(folder):
    """Return the tables of the folder `benchmark`, by name."""
    errors, losses, yardsticks = folder.table("errors"), [], []
    scales = folder.table("datasets").set_index("dataset")["scale"]
    for dataset, rows in errors.dropna(subset="predictions").groupby("dataset"):
        runs = [folder.predictions(dataset, name) for name in rows["algorithm"]]
        first, own = runs[0], rows[["dataset", "algorithm"]].copy()
        own["seconds"] = rows["fit_seconds"] + rows["predict_seconds"]
        parts = Parts.of_folds(first.fold, first.repeat)
        parts = parts.to_choose_on(first.row, first.target.strata(first.truth))
        for name in METRICS[folder.task]:
            loss = LOSSES[name]
            unit = scales[dataset] if loss.has_units else 1
            outcomes = [_outcomes(run, loss) for run in runs]
            own[name] = pooled = loss.as_loss(np.array([loss.value(o) for o in outcomes])) / unit
            if not np.isnan(pooled).all():
                by_part = np.array([parts.losses(each, loss) for each in outcomes]) / unit
                chosen = cross_validated_loss(
                    pooled, by_part, np.bincount(parts.codes), parts.repeats
                )
                spread = loss.estimate(outcomes[np.nanargmin(pooled)]).standard_error / unit
                yardsticks.append((name, dataset, chosen, spread))
        losses.append(own)
    return {
        "losses": pd.concat(losses),
        "yardsticks": pd.DataFrame(
            yardsticks, columns=["metric", "dataset", "cross_validation", "standard_error"]
        ),
        "metafeatures": folder.table("metafeatures").drop(columns=measures_for_advice(folder)),
        "seconds": folder.table("metafeature_seconds"),
        "groups": folder.table("metafeature_groups"),
    }


def measures_for_advice(folder):
    groups = folder.table("metafeature_groups")
    return list(groups.loc[groups["group"].isin(GROUPS), "measure"])


def _outcomes(run, loss):
    """Return a run's outcomes as a study scores them, with margins and votes calibrated."""
    found = Predictions(run.predicted, run.scores, run.score_kind)
    outcomes = Outcomes.of(run.target, run.truth, found, weights=run.weights)
    if loss.needs == "ranking":
        return replace(outcomes, score_kind="margin")
    if loss.needs != "probabilities" or run.score_kind == "probability":
        return outcomes
    parts = deal_folds(run.truth, 5, np.random.default_rng(0))
    scores = held_out_probabilities(run.scores, run.score_kind, run.truth, parts)
    return replace(outcomes, scores=scores, score_kind="probability")
