"""How slow a fitted model is likely to be on a large file.

A study times the predictions of one fold, which are too few to be scored by compiled code.
"""

import math

from metaselect.algorithms.algorithm import Algorithm

# The costs are rough multiples of the time that boosted trees take on 200,000 rows.
FORESTS, FOREST_COST = ("RandomForest", "ExtraTrees"), 8.0
# By estimator, the most training rows with which it compares each new one.
COMPARED_ROWS = {
    "ALLOC80": 10_000,
    "KernelRidge": 2000,
    "KNN": math.inf,
    "KNNRegressor": math.inf,
    "LSSVM": 2500,
    "SVM": 4000,  # Its support vectors.
}
ROWS_PER_COST = 150


def prediction_cost(algorithm: Algorithm, rows: int) -> float:
    """Forecast the time of predictions by a model of this many rows, over a usual model's."""
    kind = algorithm.estimator.rpartition(".")[2]
    if kind.startswith(FORESTS):
        return FOREST_COST
    return 1 + min(rows, COMPARED_ROWS.get(kind, 0)) / ROWS_PER_COST
