"""Buntine's Bayesian tree."""

import numpy as np
from scipy.special import gammaln

from metaselect.classifiers.symbolic import check_positive
from metaselect.classifiers.trees.base import TreeClassifier
from metaselect.classifiers.trees.growth import BINARY, EVIDENCE, Growth
from metaselect.classifiers.trees.training import TrainingSet
from metaselect.classifiers.trees.tree import Tree
from metaselect.numerics.jit import njit

MIN_LOG_ODDS = -3.0  # A test that the data speak against may yet open the way to a good one.


class BayesTree(TreeClassifier):
    """A tree split by Dirichlet marginal likelihood, and averaged over all its prunings.

    The prior is worth `concentration` rows, shared equally by the classes, and each node is a leaf
    with prior probability one half.

    References
    ----------
    Buntine (1992). Learning classification trees. Statistics and Computing 2.
    """

    def __init__(self, concentration: float = 2.0) -> None:
        self.concentration = concentration

    def _build(self, training: TrainingSet) -> Tree:
        check_positive(concentration=self.concentration)
        total = float(self.concentration)
        prior = total / training.n_classes
        return training.grow(
            Growth(EVIDENCE, BINARY, min_gain=MIN_LOG_ODDS, prior=prior, prior_total=total)
        )

    def _estimate(self, tree: Tree) -> np.ndarray:
        prior = self.concentration / tree.counts.shape[1]
        posterior = tree.counts + prior
        totals = posterior.sum(axis=1)
        evidence = (gammaln(posterior) - gammaln(prior)).sum(axis=1)
        evidence -= gammaln(totals) - gammaln(self.concentration)
        return _average_prunings(tree.parent, tree.attribute, evidence, posterior / totals[:, None])


@njit(cache=True)
def _average_prunings(
    parent: np.ndarray, attribute: np.ndarray, evidence: np.ndarray, means: np.ndarray
) -> np.ndarray:
    """Return for each node the average of the class means on its path.

    Each is weighted by the chance that the tree ends there.
    """
    n, k = means.shape
    below, stops = np.zeros(n), np.zeros(n)
    for node in range(n - 1, -1, -1):
        subtree, stops[node] = evidence[node], 1.0
        if attribute[node] >= 0:
            either = np.logaddexp(evidence[node], below[node])
            subtree, stops[node] = either - np.log(2.0), np.exp(evidence[node] - either)
        if node:
            below[parent[node]] += subtree
    averaged, reached = means.copy(), np.zeros(n)
    reached[0] = 1.0
    for node in range(1, n):
        up = parent[node]
        reached[node] = reached[up] * (1 - stops[up])
        for c in range(k):
            averaged[node, c] = averaged[up, c] + reached[node] * (means[node, c] - means[up, c])
    return averaged
