"""A blend's fold models, each beside the rows that it was not fitted on."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from metaselect.advice.verification.planning import Verification
from metaselect.data.dataset import Split
from metaselect.models.blend import Blend


class HeldOut(NamedTuple):
    split: Split
    probabilities: Callable[[pd.DataFrame], np.ndarray]  # Of the model fitted on `split.train`.


def held_out_folds(verification: Verification, enough: int) -> list[HeldOut]:
    """The first of the compared folds, until they test this many rows of the rarer classes."""
    blend, models, y = verification.blend, verification.fold_models, verification.design.dataset.y
    commonest, folds, tested = np.bincount(y).argmax(), [], 0
    for fold, split in enumerate(verification.design.splits[: min(map(len, models.values()))]):
        members = [replace(m, fits=[models[m.algorithm][fold]]) for m in blend.members]
        folds.append(HeldOut(split, partial(_probabilities, replace(blend, members=members))))
        tested += int((y[split.test] != commonest).sum())
        if tested >= enough:
            break
    return folds


def _probabilities(blend: Blend, table: pd.DataFrame) -> np.ndarray:
    return blend.predict(table).scores
