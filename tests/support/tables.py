import numpy as np
import pandas as pd


def generated(seed):
    """24 rows, with a column of each kind that is easily misread."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "size": (rng.normal(size=24) * 10.0 ** rng.integers(3)).round(rng.integers(1, 4)),
            "Item count": rng.integers(3000, size=24),
            "zip": rng.choice(["01067", "10115", "00501"], 24),
            "member": rng.random(24) < 0.5,
            "town": rng.choice(["Zürich", "New York", "a, b"], 24),
            "born": pd.Timestamp("1950-01-01")
            + pd.to_timedelta(rng.integers(20_000, size=24), "D"),
            "waited": pd.to_timedelta(rng.integers(200_000, size=24), "s"),
        }
    )
    for name in ("size", "town", "born", "waited"):
        table[name] = table[name].mask(rng.random(24) < 0.1)
    return table
