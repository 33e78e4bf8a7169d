import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def tickets():
    """Return a function that makes texts in which one word of several tells the class."""

    def make(rows, classes, seed=0, separator=" ", alphabet="abcdefghijklmnopqrstuvwxyz", size=7):
        words = np.random.default_rng(0).choice(list(alphabet), (classes + 200, size))
        words = np.array(["".join(word) for word in words])
        random, y = np.random.default_rng(seed), np.arange(rows) % classes
        chosen = np.column_stack([y, random.integers(classes, len(words), (rows, 4))])
        texts = [separator.join(row) for row in words[random.permuted(chosen, axis=1)]]
        order = random.permutation(rows)
        return pd.DataFrame({"body": np.array(texts)[order]}), np.char.mod("queue %d", y[order])

    return make
