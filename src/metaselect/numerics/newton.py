"""Newton's method, for a smooth and strictly convex function of a few parameters."""

from collections.abc import Callable

import numpy as np

# A value, and a function that returns the gradient and the Hessian at the same point.
Evaluation = tuple[float, Callable[[], tuple[np.ndarray, np.ndarray]]]

MAX_STEPS = 50
MAX_HALVINGS = 30
TOLERANCE = 1e-3  # A step that promises a smaller fall in the value is the last.


def minimise(
    objective: Callable[[np.ndarray], Evaluation], start: np.ndarray, free: np.ndarray
) -> np.ndarray:
    """Return the point with the least value, moving only the parameters that `free` marks.

    A step that does not lower the value is halved until it does.
    """
    point, (value, derivatives) = start, objective(start)
    for _ in range(MAX_STEPS):
        gradient, hessian = derivatives()
        step = np.zeros(len(point))
        step[free] = np.linalg.solve(hessian[np.ix_(free, free)], gradient[free])
        if gradient @ step < TOLERANCE:
            return point - step
        for _ in range(MAX_HALVINGS):
            lower, derivatives = objective(point - step)
            if lower < value:
                break
            step /= 2
        else:
            break
        point, value = point - step, lower
    return point
