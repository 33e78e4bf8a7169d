"""Average over the datasets, with intervals from resampling whole families."""

import numpy as np
import pandas as pd

from metaselect.metalearning.selection.scores import gap_closed

MEANS = ["regret", "norm_regret", "rank_correlation", "top_1", "top_k"]
WITH_INTERVALS = [
    "regret",
    "gap_closed",
    "rank_correlation",
    "norm_gap_closed",
    "top_k",
    "gap_closed_hindsight",
]


def summarise(
    chosen: pd.DataFrame,
    single_best: pd.DataFrame,
    hindsight: np.ndarray,
    resamples: int,
    seed: int,
) -> dict[str, float]:
    """Return a learner's figures from its choices. Every learner gets the same resamples."""
    values = chosen[MEANS].astype(float)
    values[["baseline", "norm_baseline"]] = single_best[["regret", "norm_regret"]]
    values["hindsight"] = hindsight
    by_family = values.groupby(chosen["family"])
    totals, counts = by_family.sum(), by_family.count()

    families = len(totals)
    drawn = np.random.default_rng(seed).multinomial(families, [1 / families] * families, resamples)
    weights = pd.DataFrame(np.vstack([np.ones(families), drawn]), columns=totals.index)
    means = (weights @ totals) / (weights @ counts)
    means["gap_closed"] = gap_closed(means["regret"], means["baseline"])
    means["gap_closed_hindsight"] = gap_closed(means["regret"], means["hindsight"])
    means["norm_gap_closed"] = gap_closed(means["norm_regret"], means["norm_baseline"])

    figures = means.iloc[0].drop(["baseline", "norm_baseline", "hindsight"]).to_dict()
    for name in WITH_INTERVALS:
        low, high = means[name].iloc[1:].quantile([0.025, 0.975])
        figures |= {f"{name}_low": low, f"{name}_high": high}
    return figures
