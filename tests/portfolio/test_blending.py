import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from metaselect.portfolio.cases import Cases
from metaselect.portfolio.order import Portfolio
from metaselect.race.ensemble_selection import Prior, ensemble_selection, possible_gain
from metaselect.race.order import next_entrant
from metaselect.targets.classes.calibration import Calibration
from metaselect.targets.classes.target import Classes
from metaselect.targets.losses import LOSSES
from metaselect.targets.outcomes import Outcomes

SEEDS = st.integers(0, 10_000)

TWO = Classes(("no", "yes"), positive=1)


def brier_score(scores, truth):
    return TWO.squared_errors(scores, truth).mean()


def two_columns(second):
    return np.column_stack([1 - second, second])


def world(seed, rows=4000, offset=0.0):
    """The true log-odds of each row, a class drawn by them, and the generator."""
    random = np.random.default_rng(seed)
    odds = 2 * random.normal(size=rows) + offset
    return odds, (random.random(rows) < expit(odds)).astype(int), random


def cases_of(predictions, truth):
    flat = np.array(list(predictions.values())).reshape(len(predictions), -1)
    distances = ((flat[:, None] - flat) ** 2).sum(axis=2) / (2 * len(truth))
    scores = {name: [brier_score(each, truth)] for name, each in predictions.items()}
    return Cases(pd.DataFrame(scores), distances[None], TWO.score_floor)


@given(SEEDS, st.floats(0.3, 3), st.floats(-1, 1), st.booleans())
def test_calibration_recovers_the_true_probabilities(seed, stretch, shift, is_margin):
    odds, truth, _ = world(seed)
    skewed = stretch * odds + shift
    scores = np.column_stack([-skewed, skewed]) if is_margin else two_columns(expit(skewed / 2))
    kind = "margin" if is_margin else "probability"
    probabilities = Calibration.fit(scores, kind, truth).apply(scores)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert np.abs(probabilities[:, 1] - expit(odds)).mean() < 0.03


def test_a_vote_becomes_the_share_of_times_that_it_is_right():
    odds, truth, _ = world(0)
    votes = two_columns((odds > 0) * 1.0)
    probabilities = Calibration.fit(votes, "vote", truth).apply(votes)
    assert probabilities[odds > 0, 1].mean() == pytest.approx(truth[odds > 0].mean(), abs=0.01)


@pytest.mark.parametrize("name", ["f1", "balanced_error"])
def test_a_fitted_threshold_beats_the_likeliest_class_on_new_rows(name):
    def outcomes(seed):
        odds, truth, _ = world(seed, offset=-4)
        return Outcomes(TWO, truth, two_columns(expit(odds)), (odds > 0) * 1)

    loss, new = LOSSES[name], outcomes(1)
    old = outcomes(0)
    tuned = new.with_scores(new.scores, TWO.fit_decision(loss, old))
    assert loss.as_loss(loss.value(tuned)) < loss.as_loss(loss.value(new)) - 0.05


@given(SEEDS)
def test_independent_mistakes_share_the_weight_and_noise_gets_next_to_none(seed):
    odds, truth, random = world(seed)
    members = [0.7 * (odds + random.normal(size=len(odds))) for _ in range(2)]
    members.append(3 * random.normal(size=len(odds)))
    first, second, noise = (TWO.row_terms(two_columns(expit(each)), truth) for each in members)
    weights = ensemble_selection(np.array([first, second, noise]), TWO.row_loss)
    assert min(weights[:2]) >= 0.3
    assert weights[2] <= 0.05
    assert possible_gain(first, second, TWO.row_loss) > 3 * possible_gain(
        first, noise, TWO.row_loss
    )


@given(SEEDS)
def test_the_prior_decides_on_a_few_rows_and_yields_to_many(seed):
    odds, truth, random = world(seed, rows=4000)
    logits = odds + random.normal(size=4000), odds
    terms = np.array([TWO.row_terms(two_columns(expit(each)), truth) for each in logits])
    prior = Prior(np.array([0.9, 0.1]), TWO.score_floor)
    assert ensemble_selection(terms[:, :4], TWO.row_loss, prior=prior)[0] >= 0.6
    assert ensemble_selection(terms, TWO.row_loss, prior=prior)[0] <= 0.25


@given(SEEDS)
def test_a_cases_simulated_weights_are_those_of_its_best_blend(seed):
    odds, truth, random = world(seed, rows=300)
    a, b = (two_columns(expit(odds + random.normal(size=300))) for _ in "ab")
    best = min(np.linspace(0, 1, 201), key=lambda w: brier_score((1 - w) * a + w * b, truth))
    weights = cases_of({"a": a, "b": b}, truth).blend_weights(["a", "b"])
    assert weights[0] == pytest.approx([1 - best, best], abs=0.01)


@given(SEEDS)
def test_a_simulated_gain_is_that_of_the_real_blend(seed):
    odds, truth, random = world(seed, rows=300)
    a, b = (two_columns(expit(odds + random.normal(size=300))) for _ in "ab")
    best = min(brier_score((1 - w) * a + w * b, truth) for w in np.linspace(0, 1, 201))
    real = np.log((brier_score(a, truth) + TWO.score_floor) / (best + TWO.score_floor))
    assert cases_of({"a": a, "b": b}, truth).gains(["a"])[0, 1] == pytest.approx(real, abs=1e-4)


def test_a_weaker_stranger_is_tried_before_a_twin_unless_it_is_far_slower():
    odds, truth, random = world(0)
    first = odds + random.normal(size=len(odds))
    logits = {
        "first": first,
        "twin": first + 0.3 * random.normal(size=len(odds)),
        "stranger": odds + 1.2 * random.normal(size=len(odds)),
    }
    cases = cases_of({name: two_columns(expit(z)) for name, z in logits.items()}, truth)
    gains = Portfolio(cases, np.zeros(1)).gains({"first": 0.1})
    assert next_entrant(gains, pd.Series({"twin": 1.0, "stranger": 2.0}), False) == "stranger"
    close = pd.Series({"quick": 0.9, "slow": 1.0})
    assert next_entrant(close, pd.Series({"quick": 1.0, "slow": 5.0}), False) == "quick"


def test_results_shift_the_weight_to_the_cases_that_behaved_alike():
    linear = {"line": 0.10, "tree": 0.20, "better_line": 0.08, "better_tree": 0.18}
    jagged = {"line": 0.20, "tree": 0.10, "better_line": 0.18, "better_tree": 0.08}
    cases = Cases.without_diversity(pd.DataFrame([linear, jagged] * 40), TWO.score_floor)
    portfolio = Portfolio(cases, np.zeros(80))
    assert portfolio.gains({"line": 0.3, "tree": 0.5}).idxmax() == "better_line"
    assert portfolio.gains({"line": 0.5, "tree": 0.3}).idxmax() == "better_tree"
