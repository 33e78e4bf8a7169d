"""How much of the gap from the best single algorithm to the oracle the forecast closes.

    python benchmarks/forecast.py

On the shipped study's calibrated losses, with each family left out in turn. A loss is taken as the
logarithm of its ratio to the dataset's best, so that the easy datasets count as the hard ones do.
"""

import numpy as np
import pandas as pd
from common import is_set_aside

from metaselect.advice.forecasting.evidence import read_evidence
from metaselect.metalearning.learners.gaussian_process import GaussianProcess
from metaselect.targets.losses import LOSSES

FLOOR = 0.005  # So that the ratio of two tiny losses is not all noise.


def choices(evidence):
    """Each dataset's loss under the forecast, the other families' best and the oracle."""
    table, steadied = evidence.table, evidence.shrunk_toward_brier
    losses = table.losses.T.fillna(table.losses.max(axis=1)).T
    for family in table.families.unique():
        own = (table.families == family).to_numpy()
        single = np.log(losses[~own] + FLOOR).mean().idxmin()
        scores = GaussianProcess().fit(steadied.take(~own)).predict(table.features[own])
        for name, best in scores.idxmin(axis=1).items():
            row = losses.loc[name]
            yield name, is_set_aside(family), row[best], row[single], row.min()


def gap_closed(rows):
    means = rows[["forecast", "single", "oracle"]].mean()
    return (means["single"] - means["forecast"]) / (means["single"] - means["oracle"])


if __name__ == "__main__":
    for metric in ("auroc", "log_loss", "error"):
        evidence = read_evidence(None, LOSSES[metric])
        columns = ["dataset", "set_aside", "forecast", "single", "oracle"]
        rows = pd.DataFrame(choices(evidence), columns=columns).set_index("dataset")
        logs = np.log(rows[columns[2:]] + FLOOR)
        is_large = evidence.rows[rows.index] > 2000
        parts = {
            "set aside": rows["set_aside"],
            "design": ~rows["set_aside"],
            "over 2,000 rows": is_large,
        }
        for name, mask in parts.items():
            ratios, differences = gap_closed(logs[mask]), gap_closed(rows[mask])
            print(
                f"{metric}, {name} ({mask.sum()}): {ratios:.0%}; in plain losses {differences:.0%}"
            )
