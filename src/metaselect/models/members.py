"""The parts of a blend: each algorithm with its weight, its calibration and its fits."""

from dataclasses import dataclass
from typing import NamedTuple

from metaselect.evaluation.fitting import FittedEstimator
from metaselect.preprocessing.preparation import Preparation
from metaselect.targets.target import Calibrator


class FoldModel(NamedTuple):
    """An estimator and its preprocessing, both fitted on a fold's training rows or on all rows."""

    preparation: Preparation  # Shared by the members that have the same fold and input.
    fitted: FittedEstimator


@dataclass
class Member:
    """One algorithm in a blend, with its weight, its calibration and its fits."""

    algorithm: str
    input: str
    weight: float
    calibration: Calibrator | None
    fits: list[FoldModel]
