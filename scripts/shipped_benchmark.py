"""Write what `imported_table: {shipped: ...}` needs, beside what the advice itself reads."""

import numpy as np
import pandas as pd

from metaselect.advice.forecasting.evidence import GROUPS
from metaselect.data.load import load
from metaselect.evaluation.scoring import by_need, parts_of
from metaselect.evaluation.splits import design
from metaselect.evaluation.yardstick import cross_validated_loss
from metaselect.targets.losses import LOSSES
from metaselect.targets.target import Predictions

METRICS = {
    "classification": ("error", "balanced_error", "auroc", "log_loss"),
    "regression": ("rmse", "mae", "r2"),
}


def benchmark_tables(folder, plan):
    """Return the tables of the folder `benchmark`, by name."""
    errors, losses, yardsticks = folder.table("errors"), [], []
    scales = folder.table("datasets").set_index("dataset")["scale"]
    specs = {spec.name: spec for spec in plan.config.datasets}
    for dataset, rows in errors.dropna(subset="predictions").groupby("dataset"):
        data = design(
            load(specs[dataset]), plan.config.protocol_of(specs[dataset]), plan.config.seed
        )
        runs = [folder.predictions(dataset, name) for name in rows["algorithm"]]
        forms = [by_need(Predictions(r.predicted, r.scores, r.score_kind), data) for r in runs]
        own, (_, parts) = rows[["dataset", "algorithm"]].copy(), parts_of(data)
        own["seconds"] = rows["fit_seconds"] + rows["predict_seconds"]
        for name in METRICS[folder.task]:
            loss = LOSSES[name]
            unit = scales[dataset] if loss.has_units else 1
            outcomes = [form[loss.needs] for form in forms]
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
