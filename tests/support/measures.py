"""Datasets built without the readers, which would screen out the awkward ones."""

import numpy as np
import pandas as pd

from metaselect.data.dataset import Dataset
from metaselect.metafeatures.api import describe_dataset
from metaselect.targets.classes.target import Classes


def dataset(X, y, **more):
    frame = pd.DataFrame(X).reset_index(drop=True).rename(columns=str)
    for name, column in frame.items():
        frame[name] = column.astype(float if column.dtype.kind in "fiub" else "category")
    classes, codes = np.unique(np.asarray(y).astype(str), return_inverse=True)
    return Dataset(frame, codes, Classes(tuple(classes), costs=more.pop("costs", None)), **more)


def measure(X, y, groups=None):
    return describe_dataset(dataset(X, y), groups)


def overlapping(sizes=(70, 45, 32), p=5, seed=0):
    """Positive, skewed, correlated attributes without ties, in classes that overlap."""
    random = np.random.default_rng(seed)
    y = np.repeat(np.arange(len(sizes)), sizes)
    X = random.normal(size=(len(y), p)) * (1 + 0.3 * y[:, None])
    X += random.normal(size=(len(sizes), p))[y]
    X[:, 1] += X[:, 0]
    X[:, 2] = np.exp(X[:, 2] / 2)
    return (X - X.min() + 1) * np.arange(1, p + 1), y
