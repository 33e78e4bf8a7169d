import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import precision_recall_curve, roc_auc_score

from metaselect.report.advice import curves
from metaselect.targets.classes.target import Classes
from metaselect.targets.outcomes import Outcomes


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 8)), min_size=2, max_size=40))
def test_curves_with_tied_scores_agree_with_scikit_learn(rows):
    member, scores = np.array([row[0] for row in rows]), np.array([row[1] / 8 for row in rows])
    assume(0 < member.sum() < len(member))
    roc, ours = curves.roc_and_precision_recall(member, scores, np.ones(len(rows)))
    assert np.trapezoid(roc.y, roc.x) == pytest.approx(roc_auc_score(member, scores))
    precision, recall, _ = precision_recall_curve(member, scores)
    assert np.array(ours)[:, 1:] == pytest.approx(np.array([recall, precision])[:, -2::-1])


def test_calibration_shows_overconfidence_and_no_band_of_a_few_rows():
    random = np.random.default_rng(0)
    chances = np.r_[random.uniform(0.2, 0.6, 20_000), 0.01, 0.99]
    curve = curves.calibration(
        random.random(len(chances)) < chances / 2, chances, np.ones(len(chances))
    )
    assert curve.x == pytest.approx([0.25, 0.35, 0.45, 0.55], abs=0.01)
    assert curve.y == pytest.approx(curve.x / 2, abs=0.02)


def test_each_threshold_says_what_it_catches_and_costs():
    chances, truth = np.array([0.95, 0.65, 0.35, 0.15]), np.array([1, 0, 1, 0])
    scores, costs = np.column_stack([1 - chances, chances]), np.array([[0, 1], [5, 0]])
    outcomes = Outcomes(Classes(("a", "b"), costs=costs), truth, scores, np.array([1, 1, 1, 0]))
    rows = curves.thresholds(outcomes, 1).fillna({"threshold": 0})
    assert rows[["threshold", "caught", "false_alarms", "cost"]].to_numpy().tolist() == [
        *([0.9, 1, 0, 1.25], [0.6, 1, 1, 1.5], [0.3, 2, 1, 0.25]),
        *([0, 2, 1, 0.25], [0.1, 2, 2, 0.5]),
    ]
