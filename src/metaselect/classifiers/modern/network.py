"""A multilayer perceptron whose defaults suit tables."""

from itertools import pairwise
from typing import Any

import numpy as np

from metaselect.classifiers.modern.base import (
    FeatureEstimator,
    HeldOut,
    Training,
    class_probabilities,
)
from metaselect.numerics.sampling import weighted_resample
from metaselect.preprocessing.dense import SOFT_LIMIT, WIDE_LIMIT, DenseEncoder
from metaselect.preprocessing.features import FeatureMatrix

BATCHES = 32, 256  # Bounds on a batch, which is otherwise a sixteenth of the rows.
CHECK_STEPS = 24  # Or an epoch's worth if that is more, up to eight times as many.
LONGEST = 10  # In checks, as a multiple of the patience.
MOMENTUM, SECOND_MOMENTUM = 0.9, 0.95


class MLP(FeatureEstimator):
    """ReLU layers trained by AdamW, whose weights are averaged and stopped early on an inner split.

    Parameters
    ----------
    width, depth : int
        Of the hidden layers.
    learning_rate, weight_decay, dropout : float
    knots : int
        Numbers also enter as linear splines with this many pieces.
    objective : {"squared", "log", "poisson", "tweedie"} or None
        How a number is learnt. With None, the target is a class.
    patience : int
        Training stops after this many checks of the inner split without a gain.
    rounds : int or None
        Train on all the rows for the length of so many checks. With None, an inner split says when
        to stop.

    Attributes
    ----------
    rounds_ : int
        The checks that had passed when the weights were kept.

    References
    ----------
    Loshchilov and Hutter (2019), Decoupled weight decay regularization.
    Izmailov and others (2018), Averaging weights leads to wider optima and better generalization.
    """

    patience, rounds = 4, None  # For models that were saved without them.

    def __init__(
        self,
        width: int = 96,
        depth: int = 2,
        learning_rate: float = 0.004,
        weight_decay: float = 0.1,
        dropout: float = 0.1,
        knots: int = 0,
        features: dict[str, Any] | None = None,
        random_state: int | None = None,
        objective: str | None = None,
        patience: int = 4,
        rounds: int | None = None,
    ) -> None:
        self.width = width
        self.depth = depth
        self.learning_rate = learning_rate
        self.weight_decay = weight_decay
        self.dropout = dropout
        self.knots = knots
        self.features = features
        self.random_state = random_state
        self.objective = objective
        self.patience = patience
        self.rounds = rounds

    def _fit(self, training: Training) -> HeldOut | None:
        limit = SOFT_LIMIT if self.objective is None else WIDE_LIMIT
        self.dense_ = DenseEncoder(self.knots, not training.is_ordered, limit).fit(training.X)
        X, y = self.dense_.transform(training.X), training.y
        outputs = 1 if self.objective else len(self.classes_)
        self.sizes_ = np.array([X.shape[1], *[self.width] * self.depth, outputs])
        random = np.random.default_rng(training.random.randint(2**31 - 1))
        descent = _AdamW(self, X, y, random)
        if rounds := self._given_rounds(self.rounds):
            self.rounds_ = rounds
            for _ in range(rounds):
                self.weights_ = descent.advance(np.arange(len(y)), training.weights).copy()
            return None
        valid, least, waited = X[training.valid], np.inf, 0
        for done in range(1, LONGEST * self.patience + 1):
            averaged = descent.advance(training.train, training.weights_of(training.train))
            loss = self._validation_loss(_forward(averaged, self.sizes_, valid), training)
            waited = 0 if loss < 0.999 * least else waited + 1
            if loss < least:
                least, self.weights_, self.rounds_ = loss, averaged.copy(), done
            if waited == self.patience:
                break
        held_out = HeldOut(training.valid, _forward(self.weights_, self.sizes_, valid))
        if self._learns_every_row(training):
            descent.weights[:] = descent.averaged[:] = self.weights_
            self.weights_ = descent.advance(np.arange(len(y)), training.weights)
        return held_out

    def _scores(self, X: FeatureMatrix) -> np.ndarray:
        # In double precision, so that a row's score does not depend on the rows beside it.
        inputs = self.dense_.transform(X).astype(np.float64)
        return _forward(self.weights_.astype(np.float64), self.sizes_, inputs)

    def _gradient(self, scores: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Return the derivative of each row's loss by its scores."""
        if self.objective is not None:
            return self.objective_.gradient(scores, y[:, None])
        error = class_probabilities(scores)
        error[np.arange(len(y)), y] -= 1
        return error


class _AdamW:
    """AdamW on one flat vector of weights, so that a step is a few calls whatever the depth."""

    def __init__(self, model: MLP, X: np.ndarray, y: np.ndarray, random: np.random.Generator):
        self.model, self.X, self.y, self.random = model, X, y, random
        size = sum((inputs + 1) * outputs for inputs, outputs in pairwise(model.sizes_))
        self.weights, self.gradient, self.mean, self.square = np.zeros((4, size), np.float32)
        self.layers = _layers(self.weights, model.sizes_)
        self.slopes = _layers(self.gradient, model.sizes_)
        for matrix, _ in self.layers:
            matrix[:] = random.normal(0, len(matrix) ** -0.5, matrix.shape)
        self.layers[-1][0][:] *= 0.1
        if model.objective is None:
            self.layers[-1][1][:] = np.log(model.class_prior_)
        self.averaged, self.steps = self.weights.copy(), 0
        self.batch = int(np.clip(len(y) // 16, *BATCHES))
        # Slices of one long mask, since drawing numbers costs more than a layer does.
        kept = random.random((4 * self.batch, model.width)) >= model.dropout
        self.masks = kept.astype(np.float32) / np.float32(1 - model.dropout)
        # A step moves every weight alike, so it moves the output in proportion to the inputs.
        self.rate = model.learning_rate * min(1, (200 / max(X.shape[1], 1)) ** 0.5)

    def advance(self, rows: np.ndarray, row_weights: np.ndarray | None) -> np.ndarray:
        """Take the steps up to the next check, and return the running average of the weights.

        A heavy row is visited more often, which is steadier than giving it a longer step.
        """
        steps = int(np.clip(len(rows) // self.batch, CHECK_STEPS, 8 * CHECK_STEPS))
        if row_weights is not None:
            rows = rows[weighted_resample(row_weights, self.random, steps * self.batch)]
        for batch in np.resize(self.random.permutation(rows), (steps, self.batch)):
            self._backpropagate(self.X[batch], self.y[batch])
            self._step()
            self.averaged += max(1 / steps, 3 / (self.steps + 2)) * (self.weights - self.averaged)
        return self.averaged

    def _backpropagate(self, X: np.ndarray, y: np.ndarray) -> None:
        inputs, gates = [X], []
        for matrix, bias in self.layers[:-1]:
            sums = inputs[-1] @ matrix + bias
            start = self.random.integers(len(self.masks) - len(X))
            gates.append(self.masks[start : start + len(X)] * (sums > 0))
            inputs.append(sums * gates[-1])
        error = self.model._gradient(inputs[-1] @ self.layers[-1][0] + self.layers[-1][1], y)
        error = error.round(9).astype(np.float32)  # Subnormal numbers are slow to compute with.
        for depth in reversed(range(len(self.layers))):
            np.matmul(inputs[depth].T, error, out=self.slopes[depth][0])
            error.sum(axis=0, out=self.slopes[depth][1])
            if depth:
                error = (error @ self.layers[depth][0].T) * gates[depth - 1]

    def _step(self) -> None:
        self.steps += 1
        self.gradient += 1e-12  # Keeps the moments of an unused weight from becoming subnormal.
        self.mean += (1 - MOMENTUM) * (self.gradient - self.mean)
        self.square += (1 - SECOND_MOMENTUM) * (np.square(self.gradient) - self.square)
        rate = self.rate * (1 - SECOND_MOMENTUM**self.steps) ** 0.5 / (1 - MOMENTUM**self.steps)
        self.weights *= 1 - self.rate * self.model.weight_decay
        self.weights -= rate * self.mean / (np.sqrt(self.square) + 1e-5)


def _layers(weights: np.ndarray, sizes: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """Return views of each layer's matrix and bias."""
    layers, start = [], 0
    for inputs, outputs in pairwise(sizes):
        block = weights[start : start + (inputs + 1) * outputs].reshape(inputs + 1, outputs)
        layers.append((block[:-1], block[-1]))
        start += block.size
    return layers


def _forward(weights: np.ndarray, sizes: np.ndarray, X: np.ndarray) -> np.ndarray:
    *hidden, (last, offset) = _layers(weights, sizes)
    for matrix, bias in hidden:
        X = X @ matrix
        X += bias
        np.maximum(X, 0, out=X)
    return X @ last + offset
