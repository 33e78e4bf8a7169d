"""Made-up meta-level tables in which the truth is known."""

from dataclasses import replace

import numpy as np
import pandas as pd

from metaselect.metalearning.table import MetaTable


def planted(datasets=40, seed=0, family_size=1):
    """`left` wins where the measure `side` is negative, `right` elsewhere, and `poor` never."""
    random = np.random.default_rng(seed)
    names = pd.Index([f"d{i}" for i in range(datasets)], name="dataset")
    side = random.normal(size=datasets)
    features = pd.DataFrame({"noise": random.lognormal(size=datasets), "side": side}, names)
    behind = {"left": 0.1 * (side > 0), "right": 0.1 * (side <= 0), "poor": 0.3}
    losses = pd.DataFrame(behind, names) + random.uniform(0.1, 0.11, (datasets, 3))
    families = pd.Series([f"f{i // family_size}" for i in range(datasets)], names)
    return MetaTable(features, losses, _norm_errors(losses), families, losses * 0 + [1, 2, 7])


def with_losses(table, losses):
    return replace(table, losses=losses, norm_errors=_norm_errors(losses), seconds=None)


def with_noise_features(table, seed=0):
    noise = np.random.default_rng(seed).normal(size=(len(table.losses), 4))
    return replace(table, features=pd.DataFrame(noise, table.losses.index, list("abcd")))


def with_gaps(table, share, seed=0):
    """Some runs failed and some measures are undefined."""
    random = np.random.default_rng(seed)
    features = table.features.mask(random.random(table.features.shape) < share)
    losses = table.losses.mask(random.random(table.losses.shape) < share)
    return with_losses(replace(table, features=features), losses)


def _norm_errors(losses):
    return losses.sub(losses.min(axis=1), axis=0) / 0.01
