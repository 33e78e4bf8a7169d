"""Classifiers that learn from the n-grams of text themselves, and stay quick in many classes."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_scalar

from metaselect.classifiers.modern.base import FeatureEstimator, Training
from metaselect.numerics.sparse_descent import Layers, descend
from metaselect.preprocessing.dense import DenseEncoder
from metaselect.preprocessing.features import FeatureMatrix
from metaselect.preprocessing.text.encoder import class_shares, rescaled

PRIOR_WEIGHT = 0.3  # Of the class shares, beside an n-gram's own weights in the classes.
SMOOTHINGS = 0.02, 0.1, 0.5
DENSE_WEIGHT = 0.25  # Of a standard score, beside a text of length 1.


class NGramNetwork(FeatureEstimator):
    """A softmax model of a text's n-grams and of the table's other columns, fitted with dropout.

    Parameters
    ----------
    width : int
        The units of a hidden layer. With 0 it is multinomial logistic regression.
    emphasis : float
        An n-gram's weight is multiplied by this power of how far its classes differ from those of
        all the rows, as a Kullback-Leibler divergence.
    dropout : float
        The share of the n-grams that is left out of each step.
    passes : int
        Over the training rows. A small table gets more.

    References
    ----------
    Joulin, Grave, Bojanowski and Mikolov (2017), Bag of tricks for efficient text classification.
    Lan, Tan, Su and Lu (2009), Supervised and traditional term weighting methods.
    """

    _objectives = (None,)
    _reads_ngrams = True

    def __init__(
        self,
        width: int = 0,
        emphasis: float = 0.5,
        dropout: float = 0.3,
        passes: int = 6,
        features: dict[str, Any] | None = None,
        random_state: int | None = None,
    ) -> None:
        self.width = width
        self.emphasis = emphasis
        self.dropout = dropout
        self.passes = passes
        self.features = features
        self.random_state = random_state

    def _fit(self, training: Training) -> None:
        check_scalar(self.width, "width", Integral, min_val=0)
        check_scalar(self.emphasis, "emphasis", Real, min_val=0)
        check_scalar(self.dropout, "dropout", Real, min_val=0, max_val=1, include_boundaries="left")
        check_scalar(self.passes, "passes", Integral, min_val=1)
        shares, words = class_shares(training.y), _words(training.X)
        self.emphases_ = _divergences(words, _weighted_shares(training)) ** np.float32(
            self.emphasis
        )
        self.dense_ = DenseEncoder(extrapolates=not training.is_ordered).fit(training.X)
        random = np.random.default_rng(training.random.randint(2**31))
        settings = self.width, self.dropout, words.shape[1], training.weights
        rows = np.arange(len(shares))
        layers = descend(self._inputs(training.X), shares, rows, self.passes, random, *settings)
        self.layers_ = [layers.first.astype(np.float16), layers.second, layers.intercept]

    def _scores(self, X: FeatureMatrix) -> np.ndarray:
        return Layers(*self.layers_).logits(self._inputs(X))

    def _inputs(self, X: FeatureMatrix) -> sparse.csr_array:
        dense = sparse.csr_array(np.float32(DENSE_WEIGHT) * self.dense_.transform(X))
        return sparse.hstack([rescaled(_words(X), self.emphases_), dense], format="csr")


class NGramBayes(FeatureEstimator):
    """Multinomial naive Bayes on the TF-IDF weights of a text's n-grams.

    Its smoothing is chosen on an inner split, and it reads no other column. It errs more than
    `NGramNetwork`, but on other rows.

    References
    ----------
    Rennie, Shih, Teevan and Karger (2003), Tackling the poor assumptions of naive Bayes text
    classifiers.
    """

    _objectives = (None,)
    _reads_ngrams = True

    def __init__(
        self, features: dict[str, Any] | None = None, random_state: int | None = None
    ) -> None:
        self.features = features
        self.random_state = random_state

    def _fit(self, training: Training) -> None:
        words, shares, valid = _words(training.X), _weighted_shares(training), training.valid
        totals = words.T @ shares
        inner = words[training.train].T @ shares[training.train]

        def loss(smoothing: float) -> float:
            # Its scores are calibrated later, so each smoothing is judged at its best sharpness.
            scores = words[valid] @ _log_likelihoods(inner, smoothing)
            return min(self._validation_loss(scores * 2.0**n, training) for n in range(-2, 4))

        self.weights_ = _log_likelihoods(totals, min(SMOOTHINGS, key=loss)).astype(np.float16)

    def _scores(self, X: FeatureMatrix) -> np.ndarray:
        return _words(X) @ self.weights_.astype(np.float32) + np.log(self.class_prior_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # Without text, it knows only the class shares.
        return tags


def _words(X: FeatureMatrix) -> sparse.csr_array:
    return sparse.csr_array((len(X.numbers), 0), dtype=np.float32) if X.words is None else X.words


def _weighted_shares(training: Training) -> np.ndarray:
    """Return a row for each example, with its weight in the column of its class."""
    shares, weights = class_shares(training.y), training.weights
    return shares if weights is None else shares * weights[:, None].astype(np.float32)


def _log_likelihoods(totals: np.ndarray, smoothing: float) -> np.ndarray:
    """Return each n-gram's log-probability in each class, less its mean over the classes."""
    logs = totals + np.float32(smoothing)
    logs = np.log(logs / logs.sum(axis=0))
    return logs - logs.mean(axis=1, keepdims=True)


def _divergences(words: sparse.csr_array, shares: np.ndarray) -> np.ndarray:
    """Return how far the classes of each n-gram's rows are from the classes of all the rows."""
    totals = words.T @ shares
    prior = (totals.sum(axis=0) + 1) / (totals.sum() + shares.shape[1])
    totals += np.float32(PRIOR_WEIGHT) * prior
    totals /= totals.sum(axis=1, keepdims=True)
    return (totals * np.log(totals / prior)).sum(axis=1).clip(1e-6)
