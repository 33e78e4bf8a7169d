"""Set a meta-learner's choices beside running every algorithm and choosing by cross-validation."""

import math

import pandas as pd

from metaselect.metalearning.table import MetaTable


def skip_reason(table: MetaTable) -> str:
    """Return why the table has no yardstick, or an empty string if it has one."""
    if table.cross_validation is None or table.cross_validation.isna().all():
        return "The table has no losses by fold."
    return ""


def yardstick_regret(table: MetaTable) -> pd.Series:
    """Return each dataset's regret under cross-validation, which is NaN if that is unknown."""
    known = math.nan if table.cross_validation is None else table.cross_validation
    return (known - table.losses.min(axis=1)).reset_index(drop=True)


def cost_share(table: MetaTable) -> float:
    """Return the seconds of the table's measures, over those of running every algorithm.

    A group is paid for whole. The first always is, since its time holds the work that all share.
    """
    if table.seconds is None or table.measure_seconds is None or table.measure_groups is None:
        return math.nan
    groups = {table.measure_groups.get(name) for name in table.features}
    is_used = table.measure_seconds.columns.isin(groups)
    is_used[:1] = True
    return float(table.measure_seconds.loc[:, is_used].sum().sum() / table.seconds.sum().sum())
