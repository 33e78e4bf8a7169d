"""Running algorithms on the user's data, to grow a blend and to find the best one alone."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from metaselect.evaluation.pool import Failure
from metaselect.portfolio.cases import FLOOR, brier_score
from metaselect.portfolio.order import best_value, favourite
from metaselect.race.budget import Allowance, memory_refusal
from metaselect.race.ensemble_selection import (
    ensemble_selection,
    likelihoods,
    log_loss,
    possible_gain,
)
from metaselect.race.entrants import Candidates, Entrant
from metaselect.race.fitter import ALL_ROWS, Fit, Fitter, Task
from metaselect.race.winner import row_losses, standard_errors_behind
from metaselect.targets.classes.calibration import Calibration
from metaselect.targets.losses import Loss
from metaselect.targets.outcomes import Outcomes, Predictions

BAGGING_SHARE = 0.35  # Of the allowance, kept for the folds that the race did not need.
REFIT = 2.0  # In time order, a fit on all the rows takes about this many times a fold's.
URGENCY = 0.2  # The haste with which a first algorithm is chosen when none may end in time.
PATIENCE = 40  # Further configurations that may add nothing before a long race ends.
WORTHWHILE = 0.0002  # A relative fall in log loss.
WINNERS_LEAD = 0.01  # The relative fall in loss that finding the best algorithm is worth.
OUT_OF_REACH = 2.0  # Standard errors behind the leader, from which an entrant is given up.


class Race:
    """Each entrant runs one fold, and the rest only if it may add to the blend or be the best.

    The blend is served first. Then come the algorithms that could be the best alone by `loss`.
    With `single`, an entrant is finished only if it could be the best. Entrants are compared on the
    first `folds` folds.
    """

    def __init__(
        self,
        fitter: Fitter,
        allowance: Allowance,
        candidates: Candidates,
        folds: int,
        loss: Loss,
        single: bool = False,
    ) -> None:
        self.fitter, self.allowance, self.folds = fitter, allowance, folds
        self._candidates, self._loss, self._single = candidates, loss, single
        self._seconds, self._further = candidates.seconds, candidates.further
        self._first_choice = candidates.chances.index[0]
        self.entrants: dict[str, Entrant] = {}
        self.finishers: list[Entrant] = []  # Those that ran every compared fold, or the most.
        self._given: list[np.ndarray] = []  # Each finisher's likelihoods.
        self._weights = np.zeros(0)
        self._losses: dict[str, np.ndarray] = {}  # Each finisher's, by row.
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

    def run(self, progress: Callable[[str], None], until_first: bool = False) -> None:
        """Run the race, or with `until_first` only until one algorithm has finished."""
        while not self.finishers and (name := self._next_opener()):
            self._enter(name, progress)
        if not self.finishers:
            started = [e for e in self.entrants.values() if e.fits and not e.failure]
            self.finishers = sorted(started, key=lambda entrant: -len(entrant.fits))[:1]
        elif not until_first:
            if self.allowance.is_timed:
                # The blend may use up a budget, so the forecast's first choice cannot wait.
                self._contend(self._first_choice, progress)
            while name := self._next_for_blend():
                self._enter(name, progress)
            with self.allowance.extended():
                for name in self._contenders():
                    self._contend(name, progress)
            while name := self._next_further():
                self._enter(name, progress)

    @property
    def finishers_as_forecast(self) -> list[Entrant]:
        """The finishers in the forecast's order, and then those that it does not know."""
        places = {name: place for place, name in enumerate(self._candidates.chances.index)}
        return sorted(self.finishers, key=lambda entrant: places.get(entrant.name, len(places)))

    def complete(self, members: list[Entrant]) -> None:
        """Fit the members on the rows that their models have not seen, as time and memory allow.

        In time order that is one fit on all the rows. Otherwise it is a fit for each further fold.
        """
        for entrant in self.entrants.values():
            if entrant not in members:
                entrant.models.clear()
        if self._is_ordered:
            for entrant in members:
                for fit in self._fit(entrant, [ALL_ROWS]):
                    entrant.models = [fit.model]
            return
        for fold in range(self.folds, len(self.fitter.design.splits)):
            for entrant in members:
                if self._affords(entrant.fold_seconds, 1) and self._has_room(entrant.name, 1):
                    ahead = [Task(e.name, f) for f in (fold, fold + 1) for e in members]
                    ahead = ahead[members.index(entrant) + 1 :][: self.fitter.workers - 1]
                    ahead = [task for task in ahead if self._has_room(task.algorithm, 2)]
                    ahead = [task for task in ahead if task.fold < len(self.fitter.design.splits)]
                    entrant.models += [fit.model for fit in self._fit(entrant, [fold], ahead)]

    def _untried_gains(self) -> pd.Series:
        gains = self._candidates.gains(self._scores)
        return gains[[name not in self.entrants for name in gains.index]]

    def _next_opener(self) -> str | None:
        """Return an algorithm to start with. There must be an answer, if only from one fold."""
        gains = self._untried_gains()
        if gains.empty or self.allowance.clock.left <= 0:
            return None
        affordable = np.array([self._affords(each, 1.5) for each in self._seconds[gains.index]])
        if affordable.any():
            return favourite(gains[affordable], self._seconds)
        return favourite(gains, self._seconds, URGENCY)

    def _next_for_blend(self) -> str | None:
        """Return the algorithm that adds most to the blend for its time, if any is worth it."""
        gains = self._untried_gains()
        seconds = self._seconds[gains.index]
        affordable = np.array([self._affords(s, self._runs, self._reserved) for s in seconds], bool)
        worthwhile = affordable & (gains > self.allowance.price * seconds * self.folds)
        return best_value(gains[worthwhile], seconds) if worthwhile.any() else None

    def _next_further(self) -> str | None:
        """Return the next configuration that there is time for, until too many have been no use."""
        names = (name for name in self._further if name not in self.entrants)
        names = (n for n in names if self._affords(self._seconds[n], self._runs, self._reserved))
        return next(names, None) if self._fruitless < PATIENCE else None

    def _enter(self, name: str, progress: Callable[[str], None]) -> None:
        """Run an algorithm for what it may add to the blend."""
        entrant = self._start(name, progress)
        if entrant.fits and self.folds > 1 and self._may_help(entrant):
            self._validate(entrant, range(1, self.folds), self._guess())
        if len(entrant.fits) == self.folds:
            self._admit(entrant)
        elif self.finishers and name in self._further:
            entrant.models.clear()

    def _contenders(self) -> list[str]:
        """Return the forecast's first choice, and then the others by their chance per second."""
        gains = WINNERS_LEAD * self._candidates.chances.drop(self._first_choice)
        gains = gains[gains > self.allowance.price * self._seconds[gains.index] * self.folds]
        names = [self._first_choice]
        while len(gains):
            names.append(best_value(gains, self._seconds))
            gains = gains.drop(names[-1])
        return names

    def _contend(self, name: str, progress: Callable[[str], None]) -> None:
        """Run an algorithm fold by fold, for as long as it could be the best alone."""
        entrant = self.entrants.get(name) or Entrant(name, self._seconds[name])
        if name not in self.entrants and self._may_finish(entrant):
            entrant = self._start(name, progress)
        for fold in range(len(entrant.fits), self.folds):
            if not 0 < len(entrant.fits) == fold or not self._may_win(entrant):
                return
            self._validate(entrant, [fold], [Task(name, f) for f in range(fold + 1, self.folds)])
        if len(entrant.fits) == self.folds and entrant not in self.finishers:
            self._admit(entrant)

    def _start(self, name: str, progress: Callable[[str], None]) -> Entrant:
        """Run an algorithm's first fold, unless its models would take too much memory."""
        entrant = self.entrants[name] = Entrant(name, self._seconds[name])
        is_last_hope = not self.finishers and self._next_opener() is None
        if not (self._has_room(name, self._runs) or is_last_hope):
            entrant.failure = memory_refusal(self._megabytes_with(name, self._runs))
            return entrant
        progress(name)
        rest = [Task(name, fold) for fold in range(1, self.folds)]
        self._validate(entrant, [0], rest or self._guess())
        if entrant.fits:
            truth = self.truth[: len(entrant.probabilities)]
            self._scores[name] = brier_score(entrant.probabilities, truth)
            self._fruitless += name in self._further
        return entrant

    def _guess(self) -> list[Task]:
        """The first fold of the likely next entrant, for a worker that would be idle."""
        name = (self._next_for_blend() or self._next_further()) if self.fitter.workers > 1 else None
        return [Task(name, 0)] if name and self._has_room(name, self._runs + 1) else []

    def _may_finish(self, entrant: Entrant) -> bool:
        """Return whether there is time for the fits that an entrant still needs.

        Without a budget there is always time for the forecast's first choice.
        """
        if entrant.name == self._first_choice and not self.allowance.is_timed:
            return True
        return self._affords(entrant.fold_seconds, self._runs - len(entrant.fits), self._reserved)

    def _may_win(self, entrant: Entrant) -> bool:
        """Return whether it can finish, and is within reach of the leader on the rows so far."""
        has_room = self._has_room(entrant.name, self._runs - len(entrant.fits))
        if entrant.failure or not (has_room and self._may_finish(entrant)):
            return False
        leader = min(self.finishers, key=lambda finisher: self._losses[finisher.name].mean())
        rows = self.rows[: len(entrant.probabilities)]
        own, leaders = (self._row_losses(e.probabilities[: len(rows)]) for e in (entrant, leader))
        groups = self.fitter.design.dataset.groups
        behind = standard_errors_behind(own, leaders, None if groups is None else groups[rows])
        return behind < OUT_OF_REACH

    def _row_losses(self, probabilities: np.ndarray) -> np.ndarray:
        predictions = Predictions(probabilities.argmax(axis=1), probabilities, "probability")
        base = Outcomes.of(self.fitter.design.dataset, self.rows[: len(probabilities)], predictions)
        return row_losses(probabilities, base, self._loss)

    def _may_help(self, entrant: Entrant) -> bool:
        if not self.finishers:
            return True
        if self._single:
            return self._may_win(entrant)
        tested = len(entrant.probabilities)
        blend = (self._weights @ self._given)[:tested]
        gain = possible_gain(blend, likelihoods(entrant.probabilities, self.truth[:tested]))
        worth = self.allowance.price * entrant.fold_seconds * (self.folds - 1)
        return self._may_finish(entrant) and gain / (log_loss(blend) + FLOOR) > worth

    def _admit(self, entrant: Entrant) -> None:
        before = log_loss(self._weights @ self._given) if self.finishers else np.inf
        self.finishers.append(entrant)
        self._losses[entrant.name] = self._row_losses(entrant.probabilities)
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

    def _megabytes_with(self, name: str, fits: float) -> float:
        """Forecast the size of the models that are kept, with this many more of one algorithm."""
        sizes = self._candidates.megabytes
        kept = sum(sizes.get(each.name, 0) * len(each.models) for each in self.entrants.values())
        return kept + sizes[name] * fits

    def _has_room(self, name: str, fits: float) -> bool:
        is_small = not self._candidates.megabytes.get(name)
        return is_small or self._megabytes_with(name, fits) <= self.allowance.megabytes

    def _affords(self, seconds: float, fits: float, reserved: float = 0.0) -> bool:
        return seconds * fits < self.allowance.left - reserved and self.allowance.fits_in_time(
            seconds
        )
