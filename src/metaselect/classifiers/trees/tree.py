"""A fitted tree, and the way of rows through it."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from metaselect.numerics.jit import njit

MIN_SHARE = 1e-3  # A smaller part of a row stops where it is, so that no row visits every leaf.


@dataclass(frozen=True, eq=False)
class Tree:
    """A fitted decision tree, stored as arrays of nodes.

    The nodes are in depth-first order from the root, so that no walk needs recursion.

    A test is a run of ascending keys, each with its branch. The keys of a numeric attribute are
    the upper ends of intervals, and those of a nominal one are the codes met at that node.
    """

    parent: np.ndarray  # -1 at the root.
    attribute: np.ndarray  # -1 at a leaf.
    counts: np.ndarray  # The weight of each class's training rows, by node.
    n_keys: np.ndarray
    keys: np.ndarray
    branches: np.ndarray
    nominal: np.ndarray  # By attribute.
    fractions: bool  # A missing value goes down every branch, or else down the largest.

    @property
    def n_leaves(self) -> int:
        """The number of leaves."""
        return int((self.attribute < 0).sum())

    def route(self, matrix: np.ndarray) -> csr_array:
        """Return the share of each row that ends at each node."""
        children = np.argsort(self.parent, kind="stable")
        first_child = np.searchsorted(self.parent[children], np.arange(len(children) + 1))
        shares, nodes, starts = _route(
            np.require(matrix, requirements=["C", "W"]),
            self.attribute,
            self.nominal,
            np.append(0, np.cumsum(self.n_keys)),
            self.keys,
            self.branches,
            first_child,
            children,
            self.counts.sum(axis=1),
            self.fractions,
        )
        return csr_array((shares, nodes, starts), shape=(len(matrix), len(children)))

    def count(self, matrix: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Return the weight of each class among the given rows that pass through each node."""
        ends = self.route(matrix)
        counts = np.zeros(self.counts.shape)
        np.add.at(counts, (ends.indices, np.repeat(y, np.diff(ends.indptr))), ends.data)
        # Parts that stop short would count against a node but not its branches, and bias pruning.
        counts[self.attribute >= 0] = 0
        _add_to_ancestors(self.parent, counts)
        return counts


@njit(cache=True)
def _add_to_ancestors(parent: np.ndarray, counts: np.ndarray) -> None:
    for node in range(len(parent) - 1, 0, -1):
        for c in range(counts.shape[1]):
            counts[parent[node], c] += counts[node, c]


@njit(cache=True, nogil=True, error_model="numpy")
def _route(
    matrix: np.ndarray,
    attribute: np.ndarray,
    nominal: np.ndarray,
    first_key: np.ndarray,
    keys: np.ndarray,
    branches: np.ndarray,
    first_child: np.ndarray,
    children: np.ndarray,
    sizes: np.ndarray,
    fractions: bool,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    shares, nodes, starts = [0.0] * 0, [0] * 0, [0]
    for row in range(len(matrix)):
        stack = [(0, 1.0)]
        while stack:
            node, share = stack.pop()
            if attribute[node] < 0:
                nodes.append(node)
                shares.append(share)
                continue
            value = matrix[row, attribute[node]]
            low, high = first_key[node], first_key[node + 1] - 1
            while low < high:
                middle = (low + high) // 2
                low, high = (middle + 1, high) if keys[middle] < value else (low, middle)
            if value == keys[low] or (value < keys[low] and not nominal[attribute[node]]):
                stack.append((children[first_child[node] + branches[low]], share))
                continue
            below = children[first_child[node] : first_child[node + 1]]
            # A value that training lacked has a negative code, and is no likelier the commonest.
            if not fractions and not value < 0:
                largest = below[0]
                for child in below:
                    largest = child if sizes[child] > sizes[largest] else largest
                stack.append((largest, share))
                continue
            stopped = 0.0
            for child in below:
                part = share * sizes[child] / sizes[node]
                if part < MIN_SHARE:
                    stopped += part
                else:
                    stack.append((child, part))
            if stopped:
                nodes.append(node)
                shares.append(stopped)
        starts.append(len(nodes))
    return np.array(shares), np.array(nodes), np.array(starts)
