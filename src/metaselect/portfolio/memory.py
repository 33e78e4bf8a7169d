"""How much memory a fitted model is likely to take."""

import math

from metaselect.algorithms.algorithm import Algorithm

# The nodes of a fully grown tree, for each row that a single tree gets wrong. They are about the
# most that was measured on thirteen corpus tables of 2 to 26 classes.
NODES_PER_MISTAKE = {"RandomForestClassifier": 1.5, "ExtraTreesClassifier": 3.0}
# A regression tree has no rows that it gets right, and grows until its leaves are small.
REGRESSION_FORESTS = "RandomForestRegressor", "ExtraTreesRegressor"
NODE_BYTES, CLASS_BYTES = 64, 8
DEFAULT_TREES = 100


def model_megabytes(algorithm: Algorithm, rows: int, classes: int, tree_error: float) -> float:
    """Forecast the size of one model that is fitted on this many rows.

    scikit-learn's forests store the share of every class at every node of every tree, and so can
    be thousands of times as large as their data. Other models are counted as taking no room.
    `tree_error` is the error rate of a single decision tree, or NaN if it is not known.
    """
    kind, params = algorithm.estimator.rpartition(".")[2], algorithm.params
    if kind == "SeriesForest":
        kind = "ExtraTreesClassifier"
        params = {"n_estimators": params.get("trees", DEFAULT_TREES), "max_leaf_nodes": 2000}
    if kind in REGRESSION_FORESTS:
        grown = rows / max(params.get("min_samples_split", 2) - 1, 1)
    elif kind in NODES_PER_MISTAKE:
        grown = NODES_PER_MISTAKE[kind] * rows * (1 if math.isnan(tree_error) else tree_error) / 2
    else:
        return 0.0
    leaf = params.get("min_samples_leaf", 1)
    leaves = min(
        grown,
        rows / leaf if leaf >= 1 else 1 / leaf,
        params.get("max_leaf_nodes") or math.inf,
        2 ** (params.get("max_depth") or math.inf),
    )
    nodes = 2 * leaves * params.get("n_estimators", DEFAULT_TREES)
    return nodes * (NODE_BYTES + CLASS_BYTES * classes) / 2**20
