"""Running algorithms on the user's data, to grow a blend and to find the best one alone."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from metaselect.evaluation.pool import Failure
from metaselect.models.members import FoldModel
from metaselect.race.budget import Allowance, memory_refusal
from metaselect.race.doubt import is_in_doubt, of_untried_families
from metaselect.race.entrants import Candidates, Entrant
from metaselect.race.fitter import Fit, Fitter, Task
from metaselect.race.order import next_entrant, untried_variants
from metaselect.race.policy import POLICY
from metaselect.race.refits import kept_fits, must_refit, planned_refits
from metaselect.race.resources import Resources
from metaselect.race.standings import Standings
from metaselect.targets.losses import Loss
from metaselect.targets.target import Predictions


class Race:
    """A race of algorithms on the folds of one dataset.

    Each entrant runs one fold, and the rest only if it may add to the blend or be the best.

    An opener and the forecast's first choice run first. Then come the algorithms that add to the
    blend, and then those that could be the best alone by `loss`. As soon as the forecast is in
    doubt, each family of algorithms is tried before the race goes on.
    What is left of a budget goes to variants of the blend's members. With `single`, an entrant is
    finished only if it could be the best. Entrants are compared on the first `folds` folds.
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
        self._candidates, self._single = candidates, single
        self._seconds = candidates.seconds
        self._origins = {v: name for name, own in candidates.variants.items() for v in own}
        self._first_choice = candidates.chances.index[0]
        self._assured = {self._first_choice}  # Without a budget, these always have time.
        self.entrants: dict[str, Entrant] = {}
        dataset = fitter.design.dataset
        self.rows = np.concatenate([split.test for split in fitter.design.splits[:folds]])
        self._target, self._base = dataset.target, dataset.guessing(self.rows)
        self._standings = Standings(self._base, loss)
        self.finishers = self._standings.finishers  # Those that ran every compared fold, or most.
        self._scores: dict[str, float] = {}  # Mean squared errors on the first fold.
        self._fruitless = 0
        self.doubts_forecast = False
        self._is_ordered = fitter.design.dataset.order is not None
        self._resources = Resources(
            fitter, allowance, candidates, folds, self.entrants, self._standings
        )

    def run(self, progress: Callable[[str], None], until_first: bool = False) -> None:
        """Run the race, or with `until_first` only until one algorithm has finished."""
        while not self.finishers and (name := self._next_opener()):
            self._enter(name, progress)
        if not self.finishers:
            started = [e for e in self.entrants.values() if e.fits and not e.failure]
            self.finishers = sorted(started, key=lambda entrant: -len(entrant.fits))[:1]
        elif not until_first:
            if not self.allowance.is_timed:  # Doubt takes away the first choice's assured time.
                self._reconsider(progress)
            # The first choice runs anyway, so the blend should see it before spending its time.
            self._contend(self._first_choice, progress)
            self._reconsider(progress)
            if not self.allowance.is_timed and len(self.finishers) == 1:
                self._ask_second_opinion(progress)
                self._reconsider(progress)
            while name := self._next_for_blend():
                self._enter(name, progress)
                self._reconsider(progress)
            with self.allowance.extended(POLICY.winner_share):
                for name in self._contenders():
                    self._contend(name, progress)
            while name := self._next_variant():
                self._enter(name, progress)
                self.fitter.forget(self.entrants.keys() - {e.name for e in self.finishers})

    @property
    def finishers_as_forecast(self) -> list[Entrant]:
        """The finishers in the forecast's order, and then those that it does not know."""
        places = {name: place for place, name in enumerate(self._candidates.chances.index)}
        return sorted(self.finishers, key=lambda entrant: places.get(entrant.name, len(places)))

    def complete(self, members: dict[Entrant, float]) -> None:
        """Fit the members of these weights on all the rows, as far as time and memory allow."""
        for entrant in self.entrants.values():
            if entrant not in members:
                entrant.models.clear()
        needed, others = planned_refits(self.fitter, members)
        tasks, refits = needed + others, {entrant: list[FoldModel]() for entrant in members}
        for place, task in enumerate(tasks):
            if task in needed or self._resources.can_refit(task.algorithm):
                entrant = self.entrants[task.algorithm]
                ahead = [t for t in tasks[place + 1 :] if self._resources.can_refit(t.algorithm)]
                fits = self._fit(entrant, [task], needed[place + 1 :] + ahead)
                models = [fit.model for fit in fits]
                refits[entrant] += models
                entrant.models += models  # So that their memory counts.
        for entrant, own in refits.items():
            entrant.models = kept_fits(self.fitter, entrant, members[entrant], own)

    def _untried_gains(self, running: Sequence[str] = ()) -> pd.Series:
        gains = self._candidates.gains(dict.fromkeys(running, np.nan) | self._scores)
        return gains[[name not in self.entrants and name not in running for name in gains.index]]

    def _next_opener(self) -> str | None:
        """Return an algorithm to start with. There must be an answer, if only from one fold."""
        gains = self._untried_gains()
        if gains.empty or self.allowance.clock.left <= 0:
            return None
        affordable = self._seconds[gains.index].map(
            lambda s: self._resources.has_time(s, POLICY.opener_fits)
        )
        if affordable.any():
            return next_entrant(gains[affordable], self._seconds, True)
        return next_entrant(gains, self._seconds, True, POLICY.urgent_time_penalty)

    def _next_for_blend(self, running: Sequence[str] = ()) -> str | None:
        """Return the algorithm that adds most to the blend for its time, if any is worth it."""
        gains = self._untried_gains(running)
        gains = gains[gains > self.allowance.price * self._seconds[gains.index] * self.folds]
        gains = gains[self._resources.with_time_to_finish(gains.index)]
        return next_entrant(gains, self._seconds, False) if len(gains) else None

    def _ask_second_opinion(self, progress: Callable[[str], None]) -> None:
        """Run a second algorithm, no slower than the first, even if the planned time has run out.

        The second member adds more to a blend than any later one does.
        """
        gains = self._untried_gains()
        is_quicker = self._seconds[gains.index] <= self.finishers[0].fold_seconds
        gains = gains[is_quicker & (gains > 0)]
        if len(gains):
            name = next_entrant(gains, self._seconds, False)
            if not self._resources.has_time_to_finish(name):
                self._assured.add(name)
                self._enter(name, progress)

    def _reconsider(self, progress: Callable[[str], None]) -> None:
        """Try each family of algorithms, the first time that the forecast is in doubt.

        The forecast's first choice then runs only if there is time. A trial that is far ahead of
        the leader is assured of time instead.
        """
        if self.doubts_forecast or not is_in_doubt(self._candidates, self._standings):
            return
        self.doubts_forecast = True
        self._assured.discard(self._first_choice)
        with self.allowance.extended(POLICY.doubt_share):
            trials = []
            while name := self._next_trial():
                trials.append(self._start(name, progress))
            for entrant in sorted(trials, key=lambda each: self._scores.get(each.name, np.inf)):
                if entrant.fits and self._standings.behind_leader(entrant) < -POLICY.out_of_reach:
                    self._assured.add(entrant.name)
                self._finish(entrant)

    def _next_trial(self) -> str | None:
        """Return the forecast's choice among the quick algorithms of the untried families."""
        names = of_untried_families(self._candidates, self.entrants)
        return next(filter(self._resources.has_time_to_try, names), None)

    def _next_variant(self) -> str | None:
        """Return a variant of one of the blend's members, until too many have been of no use."""
        if self._fruitless >= POLICY.patience:
            return None
        waiting = untried_variants(self._standings.members, self.entrants, self._candidates)
        return next(iter(self._resources.with_time_to_finish(waiting)), None)

    def _enter(self, name: str, progress: Callable[[str], None]) -> None:
        """Run an algorithm for what it may add to the blend."""
        self._finish(self._start(name, progress))

    def _finish(self, entrant: Entrant) -> None:
        """Run an entrant's other folds, if its first shows that it may add to the blend."""
        if entrant.fits and self.folds > 1 and self._may_help(entrant):
            self._validate(entrant, range(1, self.folds), self._guess(entrant))
        if len(entrant.fits) == self.folds:
            self._admit(entrant)
        elif self.finishers and entrant.origin:
            entrant.models.clear()

    def _contenders(self) -> list[str]:
        """Return the forecast's first choice, and then the others by their chance per second."""
        gains = POLICY.winner_gain * self._candidates.chances.drop(self._first_choice)
        gains = gains[gains > self.allowance.price * self._seconds[gains.index] * self.folds]
        names = [self._first_choice]
        while len(gains):
            names.append(next_entrant(gains, self._seconds, False))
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
        origin, known = self._origins.get(name), self._origins.get(name, name)
        prior, cost = self._candidates.prior[known], self._candidates.costs[known]
        entrant = self.entrants[name] = Entrant(name, self._seconds[name], prior, cost, origin)
        is_last_hope = not self.finishers and self._next_opener() is None
        if not (self._resources.has_room(name, self._resources.fits_needed(name)) or is_last_hope):
            entrant.failure = memory_refusal(
                self._resources.megabytes_with(name, self._resources.fits_needed(name))
            )
            return entrant
        progress(name)
        rest = [Task(name, fold) for fold in range(1, self.folds)]
        self._validate(entrant, [0], rest + self._guess(entrant))
        if entrant.fits:
            base = self._base.take(slice(len(entrant.scores)))
            squares = self._target.squared_errors(entrant.scores, base.truth)
            self._scores[name] = float(base.evened(squares).mean())
            self._fruitless += origin is not None
        return entrant

    def _guess(self, current: Entrant) -> list[Task]:
        """Return the fits that are likely to follow this entrant's, for workers that would be idle.

        They are the first folds of the next entrants, and then the members' fits on all the rows.
        """
        if self.fitter.workers == 1:
            return []
        names = [current.name]
        if self._first_choice not in self.entrants:
            names.append(self._first_choice)
        while len(names) <= self.fitter.workers and (name := self._next_for_blend(names)):
            names.append(name)
        tasks = [Task(name, 0) for name in names[1:] or filter(None, [self._next_variant()])]
        for refits in planned_refits(self.fitter, self._standings.members):
            tasks += refits
        room = self._resources.has_room
        return [t for t in tasks if room(t.algorithm, self._resources.fits_needed(t.algorithm) + 1)]

    def _may_finish(self, entrant: Entrant) -> bool:
        """Return whether there is time for the fits that an entrant still needs.

        Without a budget there is always time for an entrant that has been assured of it.
        """
        if entrant.name in self._assured and not self.allowance.is_timed:
            return True
        return self._resources.has_time_to_finish(entrant.name)

    def _may_win(self, entrant: Entrant) -> bool:
        """Return whether it can finish, and is within reach of the leader on the rows so far."""
        has_room = self._resources.has_room(entrant.name, self._resources.fits_needed(entrant.name))
        if entrant.failure or not (has_room and self._may_finish(entrant)):
            return False
        return self._standings.behind_leader(entrant) < POLICY.out_of_reach

    def _may_help(self, entrant: Entrant) -> bool:
        """Return whether what it may add to the blend is worth the time of its other folds."""
        if not self.finishers:
            return True
        if entrant.origin and any(map(entrant.is_copy_of, self.entrants.values())):
            return False
        if self._single:
            return self._may_win(entrant)
        worth = self.allowance.price * entrant.fold_seconds * (self.folds - 1)
        return self._may_finish(entrant) and self._standings.possible_gain(entrant) > worth

    def _admit(self, entrant: Entrant) -> None:
        self._standings.admit(entrant)
        if entrant in self._standings.members:
            self._fruitless = 0
        self._standings.drop_unused_variants()

    def _validate(self, entrant: Entrant, folds: Sequence[int], likely: list[Task]) -> None:
        fits = self._fit(entrant, [Task(entrant.name, fold) for fold in folds], likely)
        entrant.models += [fit.model for fit in fits]
        entrant.rounds += [fit.rounds for fit in fits if fit.rounds]
        entrant.fits += [fit.predictions for fit in fits]
        if fits:
            found = Predictions.joined(entrant.fits)
            base = self._base.take(slice(len(found.scores)))
            entrant.calibration = self._target.calibrate(
                found, base.truth, self._is_ordered, base.weights
            )
            entrant.scores = entrant.calibration.apply(found.scores)

    def _fit(self, entrant: Entrant, tasks: list[Task], likely: list[Task]) -> list[Fit]:
        fits = []
        for task, outcome in zip(tasks, self.fitter.run(tasks, likely), strict=False):
            if isinstance(outcome, Failure):
                if task.fold is not None or must_refit(self.fitter, entrant.name):
                    entrant.failure = outcome.reason
                continue
            fits.append(outcome)
            entrant.seconds += outcome.seconds
            if task.fold is None:
                self.allowance.spend(self._resources.refit_seconds(entrant))
            else:
                forecast = self._seconds[entrant.name]
                entrant.fold_seconds = self.allowance.charge(forecast, outcome.seconds)
        return fits
