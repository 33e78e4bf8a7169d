"""Read an algorithm selection scenario in the ASlib format (Bischl and others, 2016)."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from metaselect.data.formats.reading import read_table
from metaselect.data.formats.text import read_text, require_file
from metaselect.errors import InputError
from metaselect.metalearning.settings import ASLIB_FILES, ASLIB_FOLDS
from metaselect.metalearning.sources.frames import PLAIN, read_features, require_all, to_frame
from metaselect.metalearning.table import MetaTable
from metaselect.numerics.rates import norm_error, standard_error

ID = "instance_id"
TIMEOUT_PENALTY = 10  # ASlib's PAR10: where time is the loss, a run that did not end is a result.


def read_scenario(folder: Path) -> MetaTable:
    """Read a scenario, whose loss is its first performance measure, averaged over repetitions.

    A run whose status is not `ok` is missing, unless the measure is running time, where it costs
    ten times the cut-off. All features are used, and their costs are not counted. Norm_error is
    known for a study's own export, and for scenarios with OpenML's `predictive_accuracy` and
    `NumberOfInstances`.
    """
    description, runs_path, features_path = (folder / name for name in ASLIB_FILES)
    measure, maximise, cutoff = _describe(description)
    runs = to_frame(read_table(runs_path, PLAIN), [ID, "algorithm", "runstatus"], [measure])

    def wide(column: str, failed: float = np.nan) -> pd.DataFrame:
        values = runs[column].astype(float).where(runs["runstatus"] == "ok", failed)
        means = values.groupby([runs[ID].rename("dataset"), runs["algorithm"]]).mean()
        return means.unstack("algorithm")

    # Only differences between losses are reported, and 1 − x turns an accuracy into an error rate.
    losses = 1 - wide(measure) if maximise else wide(measure, TIMEOUT_PENALTY * cutoff)
    features = read_features(features_path, ID, losses.index, repeats="repetition")
    if "norm_error" in runs:
        norm_errors = wide("norm_error")
    elif measure == "predictive_accuracy" and "NumberOfInstances" in features:  # OpenML's names.
        tested = features[["NumberOfInstances"]].to_numpy()
        norm_errors = pd.DataFrame(
            norm_error(losses.to_numpy(), standard_error(losses.to_numpy(), tested)),
            losses.index,
            losses.columns,
        )
    else:
        norm_errors = losses * np.nan
    return MetaTable(
        features=features,
        losses=losses,
        norm_errors=norm_errors,
        families=losses.index.to_series(),
        seconds=wide("seconds") if "seconds" in runs else None,
        folds=_folds(folder / ASLIB_FOLDS, losses.index),
    )


def _describe(path: Path) -> tuple[str, bool, float]:
    """Return the first measure, whether it is maximised, and its cut-off if it is a time."""
    require_file(path)
    try:
        description = yaml.safe_load(read_text(path))
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not YAML: {' '.join(str(error).split())}") from None

    def first(key: str) -> Any:
        value = description.get(key) if isinstance(description, dict) else None
        return next(iter(value), None) if isinstance(value, list) else value

    measure, maximise = first("performance_measures"), first("maximize")
    if not isinstance(measure, str) or not isinstance(maximise, bool):
        raise InputError(
            f"{path} must list `performance_measures`, and `maximize: [true or false]`."
        )
    cutoff = first("algorithm_cutoff_time")
    timed = (
        first("performance_type") == "runtime" and isinstance(cutoff, int | float) and cutoff > 0
    )
    return measure, maximise, cutoff if timed else np.nan


def _folds(path: Path, names: pd.Index) -> pd.Series | None:
    if not path.exists():
        return None
    records = to_frame(read_table(path, PLAIN), [ID, "fold"], ["repetition"])
    folds = records.sort_values("repetition", kind="stable").groupby(ID)["fold"].first()
    require_all(names, folds.index, path)
    return folds.reindex(names)
