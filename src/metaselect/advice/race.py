"""Growing a blend on the user's data, by the forecast gain per second."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from metaselect.advice.budget import Allowance
from metaselect.advice.fitter import ALL_ROWS, Fit, Fitter, Task
from metaselect.evaluation.calibration import Calibration
from metaselect.evaluation.outcomes import Predictions
from metaselect.evaluation.pool import Failure
from metaselect.models.blend import FoldModel
from metaselect.portfolio.cases import FLOOR, brier_score
from metaselect.portfolio.order import best_value, favourite
from metaselect.portfolio.weights import ensemble_selection, likelihoods, log_loss, possible_gain

BAGGING_SHARE = 0.35  # Of the allowance, kept for the folds that the race did not need.
REFIT = 2.0  # In time order, a fit on all the rows takes about this many times a fold's.
URGENCY = 0.2  # The haste with which a first algorithm is chosen when none may end in time.
PATIENCE = 40  # Further configurations that may add nothing before a long race ends.
WORTHWHILE = 0.0002  # A relative fall in log loss.

Gains = Callable[[dict[str, float]], pd.Series]  # From the Brier scores so far.


@dataclass(eq=False)
class Entrant:
    """An algorithm, and what it did on the first few folds."""

    name: str
    fold_seconds: float  # What another fit is expected to cost.
    fits: list[Predictions] = field(default_factory=list)
    models: list[FoldModel] = field(default_factory=list)  # Let go if it is of no use.
    seconds: float = 0.0
    failure: str = ""
    calibration: Calibration | None = None
    probabilities: np.ndarray = field(default_factory=lambda: np.zeros((0, 0)))


class Race:
    """Each entrant runs one fold, and the rest only if it may add enough to the blend.

    `folds` is the number of folds on which entrants are compared. `further` names algorithms to go
    on to when the study's have nothing left to add.
    """

    def __init__(
        self,
        fitter: Fitter,
        allowance: Allowance,
        gains: Gains,
        seconds: pd.Series,
        further: list[str],
        folds: int,
    ) -> None:
        self.fitter, self.allowance, self.folds = fitter, allowance, folds
        self._gains, self._seconds, self._further = gains, seconds, further
        self.entrants: dict[str, Entrant] = {}
        self.finishers: list[Entrant] = []  # Those that ran every compared fold, or the most.
        self._given: list[np.ndarray] = []  # Each finisher's likelihoods.
        self._weights = np.zeros(0)
        self._scores: dict[str, float] = {}  # Brier scores on the first fold.
        self._fruitless = 0
        self._is_ordered = fitter.design.dataset.order is not None
        has_spare_folds = folds < len(fitter.design.splits) and not self._is_ordered
        self._reserve = BAGGING_SHARE * allowance.left if has_spare_folds else 0.0

    @cached_property
    def rows(self) -> np.ndarray:
        """Those of the compared folds, fold after fold."""
        return np.concatenate([split.test for split in self.fitter.design.splits[: self.folds]])

    @cached_property
    def truth(self) -> np.ndarray:
        return self.fitter.design.dataset.y[self.rows]

    def run(self, progress: Callable[[str], None], enough: int | None = None) -> None:
        """`enough` is a number of finishers at which to stop."""
        while len(self.finishers) != enough and (name := self._next()):
            progress(name)
            self._enter(name)
        if not self.finishers:
            started = [e for e in self.entrants.values() if e.fits and not e.failure]
            self.finishers = sorted(started, key=lambda entrant: -len(entrant.fits))[:1]

    def complete(self, members: list[Entrant]) -> None:
        """Fits the members on the rows that their models have not seen, as far as time allows.

        In time order that is one fit on all the rows. Otherwise it is a fit for each further fold.
        """
        if self._is_ordered:
            for entrant in members:
                for fit in self._fit(entrant, [ALL_ROWS]):
                    entrant.models = [fit.model]
            return
        for fold in range(self.folds, len(self.fitter.design.splits)):
            for entrant in members:
                if self._affords(entrant.fold_seconds, 1):
                    ahead = [Task(e.name, f) for f in (fold, fold + 1) for e in members]
                    ahead = ahead[members.index(entrant) + 1 :][: self.fitter.workers - 1]
                    ahead = [task for task in ahead if task.fold < len(self.fitter.design.splits)]
                    entrant.models += [fit.model for fit in self._fit(entrant, [fold], ahead)]

    def _next(self) -> str | None:
        gains = self._gains(self._scores)
        gains = gains[[name not in self.entrants for name in gains.index]]
        seconds = self._seconds[gains.index]
        if not self.finishers and len(gains) and self.allowance.clock.left > 0:
            # There must be an answer, even from one fold of a quick algorithm.
            affordable = np.array([self._affords(each, 1.5) for each in seconds])
            if affordable.any():
                return favourite(gains[affordable], seconds)
            return favourite(gains, seconds, URGENCY)
        affordable = np.array(
            [self._affords(each, self._runs, self._reserved) for each in seconds], bool
        )
        worthwhile = affordable & (gains > self.allowance.price * seconds * self.folds)
        if worthwhile.any():
            return best_value(gains[worthwhile], seconds)
        if self._fruitless < PATIENCE:
            for name in self._further:
                if name not in self.entrants and self._affords(
                    self._seconds[name], self._runs, self._reserved
                ):
                    return name
        return None

    def _enter(self, name: str) -> None:
        entrant = self.entrants[name] = Entrant(name, self._seconds[name])
        rest = [Task(name, fold) for fold in range(1, self.folds)]
        self._validate(entrant, [0], rest or self._guess())
        if not entrant.fits:
            return
        self._scores[name] = brier_score(
            entrant.probabilities, self.truth[: len(entrant.probabilities)]
        )
        self._fruitless += name in self._further
        if rest and self._may_help(entrant):
            self._validate(entrant, range(1, self.folds), self._guess())
        if len(entrant.fits) == self.folds:
            self._admit(entrant)
        elif self.finishers:
            entrant.models.clear()

    def _guess(self) -> list[Task]:
        """The first fold of the likely next entrant, for a worker that would be idle."""
        name = self._next() if self.fitter.workers > 1 else None
        return [Task(name, 0)] if name else []

    def _may_help(self, entrant: Entrant) -> bool:
        if not self.finishers:
            return True
        tested = len(entrant.probabilities)
        blend = (self._weights @ self._given)[:tested]
        gain = possible_gain(blend, likelihoods(entrant.probabilities, self.truth[:tested]))
        worth = self.allowance.price * entrant.fold_seconds * (self.folds - 1)
        is_affordable = self._affords(entrant.fold_seconds, self._runs - 1, self._reserved)
        return is_affordable and gain / (log_loss(blend) + FLOOR) > worth

    def _admit(self, entrant: Entrant) -> None:
        before = log_loss(self._weights @ self._given) if self.finishers else np.inf
        self.finishers.append(entrant)
        self._given.append(likelihoods(entrant.probabilities, self.truth))
        self._weights = ensemble_selection(np.array(self._given))
        if log_loss(self._weights @ self._given) < before * (1 - WORTHWHILE) - 1 / len(self.truth):
            self._fruitless = 0
        if entrant.name in self._further and not self._weights[-1]:
            # A long race would otherwise keep thousands of models.
            self.finishers.pop().models.clear()
            self._given, self._weights = self._given[:-1], self._weights[:-1]

    def _validate(self, entrant: Entrant, folds: Sequence[int], likely: list[Task]) -> None:
        fits = self._fit(entrant, folds, likely)
        entrant.models += [fit.model for fit in fits]
        entrant.fits += [fit.predictions for fit in fits]
        if fits:
            _, scores, kind = Predictions.joined(entrant.fits)
            truth = self.truth[: len(scores)]
            entrant.calibration = Calibration.fit(scores, kind, truth, self._is_ordered)
            entrant.probabilities = entrant.calibration.apply(scores)

    def _fit(
        self, entrant: Entrant, folds: Sequence[int], likely: Sequence[Task] = ()
    ) -> list[Fit]:
        fits = []
        for outcome in self.fitter.run([Task(entrant.name, fold) for fold in folds], likely):
            if isinstance(outcome, Failure):
                entrant.failure = outcome.reason
            else:
                fits.append(outcome)
                entrant.seconds += outcome.seconds
                entrant.fold_seconds = self.allowance.charge(
                    self._seconds[entrant.name], outcome.seconds
                )
        return fits

    @property
    def _runs(self) -> float:
        """The fits that an entrant needs, if it is to be in the saved model."""
        return self.folds + REFIT * self._is_ordered

    @property
    def _reserved(self) -> float:
        """Kept back for `complete`."""
        members = [e for e, weight in zip(self.finishers, self._weights, strict=True) if weight]
        return REFIT * sum(e.fold_seconds for e in members) if self._is_ordered else self._reserve

    def _affords(self, seconds: float, fits: float, reserved: float = 0.0) -> bool:
        return seconds * fits < self.allowance.left - reserved and self.allowance.fits_in_time(
            seconds
        )
