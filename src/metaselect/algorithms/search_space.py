"""Random configurations of the modern algorithms, from which the catalogue's were chosen.

A long verification goes on to them once the catalogue has nothing left to add.
"""

import random
from typing import Any

from metaselect.algorithms.algorithm import BOTH_TASKS, Algorithm

_MODERN = "metaselect.classifiers.modern"
BOOSTING = f"{_MODERN}.trees.BoostedTrees"
FOREST = f"{_MODERN}.trees.RegularisedForest"
LOGISTIC = f"{_MODERN}.linear.PenalisedLogistic"
NETWORK = f"{_MODERN}.network.MLP"
KERNEL = f"{_MODERN}.kernel.KernelRidge"

# By estimator: the values from which each parameter is drawn.
SPACES: dict[str, dict[str, tuple]] = {
    BOOSTING: {
        "learning_rate": (0.04, 0.06, 0.1, 0.1, 0.2),
        "leaves": (3, 4, 6, 10, 16, 32, 64),
        "min_leaf": (3, 10, 20, 50),
        "l2": (0.1, 1, 5, 25),
        "attribute_share": (0.15, 0.25, 0.4, 0.75),
        "row_share": (0.7, 1, 1),
        "extra_trees": (False, True),
        "smoothing": (0, 0, 5, 40),
        "bins": (40, 100, 255),
        "linear_leaves": (False, False, False, False, True),
    },
    FOREST: {
        "trees": (40, 80),
        "leaves": (64, 256),
        "min_leaf": (1, 3, 10),
        "attribute_share": (0.15, 0.3, 0.6),
        "row_share": (0.5, 0.8),
        "extra_trees": (False, True),
    },
    LOGISTIC: {"knots": (0, 4, 10)},
    NETWORK: {
        "width": (48, 96, 192),
        "depth": (1, 2, 2, 3),
        "learning_rate": (0.003, 0.006, 0.012, 0.024),
        "weight_decay": (0.03, 0.2, 1.0),
        "dropout": (0.0, 0.15, 0.35),
        "knots": (0, 0, 4, 12),
        "patience": (4, 4, 8),
    },
    KERNEL: {
        "kernel": ("matern", "matern", "gaussian"),
        "learns_weights": (True,),
        "tuning_rows": (400, 400, 700),
        "objective": (None,),
    },
}
FEATURES: dict[str, tuple] = {
    "target_encoding": ("many", "many", "nominal", "all", "all"),
    "pairs": (0, 0, 10, 30),
    "ratios": (0, 0, 10, 30, 80),
    "parents": (24, 100),
    "max_attributes": (150, 500, 2000, 2000),
}
# What takes the place of those values, or is drawn besides, where the target is a number.
NUMBER_SPACES: dict[str, dict[str, tuple]] = {
    BOOSTING: {
        "min_leaf": (2, 5, 10, 20),
        "objective": ("squared", "squared", "log", "poisson", "tweedie"),
    },
    FOREST: {"attribute_share": (0.3, 0.6, 0.9), "objective": ("squared",)},
    LOGISTIC: {"objective": ("squared", "log", "poisson")},
    NETWORK: {
        "learning_rate": (0.003, 0.006, 0.012),
        "dropout": (0.0, 0.0, 0.1),
        "objective": ("squared", "log", "poisson"),
        "patience": (4, 8),
    },
    KERNEL: {"objective": ("squared", "squared", "log")},
}
# Boosting has the most to tune.
_TURNS = {
    "classification": (
        *(BOOSTING, NETWORK, BOOSTING, KERNEL, BOOSTING, NETWORK),
        *(BOOSTING, LOGISTIC, BOOSTING, NETWORK, BOOSTING, FOREST),
    ),
    "regression": (BOOSTING, NETWORK, KERNEL, BOOSTING, NETWORK, BOOSTING, LOGISTIC, FOREST),
}


def modern(name: str, estimator: str, params: dict[str, Any]) -> Algorithm:
    """Return a configuration of a modern estimator, with the capabilities that they all have.

    One that names an objective learns numbers alone, and one whose objective is None learns
    classes alone. Any other learns both, and numbers by squared error.
    """
    only = "regression" if params.get("objective") else "classification"
    return Algorithm(
        name,
        estimator,
        params,
        input="raw",
        tasks=(only,) if "objective" in params else BOTH_TASKS,
        is_modern=True,
        regressor_params={"objective": "squared"},
    )


def configuration(number: int, task: str = "classification") -> tuple[str, dict[str, Any]]:
    """Return the import path and the params of the task's configuration with this number."""
    estimator = _TURNS[task][number % len(_TURNS[task])]
    own = SPACES[estimator] | (NUMBER_SPACES[estimator] if task == "regression" else {})
    draw = random.Random(number).random

    def drawn(space: dict[str, tuple]) -> dict[str, Any]:
        return {name: values[int(draw() * len(values))] for name, values in space.items()}

    return estimator, drawn(own) | {"features": drawn(FEATURES)}
