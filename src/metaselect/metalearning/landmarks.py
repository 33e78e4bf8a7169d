"""Landmarks, the measures that are themselves losses, and how they differ from one another."""

from typing import Self

import numpy as np
import pandas as pd

from metaselect.metalearning.table import MetaTable

MIN_CORRELATION = 0.5
MAX_LANDMARKS = 40


class LandmarkContrasts:
    """How each landmark did beside the others, which says more than how hard the dataset is.

    Landmarks are found by behaviour and not by name, so that any table's own will serve: they are
    the rates that rise and fall with the median loss of the training datasets.
    """

    def fit(self, table: MetaTable) -> Self:
        values = table.features.to_numpy(dtype=float)
        level = np.nanmedian(table.losses.to_numpy(), axis=1)
        known = ~np.isnan(values)
        is_rate = (known.mean(axis=0) > 0.8) & ~((values < 0) | (values > 1)).any(axis=0)
        rates = values[:, is_rate]
        rates = np.nan_to_num(rates - np.nanmean(rates, axis=0))
        level = level - level.mean()
        tracking = level @ rates / (np.linalg.norm(rates, axis=0) * np.linalg.norm(level) + 1e-12)
        closest = np.argsort(-tracking, kind="stable")[:MAX_LANDMARKS]
        self.columns_ = table.features.columns[is_rate][
            closest[tracking[closest] > MIN_CORRELATION]
        ]
        self.centre_ = np.zeros(len(self.columns_))
        contrasts = self._contrasts(table.features)
        self.centre_ = contrasts.sum(axis=0) / len(contrasts)
        self.scale_ = np.linalg.norm(contrasts - self.centre_) / max(contrasts.size, 1) ** 0.5 or 1
        return self

    def transform(self, features: pd.DataFrame) -> np.ndarray:
        return (self._contrasts(features) - self.centre_) / self.scale_

    def _contrasts(self, features: pd.DataFrame) -> np.ndarray:
        rates = features.reindex(columns=self.columns_).to_numpy(dtype=float)
        # On the arcsine scale the sampling noise of a rate does not depend on the rate.
        angles = np.arcsin(np.sqrt(np.clip(rates, 0, 1)))
        known = np.maximum((~np.isnan(angles)).sum(axis=1), 1)
        contrasts = angles - (np.nansum(angles, axis=1) / known)[:, None]
        return np.where(np.isnan(contrasts), self.centre_, contrasts)
