"""Define the model that `recommend` returns and saves."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from metaselect.data.dataset import Dataset
from metaselect.data.new_rows.reading import NewRows, read_chunks, read_rows
from metaselect.data.schema import Schema
from metaselect.errors import DataWarning, InputError
from metaselect.models.answers import answer, columns_shown, probabilities
from metaselect.models.blend import Blend
from metaselect.models.profile import Profile, profile_of
from metaselect.models.switch import Switch
from metaselect.models.threads import one_thread
from metaselect.numerics.bulk import allowing_compiled_scoring
from metaselect.targets.classes.operating_point import OperatingPoint, Threshold
from metaselect.targets.classes.target import Classes
from metaselect.targets.losses import loss_shown
from metaselect.targets.target import Predictions, Target

if TYPE_CHECKING:
    from metaselect.models.assessment import Assessment
    from metaselect.models.estimator import ModelClassifier, ModelRegressor


@dataclass(eq=False, repr=False)
class Model:
    """A model is a fitted blend, with all that is needed to read, classify and score new rows."""

    algorithm: str  # The best single one.
    schema: Schema
    blend: Blend
    profile: Profile = field(default_factory=dict)
    metric: str | None = None
    expected: dict[str, dict[str, float]] | None = None  # By metric: value, low and high.
    notes: tuple[str, ...] = ()
    # The scores if the next rows are of another kind, such as customers already seen. It has the
    # keys "when" (a sentence), "split" and "expected".
    alternative: dict[str, Any] | None = None
    switch: Switch | None = None  # Has the blend for rows of that other kind.

    @classmethod
    def of(cls, dataset: Dataset, blend: Blend, algorithm: str, **about: Any) -> "Model":
        """Return the model of a blend fitted on `dataset`. `about` has the optional fields."""
        profile = {} if dataset.is_temporal else profile_of(dataset.X)
        return cls(algorithm, dataset.schema, blend, profile, **about)

    @property
    def target(self) -> Target:
        """Return what the model predicts, with the user's costs. The blend's costs decide."""
        return self.schema.target

    @property
    def classes(self) -> tuple[str, ...]:
        """Return the names of the classes, in the order of the scores."""
        return self.target.classes

    @cached_property
    def labels(self) -> np.ndarray:
        """Return the classes, in the type that they had in training."""
        return self.schema.labels()

    @property
    def classes_(self) -> np.ndarray:
        """Return the classes sorted by value, as scikit-learn has them."""
        return np.sort(self.labels)

    @property
    def threshold(self) -> float | None:
        """Return the positive class's score from which a row is given it, if there is one."""
        target = self.target
        return target.threshold_of(self.blend.decision) if isinstance(target, Classes) else None

    def with_threshold(self, threshold: float) -> "Model":
        """Return a model that decides by this threshold, with no expectation of its decisions."""
        point = OperatingPoint("threshold", threshold)
        if self.classes and self.blend.calibration is None:
            raise InputError(
                "`threshold` needs calibrated scores, which this model lacks. Train again."
            )
        if not isinstance(self.target, Classes) or self.target.positive is None:
            raise InputError(
                "`threshold` is for a model that has a positive class, and this has none."
                + " Train again with `positive`." * bool(self.classes)
            )
        decision, switch = Threshold(self.target.positive, threshold), self.switch
        return replace(
            self,
            schema=replace(self.schema, target=self.target.at(point)),
            blend=replace(self.blend, decision=decision),
            switch=switch and replace(switch, blend=replace(switch.blend, decision=decision)),
            expected=self.expected and _of_scores(self.expected),
            alternative=self.alternative
            and self.alternative | {"expected": _of_scores(self.alternative["expected"])},
        )

    def predict(
        self,
        rows: Any,
        keep: str | Sequence[str] = (),
        reasons: int = 0,
        coverage: float | None = None,
        threshold: float | None = None,
        **reading: Any,
    ) -> pd.DataFrame:
        """Return `predicted` and a score per class for each row of a file, table or array.

        A model of numbers gives `predicted`, and the `low` and `high` ends of its interval.
        Columns are matched by name, and others ignored. A DataFrame's index is kept, and classes
        have the type that they had in training. A table of frames gives a row per series, with its
        identifier first. Notes on the rows come as warnings, and in the result's `attrs["notes"]`.

        Parameters
        ----------
        keep : columns to copy to the front, as text
        reasons : how many attributes to name, of those that moved each row's score most
        coverage : the share of true numbers that the intervals should hold; by default 0.9
        threshold : the positive class's score from which a row gets it, in place of the saved one
        """
        keep = [keep] if isinstance(keep, str) else list(keep)
        read = self.read(rows, keep=columns_shown(self, keep, reasons), **reading)
        answers = answer(self._at(threshold), read, self.labels, keep, reasons, coverage)
        answers.attrs["notes"] = list(read.notes)
        return answers

    def predict_proba(self, rows: Any, **reading: Any) -> np.ndarray:
        """Return each row's probabilities, with a column per class in the order of `classes_`."""
        if not self.classes:
            raise InputError("this model predicts numbers, so it has no probabilities.")
        return probabilities(self, self.read(rows, **reading).X)

    def score(
        self,
        rows: Any,
        coverage: float | None = None,
        threshold: float | None = None,
        **reading: Any,
    ) -> "Assessment":
        """Return the metrics on rows that have the target, beside those expected in training."""
        from metaselect.models.assessment import assess

        chunks = read_chunks(rows, self.schema, labelled=True, **reading)
        return assess(self._at(threshold), chunks, coverage)

    def to_estimator(self) -> "ModelClassifier | ModelRegressor":
        """Return the model as a fitted scikit-learn estimator, which can be pickled."""
        from metaselect.models.estimator import ModelClassifier, ModelRegressor

        return (ModelClassifier if self.classes else ModelRegressor)(self)

    def read(self, rows: Any, **reading: Any) -> NewRows:
        """Return new rows, typed as the training rows were. Each note on them is a warning."""
        read = read_rows(rows, self.schema, **reading)
        for note in read.notes:
            warnings.warn(note, DataWarning, stacklevel=3)
        return read

    def classify(self, table: pd.DataFrame, coverage: float | None = None) -> Predictions:
        """Return the predictions for rows that are typed already.

        With `coverage`, the scores of a number also have the two ends of its interval.
        """
        if coverage is not None and not 0 < coverage < 1:
            raise InputError(f"the coverage must be a share such as 0.95, not {coverage}.")
        if coverage is not None and self.classes:
            raise InputError("`coverage` is for the intervals of numbers. This model has classes.")
        with one_thread(), allowing_compiled_scoring():
            if self.switch:
                return self.switch.predict(table, self.blend, coverage)
            return self.blend.predict(table, coverage)

    def _at(self, threshold: float | None) -> "Model":
        return self if threshold is None else self.with_threshold(threshold)

    def __repr__(self) -> str:
        members = " + ".join(member.algorithm for member in self.blend.members)
        return f"<Model {members}: {len(self.schema.columns)} columns, {self.target.summary}>"


def _of_scores(expected: dict[str, Any]) -> dict[str, Any]:
    """Return the expectations that hold at any threshold."""
    return {name: each for name, each in expected.items() if loss_shown(name).needs != "decisions"}
