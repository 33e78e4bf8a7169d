import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from metaselect.advice.beliefs import Beliefs
from metaselect.advice.race import Race

SIZES = np.full(10, 200)


def run_race(errors, expected, seconds, seed=0):
    hardness = np.random.default_rng(seed).random((len(SIZES), SIZES[0]))
    beliefs = Beliefs(np.array(expected), 0.02 * np.eye(len(errors)), SIZES)
    race = Race(beliefs, np.array(seconds, float), price=0.001)
    while (chosen := race.choose(np.inf)) is not None:
        losses = hardness[race.folds_done[chosen]] < errors[chosen]
        race.record(chosen, losses, seconds[chosen])
    return race


@given(st.integers(0, 1000))
def test_results_overturn_a_wrong_forecast_without_finishing_every_fold(seed):
    race = run_race([0.3, 0.3, 0.1, 0.3], [0.20, 0.21, 0.22, 0.23], [1, 1, 1, 1], seed)
    assert race.standings()[0] == 2
    assert race.folds_done.sum() < 20


def test_of_two_equal_prospects_the_quicker_goes_first():
    race = Race(
        Beliefs(np.array([0.2, 0.21, 0.21]), 0.02 * np.eye(3), SIZES), np.array([9, 9, 1.0]), 0
    )
    race.record(0, np.arange(200) < 40, 9)
    assert race.choose(np.inf) == 2
    assert race.choose(np.inf, busy=[0, 2]) == 1
    assert race.choose(seconds_left=0.5) is None


def test_a_result_moves_the_beliefs_about_relatives_most():
    covariance = 0.02 * np.array([[1, 0.9, 0, 0], [0.9, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])
    beliefs = Beliefs(np.full(4, 0.2), covariance, SIZES)
    beliefs.observe(3, 10, 0.2)
    beliefs.observe(0, 10, 0.1)
    measured, relative, stranger, _ = beliefs.errors
    assert measured == pytest.approx(0.1, abs=0.01)
    assert relative < stranger - 0.02
