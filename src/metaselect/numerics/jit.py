"""Numba's `njit`, for an install in which nothing can be written."""

from collections.abc import Callable
from typing import Any

import numba


def njit(**options: Any) -> Callable[[Callable], Any]:
    """Compile as Numba's `njit` does, but without a cache where no folder can hold one."""

    def decorate(function: Callable) -> Any:
        try:
            return numba.njit(**options)(function)
        except RuntimeError:
            options["cache"] = False
            return numba.njit(**options)(function)

    return decorate
