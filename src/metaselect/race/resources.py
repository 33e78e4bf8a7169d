"""Whether a race has the time and the memory for the fits that it is considering."""

from collections.abc import Iterable

from metaselect.race.budget import Allowance
from metaselect.race.entrants import Candidates, Entrant
from metaselect.race.fitter import Fitter, Task
from metaselect.race.policy import POLICY
from metaselect.race.refits import must_refit, planned_refits
from metaselect.race.standings import Standings


class Resources:
    """Sets the forecast costs of fits against a race's allowance.

    `entrants` and `standings` are the race's own, and change as it runs.
    """

    def __init__(
        self,
        fitter: Fitter,
        allowance: Allowance,
        candidates: Candidates,
        folds: int,
        entrants: dict[str, Entrant],
        standings: Standings,
    ) -> None:
        self._fitter, self._allowance, self._candidates = fitter, allowance, candidates
        self._folds, self._entrants, self._standings = folds, entrants, standings
        self._is_ordered = fitter.design.dataset.order is not None
        self._refit_cost = POLICY.ordered_refit_cost if self._is_ordered else POLICY.refit_cost
        self._forecasts = candidates.seconds.to_dict()
        self._for_refits = POLICY.refit_share * allowance.left

    def fits_needed(self, name: str) -> float:
        """Return the fits that an algorithm still needs, if it is to be in the saved model."""
        done = len(self._entrants[name].fits) if name in self._entrants else 0
        return self._folds + self._refit_cost * must_refit(self._fitter, name) - done

    def refit_seconds(self, entrant: Entrant) -> float:
        """Forecast the time of a fit on all the rows."""
        if entrant.rounds and not self._is_ordered:
            return POLICY.settled_refit_cost * entrant.fold_seconds
        return self._refit_cost * entrant.fold_seconds

    def can_refit(self, name: str) -> bool:
        """Return whether there is the time and the memory for one more fit on all the rows."""
        return self.has_time(self.refit_seconds(self._entrants[name]), 1) and self.has_room(name, 1)

    def has_time(self, seconds: float, fits: float, reserved: float = 0.0) -> bool:
        """Return whether so many fits of this length leave the reserved seconds untouched."""
        is_enough = seconds * fits < self._allowance.left - reserved
        return is_enough and self._allowance.fits_in_time(seconds)

    def with_time_to_finish(self, names: Iterable[str]) -> list[str]:
        """Return the algorithms that could each be finished, and the blend's members refitted."""
        reserved, forecasts = self._reserved, self._forecasts
        known = {entrant.name: entrant.fold_seconds for entrant in self._entrants.values()}
        return [
            name
            for name in names
            if self.has_time(known.get(name, forecasts[name]), self.fits_needed(name), reserved)
        ]

    def has_time_to_finish(self, name: str) -> bool:
        """Return whether one algorithm could be finished, and the blend's members refitted."""
        return bool(self.with_time_to_finish([name]))

    def has_time_to_try(self, name: str) -> bool:
        """Return whether an algorithm is quick enough to run one fold on behalf of its family.

        A budget is never extended, so there it must also leave the time to finish.
        """
        seconds = self._candidates.seconds[name]
        if seconds > self._allowance.trial_seconds:
            return False
        return (
            self.has_time_to_finish(name) if self._allowance.is_timed else self.has_time(seconds, 1)
        )

    def megabytes_with(self, name: str, fits: float) -> float:
        """Forecast the size of the models that are kept, with this many more of one algorithm."""
        sizes = self._candidates.megabytes
        kept = sum(sizes.get(each.name, 0) * len(each.models) for each in self._entrants.values())
        return kept + sizes[name] * fits

    def has_room(self, name: str, fits: float) -> bool:
        """Return whether the memory can hold this many more models of one algorithm."""
        is_small = not self._candidates.megabytes.get(name)
        return is_small or self.megabytes_with(name, fits) <= self._allowance.megabytes

    @property
    def _reserved(self) -> float:
        """The seconds that are kept back for fitting the members on all the rows."""

        def seconds(tasks: list[Task]) -> float:
            return sum(self.refit_seconds(self._entrants[task.algorithm]) for task in tasks)

        needed, others = planned_refits(self._fitter, self._standings.members)
        return seconds(needed) + min(seconds(others), self._for_refits)
