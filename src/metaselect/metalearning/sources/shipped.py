"""Read a study that the package ships, as a benchmark for meta-learners."""

from pathlib import Path

import pandas as pd

from metaselect.errors import InputError
from metaselect.metalearning.table import MetaTable, read_results
from metaselect.numerics.rates import norm_error
from metaselect.results.folder import ResultsFolder
from metaselect.targets.tasks import TARGETS


def read_shipped(path: Path, metric: str | None = None) -> MetaTable:
    """Return the study in a metric, which by default is its task's error, with every measure."""
    folder = ResultsFolder(path)
    metric, table = metric or TARGETS[folder.task].metrics[0], read_results(folder)
    yardsticks = folder.indexed_table("benchmark/yardsticks", ["metric", "dataset"])
    if metric not in (metrics := yardsticks.index.unique("metric")):
        raise InputError(
            f"rank_by: the shipped study has no {metric}. Choose from {', '.join(metrics)}."
        )
    names, yardstick = table.losses.index, yardsticks.loc[metric].reindex(table.losses.index)
    runs = folder.indexed_table("benchmark/losses", ["dataset", "algorithm"])
    losses, seconds = (
        runs[column].unstack().reindex_like(table.losses) for column in (metric, "seconds")
    )
    behind = norm_error(losses.to_numpy(), yardstick[["standard_error"]].to_numpy())
    further = folder.indexed_table("benchmark/metafeatures", ["dataset"]).reindex(names)
    return MetaTable(
        features=table.features.join(further),
        losses=losses,
        norm_errors=pd.DataFrame(behind, names, losses.columns),
        families=table.families,
        seconds=seconds,
        cross_validation=yardstick["cross_validation"],
        measure_seconds=folder.indexed_table("benchmark/seconds", ["dataset"]).reindex(names),
        measure_groups=dict(folder.table("benchmark/groups").to_numpy()),
    )
