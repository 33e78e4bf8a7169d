"""Random configurations of the modern algorithms, from which the catalogue's were chosen.

A long verification goes on to them once the catalogue has nothing left to add.
"""

import random
from typing import Any

from metaselect.algorithms.algorithm import Algorithm

_MODERN = "metaselect.classifiers.modern"
BOOSTING = f"{_MODERN}.trees.BoostedTrees"
FOREST = f"{_MODERN}.trees.RegularisedForest"
LOGISTIC = f"{_MODERN}.linear.PenalisedLogistic"
NETWORK = f"{_MODERN}.network.MLP"

# By estimator: the values from which each parameter is drawn.
SPACES: dict[str, dict[str, tuple]] = {
    BOOSTING: {
        "learning_rate": (0.03, 0.06, 0.1, 0.1, 0.2),
        "leaves": (3, 4, 6, 10, 16, 32, 64, 128),
        "min_leaf": (3, 10, 20, 50),
        "l2": (0.1, 1, 5, 25),
        "attribute_share": (0.2, 0.35, 0.5, 0.8),
        "row_share": (0.7, 1, 1),
        "extra_trees": (False, False, True),
    },
    FOREST: {
        "trees": (40, 80),
        "leaves": (64, 256, 1024),
        "min_leaf": (1, 3, 10),
        "attribute_share": (0.15, 0.3, 0.6),
        "row_share": (0.5, 0.8),
        "extra_trees": (False, True),
    },
    LOGISTIC: {"knots": (0, 4, 10, 24)},
    NETWORK: {
        "width": (48, 96, 192),
        "depth": (1, 2, 2, 3),
        "learning_rate": (0.002, 0.005, 0.012),
        "weight_decay": (0.03, 0.2, 1.0),
        "dropout": (0.0, 0.15, 0.35),
        "knots": (0, 0, 4, 12),
    },
}
FEATURES: dict[str, tuple] = {
    "target_encoding": ("many", "many", "nominal", "all", "all"),
    "pairs": (0, 0, 0, 10, 30),
    "ratios": (0, 0, 0, 10, 30),
    "max_attributes": (150, 500, 2000, 2000),
}
_TURNS = 0, 3, 0, 2, 0, 1, 0, 3  # Positions in SPACES. Boosting has the most to tune.


def modern(name: str, estimator: str, params: dict[str, Any]) -> Algorithm:
    """Return a configuration of a modern estimator, with the capabilities that they all have."""
    return Algorithm(name, estimator, params, input="raw", reads_text=True, is_modern=True)


def configuration(number: int) -> tuple[str, dict[str, Any]]:
    """Return the import path and the params of the configuration with this number."""
    estimator = list(SPACES)[_TURNS[number % len(_TURNS)]]
    draw = random.Random(number).random

    def drawn(space: dict[str, tuple]) -> dict[str, Any]:
        return {name: values[int(draw() * len(values))] for name, values in space.items()}

    return estimator, drawn(SPACES[estimator]) | {"features": drawn(FEATURES)}
