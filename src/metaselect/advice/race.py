"""Which algorithm gets the next fold: the one with the most expected gain per second."""

from collections.abc import Collection

import numpy as np

from metaselect.advice.beliefs import Beliefs

STRIDES = (1, 3, 10)  # Folds to look ahead. One fold alone often could not change the choice.
WINNERS_EXAMPLES = 1000  # The winner is tested on this many, or on all, for a useful interval.
STEP_SECONDS = 0.003  # What choosing and handing over a fold costs.


class Race:
    """Losers are never struck off: their folds just stop being worth the time."""

    def __init__(self, beliefs: Beliefs, fold_seconds: np.ndarray, price: float) -> None:
        """`price` is the fall in error that would repay the time of trying everything."""
        self.beliefs, self.price = beliefs, price
        self._expected_seconds = fold_seconds
        self.losses: list[list[np.ndarray]] = [[] for _ in fold_seconds]  # Per fold and example.
        self.folds_done = np.zeros(len(fold_seconds), int)
        self.seconds = np.zeros(len(fold_seconds))
        self.running = np.ones(len(fold_seconds), bool)

    def record(self, algorithm: int, losses: np.ndarray, seconds: float) -> None:
        """The next fold's loss on each example, from 0 to 1."""
        self.losses[algorithm].append(losses)
        self.folds_done[algorithm] += 1
        self.seconds[algorithm] += seconds
        mean = np.concatenate(self.losses[algorithm]).mean()
        self.beliefs.observe(algorithm, self.folds_done[algorithm], mean)

    def retire(self, algorithm: int) -> None:
        self.running[algorithm] = False

    @property
    def fold_seconds(self) -> np.ndarray:
        """As measured, or else as expected, scaled by how the measured ones compare."""
        tried = self.folds_done > 0
        measured = self.seconds / np.maximum(self.folds_done, 1)
        pace = np.median([1, *(measured[tried] / self._expected_seconds[tried])])
        return np.where(tried, measured, pace * self._expected_seconds) + STEP_SECONDS

    def choose(self, seconds_left: float, busy: Collection[int] = ()) -> int | None:
        """None when no fold both fits in the time and is worth it."""
        seconds, rivals = self.fold_seconds, np.flatnonzero(self.running)
        is_open = self.running & (self.folds_done < self.beliefs.folds) & (seconds < seconds_left)
        is_open[list(busy)] = False
        if not is_open.any():
            return None
        leader = rivals[self.beliefs.errors[rivals].argmin()]
        # There must be a measured answer whenever the time runs out.
        if is_open[leader] and not (busy or self.folds_done[rivals].any()):
            return int(leader)
        algorithms = np.repeat(np.flatnonzero(is_open), len(STRIDES))
        done = self.folds_done[algorithms]
        target = np.minimum(done + np.resize(STRIDES, len(done)), self.beliefs.folds)
        share = (target - done) * seconds[algorithms] / (self.beliefs.folds * seconds.sum())
        rates = self.beliefs.gains(algorithms, target, rivals) / share
        if rates.max() > self.price:
            return int(algorithms[rates.argmax()])
        is_vague = sum(map(len, self.losses[leader])) < WINNERS_EXAMPLES
        return int(leader) if is_open[leader] and is_vague else None

    def standings(self) -> np.ndarray:
        """Best first: the measured by belief, then the untried, then the retired."""
        return np.lexsort((self.beliefs.errors, self.folds_done == 0, ~self.running))
