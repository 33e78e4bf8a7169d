import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def bumps():
    """Makes noisy series whose class is whether their bump comes early or late."""

    def make(n=30, length=60, seed=0):
        rng = np.random.default_rng(seed)
        y = np.arange(n) % 2
        centre = (0.25 + 0.5 * y + rng.normal(0, 0.02, n)) * length
        bump = 4 * np.exp(-(((np.arange(length) - centre[:, None]) / 4) ** 2))
        return bump + rng.normal(0, 0.3, (n, length)), np.array(["early", "late"])[y]

    return make


@pytest.fixture(scope="session")
def doors():
    """A symbolic channel: the door of a faulty lift opens briefly, and again near the end."""
    series = [
        "....OOOOO.......",
        ".....OOOOO......",
        "....OOOO........",
        ".....OOOO.......",
        "..O.........OOO.",
        "...O.......OOO..",
        "..O........OOOO.",
        "..OO........OOO.",
    ]
    X = pd.DataFrame({"door": [np.array(list(text)) for text in series]})
    return X, np.repeat(["sound", "faulty"], 4)
