"""The configurations of the modern algorithms that have earned a place in the catalogue."""

from metaselect.algorithms.search_space import KERNEL, LOGISTIC, NETWORK, modern
from metaselect.algorithms.tree_configurations import TREE_CONFIGURATIONS

CONFIGURATIONS = (
    *TREE_CONFIGURATIONS,
    modern(
        "Logistic-Ratios",
        LOGISTIC,
        {
            "knots": 0,
            "features": {
                "target_encoding": "nominal",
                "pairs": 0,
                "ratios": 10,
                "max_attributes": 2000,
            },
        },
    ),
    modern(
        "Logistic-Pairs",
        LOGISTIC,
        {
            "knots": 0,
            "features": {
                "target_encoding": "all",
                "pairs": 30,
                "ratios": 0,
                "max_attributes": 2000,
            },
        },
    ),
    modern(
        "Splines",
        LOGISTIC,
        {
            "knots": 4,
            "features": {
                "target_encoding": "nominal",
                "pairs": 30,
                "ratios": 0,
                "max_attributes": 2000,
            },
        },
    ),
    modern(
        "MLP-Wide",
        NETWORK,
        {
            "width": 192,
            "depth": 1,
            "learning_rate": 0.012,
            "weight_decay": 0.03,
            "dropout": 0.35,
            "knots": 0,
            "features": {
                "target_encoding": "all",
                "pairs": 10,
                "ratios": 30,
                "max_attributes": 2000,
            },
        },
    ),
    modern(
        "MLP-Deep",
        NETWORK,
        {
            "width": 48,
            "depth": 3,
            "learning_rate": 0.012,
            "weight_decay": 0.03,
            "dropout": 0.15,
            "knots": 0,
            "features": {"target_encoding": "all", "pairs": 10, "ratios": 0, "max_attributes": 150},
        },
    ),
    modern(
        "MLP-Splines",
        NETWORK,
        {
            "width": 96,
            "depth": 2,
            "learning_rate": 0.012,
            "weight_decay": 0.2,
            "dropout": 0.0,
            "knots": 4,
            "features": {
                "target_encoding": "many",
                "pairs": 0,
                "ratios": 0,
                "max_attributes": 2000,
            },
        },
    ),
    modern(
        "MLP-Ratios",
        NETWORK,
        {
            "width": 96,
            "depth": 1,
            "learning_rate": 0.024,
            "weight_decay": 1,
            "dropout": 0.15,
            "knots": 4,
            "features": {
                "target_encoding": "many",
                "pairs": 0,
                "ratios": 30,
                "max_attributes": 2000,
            },
        },
    ),
    modern(
        "MLP-Pairs",
        NETWORK,
        {
            "width": 48,
            "depth": 2,
            "learning_rate": 0.012,
            "weight_decay": 0.03,
            "dropout": 0.15,
            "knots": 12,
            "features": {
                "target_encoding": "nominal",
                "pairs": 30,
                "ratios": 10,
                "max_attributes": 2000,
            },
        },
    ),
    modern(
        "Kernel-Classes",
        KERNEL,
        {
            "kernel": "gaussian",
            "learns_weights": True,
            "objective": None,
            "features": {"target_encoding": "all", "pairs": 0, "ratios": 0, "max_attributes": 150},
        },
    ),
)
