"""Export a study as an ASlib scenario, for other algorithm selection tools."""

import math
import re
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from metaselect.base.files import write_text
from metaselect.metalearning.selection.holdout import assign_folds
from metaselect.metalearning.table import MetaTable

SCENARIO, STEP, FOLDS = "METASELECT", "all", 10
STATUSES = {
    "runstatus": "{ok, timeout, memout, not_applicable, crash, other}",
    STEP: "{ok, timeout, memout, presolved, crash, unknown, other}",
}
README = """\
Written by metaselect. An instance is a classification dataset, and an algorithm is a classifier.

loss        What the study ranks by: unless it says otherwise, the held-out error rate or mean cost.
norm_error  The distance from the dataset's least loss, in standard errors of that loss.
seconds     Time to fit and predict, over all folds.

A run that failed, timed out or was skipped has the status `other`; the study's errors.csv gives the
reason. ASlib allows no gaps, so such a run carries the worst values of its dataset. A measure that
some finished run lacks is left out, as is a dataset or an algorithm without any result.

Tools compare algorithm_cutoff_time with the first measure. So it is not a time, but the least
whole number that no loss exceeds.

A missing feature value is a measure that is undefined for its dataset. Datasets of one family share
a fold in cv.arff.
"""


def write_scenario(table: MetaTable, seed: int, folder: Path) -> list[Path]:
    """Write the scenario's files. Every dataset needs a result."""
    ran = table.losses.notna()
    measures = {"loss": table.losses, "norm_error": table.norm_errors, "seconds": table.seconds}
    given = {
        name: values.where(ran, values.max(axis=1), axis=0).to_numpy(float).ravel()
        for name, values in measures.items()
        if values is not None and not (values.isna() & ran).any(axis=None)
    }
    instances = pd.DataFrame({"instance_id": table.losses.index, "repetition": 1})
    runs = instances.merge(pd.DataFrame({"algorithm": table.losses.columns}), how="cross")
    statuses = np.where(ran, "ok", "other").ravel()
    records = {
        "algorithm_runs": runs.assign(**given, runstatus=statuses),
        "feature_values": instances.join(table.features.reset_index(drop=True)),
        "feature_runstatus": instances.assign(**{STEP: "ok"}),
        "cv": instances.assign(fold=assign_folds(table, FOLDS, seed) + 1),
    }
    return [
        write_text(folder / "readme.txt", README),
        write_text(folder / "description.txt", _description(table, list(given))),
        *(write_text(folder / f"{name}.arff", _arff(name, rows)) for name, rows in records.items()),
    ]


def _description(table: MetaTable, measures: list[str]) -> str:
    description = {
        "scenario_id": SCENARIO,
        "performance_measures": measures,
        "maximize": [False] * len(measures),
        "performance_type": ["runtime" if m == "seconds" else "solution_quality" for m in measures],
        "algorithm_cutoff_time": math.ceil(np.nanmax(table.losses.to_numpy(float), initial=1)),
        "algorithm_cutoff_memory": "?",
        "features_cutoff_time": "?",
        "features_cutoff_memory": "?",
        # Every algorithm and every measure is seeded.
        "algorithms_deterministic": table.losses.columns.tolist(),
        "algorithms_stochastic": [],
        "metainfo_algorithms": {
            name: {"configuration": "", "deterministic": True} for name in table.losses
        },
        "features_deterministic": table.features.columns.tolist(),
        "features_stochastic": [],
        "number_of_feature_steps": 1,
        "feature_steps": {STEP: {"provides": table.features.columns.tolist()}},
        "default_steps": [STEP],
    }
    return yaml.safe_dump(description, sort_keys=False)


def _arff(relation: str, rows: pd.DataFrame) -> str:
    lines = [f"@RELATION {relation.upper()}_{SCENARIO}", ""]
    for name, dtype in rows.dtypes.items():
        kind = "NUMERIC" if dtype.kind in "if" else STATUSES.get(name, "STRING")
        lines.append(f"@ATTRIBUTE {_cell(name)} {kind}")
    lines += ["", "@DATA", *(",".join(map(_cell, row)) for row in rows.itertuples(index=False))]
    return "\n".join(lines) + "\n"


def _cell(value: str | float) -> str:
    if not isinstance(value, str):
        return "?" if np.isnan(value) else str(value)
    if re.fullmatch(r"\w[\w.-]*", value, re.ASCII):
        return value
    escaped = re.sub(r"['\\]", r"\\\g<0>", value).replace("\n", r"\n").replace("\r", r"\r")
    return f"'{escaped}'"
