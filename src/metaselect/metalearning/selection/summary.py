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
    "gain_share",
    "regret_over_cv",
]
MOST_WITHOUT_GAIN = 0.025  # Of the resamples. With more, a share of the gain has no bounds.


def summarise(
    chosen: pd.DataFrame,
    single_best: pd.DataFrame,
    hindsight: np.ndarray,
    resamples: int,
    seed: int,
    yardstick: pd.Series | float = np.nan,
) -> dict[str, float]:
    """Return a learner's figures from its choices. Every learner gets the same resamples.

    `yardstick` has the regrets of cross-validation. Gains are over the single best in hindsight,
    and on the datasets that have a yardstick.
    """
    values = chosen.reindex(columns=MEANS).astype(float)
    values[["baseline", "norm_baseline"]] = single_best[["regret", "norm_regret"]]
    values["hindsight"] = hindsight
    values["regret_over_cv"] = values["regret"] - yardstick
    values["cv_gain"] = values["hindsight"] - yardstick
    by_family = values.groupby(chosen["family"])
    totals, counts = by_family.sum(), by_family.count()

    families = len(totals)
    drawn = np.random.default_rng(seed).multinomial(families, [1 / families] * families, resamples)
    weights = pd.DataFrame(np.vstack([np.ones(families), drawn]), columns=totals.index)
    means = (weights @ totals) / (weights @ counts)
    means["gap_closed"] = gap_closed(means["regret"], means["baseline"])
    means["gap_closed_hindsight"] = gap_closed(means["regret"], means["hindsight"])
    means["norm_gap_closed"] = gap_closed(means["norm_regret"], means["norm_baseline"])
    means["gain_share"] = gap_closed(means["regret_over_cv"], means["cv_gain"])
    if means["gain_share"].isna().mean() > MOST_WITHOUT_GAIN:
        means.loc[1:, "gain_share"] = np.nan

    figures = means.iloc[0].drop(["baseline", "norm_baseline", "hindsight", "cv_gain"]).to_dict()
    for name in WITH_INTERVALS:
        low, high = means[name].iloc[1:].quantile([0.025, 0.975])
        figures |= {f"{name}_low": low, f"{name}_high": high}
    return figures
