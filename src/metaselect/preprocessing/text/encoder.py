"""Texts as TF-IDF weights, or as the scores that a linear model of those gives to each class."""

import numpy as np
from scipy import sparse

from metaselect.numerics.probabilities import softmax
from metaselect.preprocessing.text.ngrams import BUCKETS, KIND_BITS, Texts

MAX_NGRAMS = 100_000  # The commonest are kept.
MAX_WEIGHTS = 8_000_000  # N-grams times classes, which bounds the size of a model.
KIND_WEIGHTS = np.array(
    [1.5, 1, 0.7, 0.7, 0.5, 2, 1.5], np.float32
)  # A word has many long n-grams.
INNER_FOLDS, PASSES = 4, 3
LEAST_SCORE = -12.0


class TextEncoder:
    """Turns texts into TF-IDF weights of their n-grams or, with `scores`, into a few numbers.

    The numbers are each class's log-probability under a linear model of the weights. Those of a
    training row come from models that did not learn it, and those of a new row from their mean.
    """

    def __init__(self, scores: bool = True) -> None:
        self.scores = scores

    def fit_transform(
        self, texts: Texts, y: np.ndarray, folds: np.ndarray
    ) -> tuple[np.ndarray, sparse.csr_array | None]:
        """Learn from the training rows, and return what `transform` does for new ones.

        `y` holds whole class codes, or numbers as floats. `folds` has each row's inner fold.
        """
        shares = class_shares(y)
        most = min(MAX_NGRAMS, MAX_WEIGHTS // shares.shape[1]) // len(texts.counts)
        found = [_vocabulary(counts, most) for counts in texts.counts]
        self.vocabularies_, self.idfs_ = [each[0] for each in found], [each[1] for each in found]
        weights = self._tf_idf(texts)
        if not self.scores:
            return _lengths(texts), weights
        from metaselect.numerics.sparse_descent import descend

        logits, parts = (
            np.zeros_like(shares),
            np.unique(folds % INNER_FOLDS, return_inverse=True)[1],
        )
        total = np.zeros((weights.shape[1], shares.shape[1]), np.float32)
        self.intercept_ = np.zeros(shares.shape[1], np.float32)
        for part in range(count := parts.max() + 1):
            own = parts == part
            model = descend(weights, shares, np.flatnonzero(~own), PASSES, np.random.default_rng(0))
            logits[own] = weights[own] @ model.first + model.intercept
            total += model.first
            self.intercept_ += model.intercept / count
        self.weights_ = (total / count).astype(np.float16)
        return np.hstack([_log_odds(logits), _lengths(texts)]), None

    def transform(self, texts: Texts) -> tuple[np.ndarray, sparse.csr_array | None]:
        """Return the dense columns, which end with the length, and any TF-IDF weights."""
        weights = self._tf_idf(texts)
        if not self.scores:
            return _lengths(texts), weights
        logits = weights @ self.weights_.astype(np.float32) + self.intercept_
        return np.hstack([_log_odds(logits), _lengths(texts)]), None

    def _tf_idf(self, texts: Texts) -> sparse.csr_array:
        """Return rows of length 1, in which a long column counts for no more than a short one."""
        columns = []
        for counts, known, idf in zip(texts.counts, self.vocabularies_, self.idfs_, strict=True):
            weights = counts[:, known]
            weights.data = 1 + np.log(weights.data)
            columns.append(rescaled(weights, idf))
        return columns[0] if len(columns) == 1 else rescaled(sparse.hstack(columns, format="csr"))


def class_shares(y: np.ndarray) -> np.ndarray:
    """Return each row's share in each class. A number is in the higher of two classes by rank."""
    _, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
    if y.dtype.kind != "f":
        return np.eye(len(counts), dtype=np.float32)[codes]
    ranks = ((np.cumsum(counts) - counts / 2) / len(y))[codes]
    return np.column_stack([1 - ranks, ranks]).astype(np.float32)


def rescaled(weights: sparse.csr_array, factors: np.ndarray | None = None) -> sparse.csr_array:
    """Return the matrix with each column times its factor, and then each row of length 1."""
    values = weights.data if factors is None else weights.data * factors[weights.indices]
    squares = sparse.csr_array((np.square(values), weights.indices, weights.indptr), weights.shape)
    lengths = np.sqrt(squares @ np.ones(weights.shape[1], np.float32))
    values = values / np.repeat(lengths, np.diff(weights.indptr))
    return sparse.csr_array((values, weights.indices, weights.indptr), weights.shape)


def _vocabulary(counts: sparse.csr_array, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the buckets that are in two rows or more, and the weight of each."""
    rows_with = np.bincount(counts.indices, minlength=BUCKETS)
    repeated = np.flatnonzero(rows_with > 1)
    known = np.sort(repeated[np.argsort(-rows_with[repeated], kind="stable")[:most]])
    idf = 1 + np.log((1 + counts.shape[0]) / (1 + rows_with[known]))
    return known.astype(np.int32), (idf * KIND_WEIGHTS[known >> KIND_BITS]).astype(np.float32)


def _lengths(texts: Texts) -> np.ndarray:
    return np.log1p(sum(counts.sum(axis=1) for counts in texts.counts))[:, None]


def _log_odds(logits: np.ndarray) -> np.ndarray:
    """Return each class's log-probability or, of two classes, the second one's lead."""
    if logits.shape[1] == 2:
        return np.diff(logits)
    return np.log(softmax(logits, floor=LEAST_SCORE))
