"""The time and the memory that a race may spend."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from statistics import median

from metaselect.errors import InputError

# Without a budget, a race may spend a time that grows ever more slowly with its first algorithm's.
BASE_SECONDS, SCALE, GROWTH = 1.2, 3.8, 0.7
MOST_SECONDS = 40.0
WINNERS_SHARE = 0.2  # Of the blend's time, allowed on top of it for finding the best algorithm.
PRICE = 0.0004  # The relative fall in loss that is worth a second.
RESERVE = 0.03  # The share of a budget that is kept for weighing the blend and saving it.
RESERVE_SECONDS = 0.3
GRACE_SECONDS = 5.0  # For a first model, where one is needed and the budget has none to spare.
HUNG_SECONDS = 900.0  # Without a budget, a fit is given up after this long.
PLANNED_MB = 2000  # The memory that a race plans for, unless the user gives a cap.
# The share of it that the kept models may take. A model is copied twice as it leaves its worker.
MODELS_SHARE = 0.25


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
        return self.budget * (1 - RESERVE) - RESERVE_SECONDS - self.reserved - spent

    @contextmanager
    def reserving(self, seconds: float) -> Iterator[None]:
        """Keep this much, but no more than a tenth of the budget, for work after the block."""
        seconds = min(seconds, (self.budget or 0) / 10)
        self.reserved += seconds
        try:
            yield
        finally:
            self.reserved -= seconds

    def excuse(self, seconds: float) -> None:
        self.compiling += seconds


class Allowance:
    """What a race may spend, in forecast seconds of one core and forecast megabytes of models.

    Without a budget nothing here depends on the machine, so the same seed gives the same model.
    """

    def __init__(
        self, clock: Clock, workers: int, favourite_seconds: float, memory_mb: int | None = None
    ) -> None:
        self.clock, self.workers = clock, workers
        self.megabytes = MODELS_SHARE * (memory_mb or PLANNED_MB)
        self.is_timed = clock.budget is not None
        self._planned = min(BASE_SECONDS + SCALE * favourite_seconds**GROWTH, MOST_SECONDS)
        self._extension = WINNERS_SHARE * self._planned
        self._paces = [1.0]
        # A budget is there to be used, unless what is left to gain is next to nothing.
        self.price = PRICE / 50 / max(self.left / 30, 1) if self.is_timed else PRICE

    @property
    def left(self) -> float:
        if self.is_timed:
            return self.clock.left * self.workers / median(self._paces)
        return self._planned

    @contextmanager
    def extended(self) -> Iterator[None]:
        """Allow the block a little more time, and charge the blend for nothing that it spends.

        A user's budget is never extended.
        """
        planned = self._planned
        self._planned = max(planned, 0) + self._extension
        yield
        self._planned = planned

    def fits_in_time(self, seconds: float) -> bool:
        """Whether one fit, which workers cannot share, would end before the deadline."""
        return seconds * median(self._paces) < self.clock.left

    def charge(self, forecast: float, measured: float) -> float:
        """Records a fit, and returns what another like it will cost."""
        self._planned -= forecast
        self._paces.append(max(measured, 1e-3) / forecast)
        return measured / median(self._paces) if self.is_timed else forecast


def memory_refusal(megabytes: float) -> str:
    """Return the reason why an algorithm is not run, when the models would take this much."""
    needed = 100 * math.ceil(megabytes / MODELS_SHARE / 100)
    return f"too large a model. It needs `memory` to be about {needed:,} MB"
