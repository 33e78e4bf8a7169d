import numpy as np
import pytest

from metaselect.race.winner import best_of, member_outcomes, row_losses, standard_errors_behind
from metaselect.targets.classes.target import Classes
from metaselect.targets.losses import LOSSES
from metaselect.targets.outcomes import Outcomes

TRUTH = np.arange(400) % 2
BASE = Outcomes(Classes(("a", "b"), positive=1), TRUTH, np.full((400, 2), 0.5), TRUTH)


def wrong_on(rows, confidence=0.8):
    said = TRUTH.copy()
    said[rows] = 1 - said[rows]
    return np.where(np.eye(2, dtype=bool)[said], confidence, 1 - confidence)


def winner(*members, metric="error"):
    return best_of(np.array(members), BASE, LOSSES[metric])


@pytest.mark.parametrize("metric", Classes.metrics)
def test_a_lead_within_noise_yields_to_the_forecast_and_a_clear_one_does_not(metric):
    forecast = wrong_on(slice(0, 80))
    assert winner(forecast, wrong_on(slice(100, 178)), metric=metric) == 0
    assert winner(forecast, wrong_on(slice(100, 140)), metric=metric) == 1


def test_a_small_lead_counts_where_the_two_differ_on_no_other_rows():
    assert winner(wrong_on(slice(0, 80)), wrong_on(slice(0, 78))) == 1


def test_better_probabilities_settle_a_tie_but_never_overrule_the_metric():
    assert winner(wrong_on(slice(0, 80), 0.55), wrong_on(slice(100, 181))) == 1
    assert winner(wrong_on(slice(100, 181)), wrong_on(slice(0, 40), 0.55)) == 1


@pytest.mark.parametrize("loss", [*map(LOSSES.get, Classes.metrics)], ids=Classes.metrics)
def test_the_mean_of_the_row_losses_is_the_metric(loss):
    scores = np.random.default_rng(0).dirichlet([1, 1], len(TRUTH))
    expected = loss.as_loss(loss.value(member_outcomes(scores, BASE, loss)))
    assert row_losses(scores, BASE, loss).mean() == pytest.approx(expected)


def test_copies_of_rows_in_one_group_add_no_certainty():
    own, others = np.random.default_rng(0).random((2, 50))
    copied = np.repeat(own, 4), np.repeat(others, 4)
    once = standard_errors_behind(own, others, None)
    assert standard_errors_behind(*copied, np.repeat(np.arange(50), 4)) == pytest.approx(once)
    assert standard_errors_behind(*copied, None) == pytest.approx(2 * once)
