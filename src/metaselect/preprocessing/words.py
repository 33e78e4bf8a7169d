"""Free text as counts of hashed words, and what those say of the class."""

import zlib

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

BUCKETS = 2**20
MAX_WORDS = 30_000
INDICATOR_WORDS = 100  # Those that get a column of their own.
SMOOTHING = 0.5


def count_words(texts: pd.DataFrame) -> sparse.csr_array:
    """Return the word counts of each row, with a column per hash bucket.

    The same word in two columns counts as two words.
    """
    rows, buckets = [], []
    for position, (_, column) in enumerate(texts.items()):
        cells = pa.chunked_array(pa.array(column.astype("str"), pa.large_string())).combine_chunks()
        # Splitting at spaces first leaves few distinct pieces for the slow Unicode rules.
        pieces = pc.utf8_split_whitespace(cells)
        distinct = pc.dictionary_encode(pc.list_flatten(pieces))
        words = pc.replace_substring_regex(
            pc.utf8_lower(distinct.dictionary), r"^[^\pL\pN]+|[^\pL\pN]+$", ""
        )
        hashes = [zlib.crc32(word.encode(), position) % BUCKETS for word in words.to_pylist()]
        rows.append(pc.list_parent_indices(pieces).to_numpy())
        buckets.append(np.array(hashes, np.int32)[distinct.indices.to_numpy()])
    places = np.concatenate(rows).astype(np.int32), np.concatenate(buckets)
    return sparse.csr_array((np.ones(len(places[0]), np.float32), places), (len(texts), BUCKETS))


class WordEncoder:
    """TF-IDF weights for linear models, and a few dense columns for the others.

    The dense columns are the text's length, its most telling words, and Naive Bayes's log-odds of
    each class, which are cross-fitted on the training rows.

    References
    ----------
    Wang and Manning (2012), Baselines and bigrams: simple, good sentiment and topic classification.
    """

    def fit_transform(
        self, words: sparse.csr_array, targets: np.ndarray, folds: np.ndarray
    ) -> tuple[np.ndarray, sparse.csr_array]:
        """Learn the vocabulary, and return the training rows' dense columns and weights."""
        self._fit_vocabulary(words)
        weights = self._tf_idf(words)
        self.log_odds_ = _log_odds(weights, targets)
        association = np.abs(weights.T @ (targets - targets.mean(axis=0))).max(axis=1)
        self.telling_ = np.argsort(-association, kind="stable")[:INDICATOR_WORDS]
        scores = np.zeros(targets.shape, np.float32)
        for fold in np.unique(folds):
            own = folds == fold
            scores[own] = weights[own] @ _log_odds(weights[~own], targets[~own])
        return self._dense(words, weights, scores), weights

    def transform(self, words: sparse.csr_array) -> tuple[np.ndarray, sparse.csr_array]:
        """Return the dense columns and the TF-IDF weights of new rows."""
        weights = self._tf_idf(words)
        return self._dense(words, weights, weights @ self.log_odds_), weights

    def _fit_vocabulary(self, words: sparse.csr_array) -> None:
        rows_with = np.bincount(words.indices, minlength=BUCKETS)
        repeated = np.flatnonzero(rows_with > 1)
        commonest = np.argsort(-rows_with[repeated], kind="stable")[:MAX_WORDS]
        self.vocabulary_ = np.sort(repeated[commonest])
        self.idf_ = np.log1p(words.shape[0] / rows_with[self.vocabulary_]).astype(np.float32)

    def _tf_idf(self, words: sparse.csr_array) -> sparse.csr_array:
        weights = words[:, self.vocabulary_]
        weights.data = (1 + np.log(weights.data)) * self.idf_[weights.indices]
        lengths = np.sqrt(weights.power(2).sum(axis=1))
        weights.data /= np.repeat(lengths, np.diff(weights.indptr))
        return weights

    def _dense(
        self, words: sparse.csr_array, weights: sparse.csr_array, scores: np.ndarray
    ) -> np.ndarray:
        length = np.log1p(words.sum(axis=1))
        return np.column_stack([scores, length, weights[:, self.telling_].toarray() > 0])


def _log_odds(weights: sparse.csr_array, targets: np.ndarray) -> np.ndarray:
    """Return for each word how much likelier it is in each class than in the others."""
    inside, outside = weights.T @ targets + SMOOTHING, weights.T @ (1 - targets) + SMOOTHING
    odds = (inside / inside.sum(axis=0)) / (outside / outside.sum(axis=0))
    return np.log(odds).astype(np.float32)
