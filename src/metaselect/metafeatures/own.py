"""Take measures from a function of the user's."""

import math
import numbers
import pkgutil
import random
import time
from collections.abc import Mapping

import numpy as np
import pandas as pd

from metaselect.data.dataset import Dataset, without_text
from metaselect.metafeatures.extract import GroupResult
from metaselect.metafeatures.settings import OwnMeasures
from metaselect.preprocessing.encoder import Encoder


def extract_own(dataset: Dataset, spec: OwnMeasures, seed: int) -> GroupResult:
    """Return the measures of a user's function, and pass on whatever it raises.

    A value that is not a finite number is undefined.
    """
    function, table = pkgutil.resolve_name(spec.function), without_text(dataset.X)
    X = table.copy() if spec.input == "native" else Encoder().fit(table).transform(table)
    random.seed(seed)
    np.random.seed(seed)
    start = time.process_time()
    found = function(X, dataset.y.copy())
    if not isinstance(found, Mapping | pd.Series):
        raise TypeError(f"{spec.function} should return a dict of numbers, not {found!r:.40}")
    result = GroupResult(seconds=time.process_time() - start)
    for measure, value in found.items():
        column = f"{spec.name}.{measure}"
        if isinstance(value, numbers.Real | np.bool_) and math.isfinite(value):
            result.values[column] = float(value)
        else:
            result.values[column] = None
            result.reasons[column] = f"the function gave {value!s:.40}, which is no finite number"
    return result
