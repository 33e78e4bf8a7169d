"""Four wrapper searches for attribute weights between 0 and 1."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from metaselect.classifiers.bayes.objective import Objective

LEVELS = np.array([0, 0.25, 0.5, 0.75, 1])
MIN_GAIN = 1e-6  # A smaller fall in the loss is no gain.
TIE = 1e-10  # Losses this close are equal, so that rounding never picks the winner.
# Clerc and Kennedy's constriction coefficients, under which a swarm settles.
INERTIA, ATTRACTION = 0.7298, 1.4962


@dataclass(frozen=True)
class SearchBudget:
    """The limits on a search's effort, and its random generator."""

    max_rounds: int
    population: int
    generations: int
    rng: np.random.Generator


def forward(objective: Objective, effort: SearchBudget) -> np.ndarray:
    """Start from no attributes, and in each round give a weight to the best unused one."""
    start = np.zeros(objective.n_attributes)
    return _climb(objective, start, lambda weights: (weights == 0) & (weights < LEVELS), effort)


def backward(objective: Objective, effort: SearchBudget) -> np.ndarray:
    """Start from plain Naive Bayes, and in each round lower the weight that gains most."""
    start = np.ones(objective.n_attributes)
    return _climb(objective, start, lambda weights: weights > LEVELS, effort)


def evolutionary(objective: Objective, effort: SearchBudget) -> np.ndarray:
    """Run a (μ + μ) evolution strategy with uniform crossover and shrinking mutations."""
    rng, size = effort.rng, effort.population
    parents = _scatter(objective, effort)
    losses = objective.losses(parents)
    mutation_rate = objective.n_attributes**-0.5
    for spread in np.geomspace(0.5, 0.1, effort.generations):
        mothers, fathers = parents[rng.integers(size, size=(2, size))]
        children = np.where(rng.random(parents.shape) < 0.5, mothers, fathers)
        mutates = rng.random(parents.shape) < mutation_rate
        children = (children + mutates * rng.normal(0, spread, parents.shape)).clip(0, 1)
        losses = np.concatenate([losses, objective.losses(children)])
        fittest = np.argsort(np.round(losses / TIE), kind="stable")[:size]
        parents, losses = np.vstack([parents, children])[fittest], losses[fittest]
    return parents[_best(losses)]


def swarm(objective: Objective, effort: SearchBudget) -> np.ndarray:
    """Move particles toward the best weights that each, and the whole swarm, has visited."""
    positions = _scatter(objective, effort)
    velocities = np.zeros_like(positions)
    bests, best_losses = positions.copy(), objective.losses(positions)
    for _ in range(effort.generations):
        own, social = ATTRACTION * effort.rng.random((2, *positions.shape))
        pull = own * (bests - positions) + social * (bests[_best(best_losses)] - positions)
        moved = (positions + INERTIA * velocities + pull).clip(0, 1)
        positions, velocities = moved, moved - positions
        losses = objective.losses(positions)
        better = losses < best_losses - TIE
        bests[better], best_losses[better] = positions[better], losses[better]
    return bests[_best(best_losses)]


SEARCHES = {"forward": forward, "backward": backward, "evolutionary": evolutionary, "swarm": swarm}


def _climb(
    objective: Objective,
    weights: np.ndarray,
    allowed: Callable[[np.ndarray], np.ndarray],
    effort: SearchBudget,
) -> np.ndarray:
    """Search by steepest descent.

    `allowed` maps a column of weights to the levels that each may take.
    """
    loss = objective.losses(weights[None])[0]
    for _ in range(effort.max_rounds):
        attributes, levels = np.nonzero(allowed(weights[:, None]))
        if not len(attributes):
            break
        losses = objective.losses_after(weights, attributes, LEVELS[levels])
        best = _best(losses)
        if losses[best] > loss - MIN_GAIN:
            break
        weights[attributes[best]], loss = LEVELS[levels[best]], losses[best]
    return weights


def _scatter(objective: Objective, effort: SearchBudget) -> np.ndarray:
    """Return random weights, with plain Naive Bayes first so that no result scores below it."""
    population = effort.rng.random((effort.population, objective.n_attributes))
    population[0] = 1
    return population


def _best(losses: np.ndarray) -> int:
    return int(np.argmax(losses <= losses.min() + TIE))
