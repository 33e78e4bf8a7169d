"""The time and the memory that a race may spend."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from statistics import median

from metaselect.errors import InputError
from metaselect.race.policy import POLICY


@dataclass
class Clock:
    """A user's budget. Compiling, which happens once after an install, is not charged to it."""

    budget: float | None
    started: float = field(default_factory=time.monotonic)
    compiling: float = 0.0
    reserved: float = 0.0

    def __post_init__(self) -> None:
        if self.budget is not None and not 0 < self.budget < math.inf:
            raise InputError(f"the budget must be a positive number of seconds, not {self.budget}.")

    @property
    def left(self) -> float:
        if self.budget is None:
            return math.inf
        spent = time.monotonic() - self.started - self.compiling
        usable = self.budget * (1 - POLICY.reserve_share) - POLICY.reserve_seconds
        return usable - self.reserved - spent

    @contextmanager
    def reserving(self, seconds: float) -> Iterator[None]:
        """Keep this much, but no more than a tenth of the budget, for work after the block."""
        seconds = min(seconds, (self.budget or 0) / 10)
        self.reserved += seconds
        try:
            yield
        finally:
            self.reserved -= seconds

    def exclude_compile_time(self, seconds: float) -> None:
        """Charge the budget nothing for these seconds."""
        self.compiling += seconds


class Allowance:
    """What a race may spend, in forecast seconds of one core and forecast megabytes of models.

    Without a budget nothing here depends on the machine, so the same seed gives the same model.
    """

    def __init__(
        self,
        clock: Clock,
        workers: int,
        first_seconds: float,
        memory_mb: int | None = None,
        share: float = 1.0,
    ) -> None:
        self.clock, self.workers = clock, workers
        self.megabytes = POLICY.models_share * (memory_mb or POLICY.planned_megabytes)
        self.is_timed = clock.budget is not None
        growth = POLICY.seconds_scale * first_seconds**POLICY.seconds_growth
        self._planned = share * min(POLICY.base_seconds + growth, POLICY.most_seconds)
        self._whole = self._planned
        self.trial_seconds = POLICY.trial_share * self._whole  # For a fit that tries a family.
        self._paces = [1.0]
        self.price = POLICY.price  # The relative fall in loss that is worth a second.
        if self.is_timed:
            self.price = POLICY.budget_price / max(self.left / POLICY.budget_price_seconds, 1)

    @property
    def left(self) -> float:
        if self.is_timed:
            return self.clock.left * self.workers / median(self._paces)
        return self._planned

    @contextmanager
    def extended(self, share: float) -> Iterator[None]:
        """Allow the block a further share of the planned time, and charge nothing that it spends.

        A user's budget is never extended.
        """
        planned = self._planned
        self._planned = max(planned, 0) + share * self._whole
        yield
        self._planned = planned

    def fits_in_time(self, seconds: float) -> bool:
        """Return whether one fit, which workers cannot share, would end before the deadline."""
        return seconds * median(self._paces) < self.clock.left

    def spend(self, seconds: float) -> None:
        """Take so many forecast seconds from the planned time."""
        self._planned -= seconds

    def charge(self, forecast: float, measured: float) -> float:
        """Record a fit, and return what another like it will cost."""
        self.spend(forecast)
        self._paces.append(max(measured, 1e-3) / forecast)
        return measured / median(self._paces) if self.is_timed else forecast


def memory_refusal(megabytes: float) -> str:
    """Return the reason why an algorithm is not run, when the models would take this much."""
    needed = 100 * math.ceil(megabytes / POLICY.models_share / 100)
    return f"too large a model. It needs `memory` to be about {needed:,} MB"
