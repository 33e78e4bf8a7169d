"""A blend's fold models, each beside the rows that it was not fitted on."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from metaselect.advice.verification.conclusion import Verification
from metaselect.data.dataset import Split
from metaselect.models.blend import Blend


class HeldOut(NamedTuple):
    split: Split
    scores: Callable[[pd.DataFrame], np.ndarray]  # Of the model fitted on `split.train`.


def held_out_folds(verification: Verification, enough: int) -> list[HeldOut]:
    """Return the first of the compared folds, until they test this many of the rarer rows."""
    blend, models, y = (
        verification.blend,
        verification.fold_models,
        verification.design.dataset.strata,
    )
    commonest, folds, tested = np.bincount(y).argmax(), [], 0
    for fold, split in enumerate(verification.design.splits[: min(map(len, models.values()))]):
        members = [replace(m, fits=[models[m.algorithm][fold]]) for m in blend.members]
        folds.append(HeldOut(split, partial(_scores, replace(blend, members=members))))
        tested += int((y[split.test] != commonest).sum())
        if tested >= enough:
            break
    return folds


def _scores(blend: Blend, table: pd.DataFrame) -> np.ndarray:
    return blend.predict(table).scores
