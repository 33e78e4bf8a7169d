"""Run groups of measures on a dataset. Every measure gives a finite number or a reason."""

import importlib
import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from metaselect.data.dataset import Dataset
from metaselect.metafeatures.groups import GROUPS, check_groups
from metaselect.metafeatures.measure import Undefined
from metaselect.metafeatures.table import LANDMARK_ROWS, MeasuredTable


@dataclass
class GroupResult:
    """This holds one group's values, the reasons for undefined ones, its notes and its time."""

    values: dict[str, float | None] = field(default_factory=dict)
    reasons: dict[str, str] = field(default_factory=dict)  # Why each None is undefined.
    notes: list[str] = field(default_factory=list)
    seconds: float = 0.0  # Of CPU time. Shared work counts for the first that needs it.


def extract(
    dataset: Dataset,
    groups: Sequence[str],
    seed: int = 0,
    tested: int | None = None,
    max_landmark_rows: int = LANDMARK_ROWS,
) -> dict[str, GroupResult]:
    """Return each group's measures. `tested` is StatLog's T, if the dataset does not imply it."""
    check_groups(groups)
    # Imported by name, so that the study's hash of one group covers no other group's source.
    modules = {group: importlib.import_module(GROUPS[group]) for group in groups}
    start = time.process_time()
    table = MeasuredTable(dataset, seed, tested, max_landmark_rows)
    results = {}
    for group, module in modules.items():
        result = results[group] = GroupResult()
        further = {} if dataset.classes else getattr(module, "REGRESSION_MEASURES", {})
        further = further | (getattr(module, "TEXT_MEASURES", {}) if table.texts.size else {})
        # Every result is checked, so an overflow on the way needs no warning.
        with np.errstate(all="ignore"):
            for name, measure in (module.MEASURES | further).items():
                try:
                    result.values[name] = _finite(measure(table))
                except Undefined as reason:
                    result.values[name], result.reasons[name] = None, str(reason)
            result.notes = module.notes(table)
        result.seconds, start = time.process_time() - start, time.process_time()
    return results


def _finite(value: float) -> float:
    if not math.isfinite(value):
        raise Undefined("the value is beyond the range of floating-point numbers")
    return int(value) if isinstance(value, int | np.integer) else float(value)
