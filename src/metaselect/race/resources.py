"""Whether a race has the time and the memory for the fits that it is considering."""

from metaselect.race.budget import Allowance
from metaselect.race.entrants import Candidates, Entrant
from metaselect.race.fitter import Fitter
from metaselect.race.policy import POLICY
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
        has_spare_folds = folds < len(fitter.design.splits) and not self._is_ordered
        self._for_bagging = POLICY.bagging_share * allowance.left if has_spare_folds else 0.0

    def refit_cost(self, name: str) -> float:
        """Return the cost in fold fits of a fit on all the rows, or 0 if it is to have none."""
        if self._is_ordered:
            return POLICY.ordered_refit_cost
        return 0.0 if self._fitter.algorithms[name].bags else POLICY.refit_cost

    def fits_needed(self, name: str) -> float:
        """Return the fits that an algorithm still needs, if it is to be in the saved model."""
        done = len(self._entrants[name].fits) if name in self._entrants else 0
        return self._folds + self.refit_cost(name) - done

    def has_time(self, seconds: float, fits: float, reserved: float = 0.0) -> bool:
        """Return whether so many fits of this length leave the reserved seconds untouched."""
        is_enough = seconds * fits < self._allowance.left - reserved
        return is_enough and self._allowance.fits_in_time(seconds)

    def has_time_to_finish(self, name: str) -> bool:
        """Return whether an algorithm can be finished, and the blend's members completed too."""
        entrant = self._entrants.get(name)
        seconds = entrant.fold_seconds if entrant else self._candidates.seconds[name]
        return self.has_time(seconds, self.fits_needed(name), self._reserved)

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
        """The seconds that are kept back for completing the members."""
        members = self._standings.members
        costs = [self.refit_cost(member.name) * member.fold_seconds for member in members]
        return sum(costs) + (0.0 if costs and all(costs) else self._for_bagging)
