"""Store a forest of decision trees as plain arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from metaselect.numerics.jit import njit

BLOCK_ROWS = 1024


@dataclass(eq=False)
class PortableForest:
    """This predicts the mean of the class shares or values in the leaves that a row reaches.

    A link, in `roots` and `children`, is the number of a later test, or for a leaf the bitwise
    complement of its row in `shares`.
    """

    roots: np.ndarray
    attribute: np.ndarray
    threshold: np.ndarray  # Values up to this go left.
    missing_left: np.ndarray
    children: np.ndarray  # Left and right, by test.
    shares: np.ndarray  # Pure leaves, which are most, share the first rows.
    width: int

    @classmethod
    def of(cls, trees: Sequence[Any]) -> Self:
        """Build a forest from the documented arrays of scikit-learn's `tree_` objects."""
        sizes = [len(tree.feature) for tree in trees]
        starts = np.cumsum(sizes) - sizes

        def joined(name: str) -> np.ndarray:
            return np.concatenate([getattr(tree, name) for tree in trees])

        children = np.column_stack([joined("children_left"), joined("children_right")])
        tests = children[:, 0] >= 0
        shares = np.concatenate([tree.value[tree.children_left < 0, 0] for tree in trees])
        mixed, n_classes = shares.max(axis=1) != 1, shares.shape[1]
        link = np.cumsum(tests, dtype=np.int32) - np.int32(1)
        link[~tests] = ~np.where(mixed, n_classes + np.cumsum(mixed) - 1, shares.argmax(axis=1))
        return cls(
            roots=link[starts],
            attribute=joined("feature")[tests].astype(np.int32),
            threshold=_round_down(joined("threshold")[tests]),
            missing_left=joined("missing_go_to_left")[tests].astype(bool),
            children=link[(children + np.repeat(starts, sizes)[:, None])[tests]],
            shares=np.vstack([np.eye(n_classes), shares[mixed]]),
            width=int(trees[0].n_features),
        )

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return each row's class probabilities."""
        matrix = np.require(X, np.float32, ["C", "W"])
        if matrix.shape[1:] != (self.width,):
            raise ValueError(f"The forest takes {self.width} columns, not {matrix.shape[1:]}.")
        tests = self.attribute, self.threshold, self.missing_left, self.children
        return _sum_shares(matrix, self.roots, *tests, self.shares) / len(self.roots)

    def predict(self, X: Any) -> np.ndarray:
        """Return each row's value, if the trees are regression trees."""
        return self.predict_proba(X)[:, 0]


def _round_down(thresholds: np.ndarray) -> np.ndarray:
    """Return single-precision thresholds that part single-precision values as the given ones do."""
    near = thresholds.astype(np.float32)
    return np.where(near > thresholds, np.nextafter(near, np.float32(-np.inf)), near)


@njit(cache=True, nogil=True)
def _sum_shares(
    matrix: np.ndarray,
    roots: np.ndarray,
    attribute: np.ndarray,
    threshold: np.ndarray,
    missing_left: np.ndarray,
    children: np.ndarray,
    shares: np.ndarray,
) -> np.ndarray:
    total = np.zeros((len(matrix), shares.shape[1]))
    for start in range(0, len(matrix), BLOCK_ROWS):
        block = matrix[start : start + BLOCK_ROWS]
        links, walking = np.empty(len(block), np.int64), np.empty(len(block), np.uint32)
        for root in roots:
            for row in range(len(block)):
                links[row], walking[row] = root, row
            # The rows take each step together, so that none waits for another's look-ups.
            count = len(block) if root >= 0 else 0
            while count:
                before, count = count, 0
                for place in range(before):
                    walker = walking[place]
                    test = np.uint64(links[walker])
                    value = block[walker, np.uint64(attribute[test])]
                    right = (value > threshold[test]) | (np.isnan(value) & ~missing_left[test])
                    link = children[test, np.uint64(right)]
                    links[walker], walking[np.uint64(count)] = link, walker
                    count += link >= 0
            for row in range(len(block)):
                for c in range(shares.shape[1]):
                    total[start + row, c] += shares[~links[row], c]
    return total
