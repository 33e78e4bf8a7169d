"""Numba compiles once after an install, which can take longer than a short budget."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

REFUSAL = "not compiled yet, which a run without a budget will do"


class UncompiledError(Exception):
    """Raised in place of compiling."""


@contextmanager
def timing_compilation(record: Callable[[float], None]) -> Iterator[None]:
    """Tell `record` the seconds that the block spent on compiling, if any."""
    from numba.core.event import install_timer

    with install_timer("numba:compile", record):
        yield


@contextmanager
def refusing_compilation() -> Iterator[None]:
    """Raise `UncompiledError` in place of compiling. Code that is in Numba's cache still loads."""
    from numba.core.event import Event, Listener, install_listener

    class Refusal(Listener):
        def on_start(self, event: Event) -> None:
            raise UncompiledError

        def on_end(self, event: Event) -> None:
            pass

    with install_listener("numba:compile", Refusal()):
        yield
