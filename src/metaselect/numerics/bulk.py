"""Deciding when scoring has become enough work to repay the loading of compiled code.

Loading Numba takes a few tenths of a second, and compiling, once after an install, a few seconds.
Neither may be charged to a fit, so only a finished model allows them.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

LOADING_SECONDS = 0.25
FEWEST_SECONDS = 0.002  # A smaller batch is never counted, so that single rows never wait.

_is_allowed = ContextVar("is_allowed", default=False)
_seconds_at_stake = 0.0


@contextmanager
def allowing_compiled_scoring() -> Iterator[None]:
    """Let estimators score large batches with compiled code, which gives the same scores."""
    token = _is_allowed.set(True)
    try:
        yield
    finally:
        _is_allowed.reset(token)


def is_worth_compiling(seconds: float) -> bool:
    """Return whether to score a batch with compiled code, given its cost without it.

    The answer is yes once such batches would have cost this process as much as the loading does.
    """
    global _seconds_at_stake
    if seconds < FEWEST_SECONDS or not _is_allowed.get():
        return False
    _seconds_at_stake += seconds
    return _seconds_at_stake > LOADING_SECONDS
