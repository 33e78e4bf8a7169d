"""Measure the shape of an unpruned Gini tree.

References
----------
Bensusan, Giraud-Carrier and Kennedy (2000). A higher-order approach to meta-learning. ILP work-in-
progress reports.
Peng, Flach, Soares and Brazdil (2002). Improved dataset characterisation for meta-learning.
Discovery Science.
"""

from typing import NamedTuple

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from metaselect.metafeatures.measure import Measure, require, shared, summarised
from metaselect.metafeatures.table import MeasuredTable

MAX_ROWS = 250_000


class TreeShape(NamedTuple):
    """This describes a tree by arrays with an element per leaf, test or encoded attribute."""

    leaf_depths: np.ndarray
    leaf_sizes: np.ndarray
    leaf_classes: np.ndarray
    test_depths: np.ndarray
    tested: np.ndarray
    importance: np.ndarray


@shared
def _shape(table: MeasuredTable) -> TreeShape:
    rows = table.sample(MAX_ROWS)
    model = DecisionTreeClassifier(random_state=int(table.random().integers(2**31)))
    tree = model.fit(table.encoded[rows], table.y[rows]).tree_
    leaf, depths = tree.feature < 0, tree.compute_node_depths() - 1
    return TreeShape(
        depths[leaf],
        tree.n_node_samples[leaf],
        tree.value[leaf, 0].argmax(axis=1),
        depths[~leaf],
        tree.feature[~leaf],
        model.feature_importances_,
    )


def _branching(table: MeasuredTable) -> TreeShape:
    require(len(_shape(table).tested), "the tree is a single leaf")
    return _shape(table)


def _leaves(table: MeasuredTable) -> int:
    return len(_shape(table).leaf_depths)


def _tally(values: np.ndarray) -> np.ndarray:
    return np.unique(values, return_counts=True)[1]


def _entropy_term(bits: np.ndarray) -> np.ndarray:
    """Return −q log₂ q for q = 2^−bits, such as the chance that coin tosses lead to a leaf."""
    return bits * 0.5**bits


def _imbalance(table: MeasuredTable) -> np.ndarray:
    depths, counts = np.unique(_shape(table).leaf_depths, return_counts=True)
    return _entropy_term(counts * 0.5**depths)


MEASURES: dict[str, Measure] = {
    "leaves": _leaves,
    "nodes": lambda table: _leaves(table) - 1,
    "nodes_per_attr": lambda table: (_leaves(table) - 1) / len(_shape(table).importance),
    "nodes_per_inst": lambda table: (_leaves(table) - 1) / _shape(table).leaf_sizes.sum(),
    **summarised(
        {
            "tree_depth": lambda table: np.r_[_shape(table).leaf_depths, _shape(table).test_depths],
            "leaves_branch": lambda table: _shape(table).leaf_depths,
            "leaves_corrob": lambda table: _shape(table).leaf_sizes / min(table.n, MAX_ROWS),
            "leaves_homo": lambda table: (
                _leaves(table) / _entropy_term(_branching(table).leaf_depths)
            ),
            "leaves_per_class": lambda table: _tally(_shape(table).leaf_classes) / _leaves(table),
            "nodes_per_level": lambda table: _tally(_branching(table).test_depths),
            "nodes_repeated": lambda table: _tally(_branching(table).tested),
            "tree_shape": lambda table: _entropy_term(_shape(table).leaf_depths),
            "tree_imbalance": _imbalance,
            "var_importance": lambda table: _shape(table).importance,
        }
    ),
}


def notes(table: MeasuredTable) -> list[str]:
    """Return a sentence for each sample that this group takes."""
    note = f"The tree uses a seeded, stratified sample of {MAX_ROWS:,} of {table.n:,} rows."
    return [note] if table.n > MAX_ROWS else []
