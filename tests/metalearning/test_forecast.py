import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from support.metatables import planted, with_gaps, with_losses

from metaselect.errors import InputError
from metaselect.metalearning.catalogue import DEFAULT
from metaselect.metalearning.forecast import _add_held_out_errors, forecast_ranking
from metaselect.metalearning.settings import MetaLearnerSpec

LEFT = pd.Series({"noise": 1.0, "side": -1.0})


def test_the_forecast_follows_the_planted_rule_in_the_default_learners_order():
    table = planted(80)
    ranking = forecast_ranking(table, LEFT).table
    scores = MetaLearnerSpec(name=DEFAULT).build(0).fit(table).predict(LEFT.to_frame().T).iloc[0]
    pd.testing.assert_series_equal(ranking["score"], scores.sort_values(), check_names=False)
    assert ranking.index.tolist() == ["left", "right", "poor"]
    assert ranking["expected_norm_error"].tolist() == pytest.approx([0, 10, 30], abs=3)
    assert ranking["chance_applicable"].round().tolist() == [1, 0, 0]


class Contrary:
    def fit(self, table):
        self.scores = -table.losses.mean()
        return self

    def predict(self, features):
        return pd.DataFrame([self.scores] * len(features), features.index)


def test_an_algorithm_keeps_its_own_figures_wherever_it_is_ranked():
    table = planted(80)
    usual, contrary = (
        forecast_ranking(table, LEFT, learner).table for learner in (None, Contrary())
    )
    assert contrary.index[0] == usual.index[-1] == "poor"
    figures = ["expected_norm_error", "chance_applicable"]
    pd.testing.assert_frame_equal(contrary.loc[usual.index, figures], usual[figures])


@given(st.integers(1, 12), st.integers(1, 3), st.floats(0, 0.7), st.integers(0, 99))
def test_any_small_study_gives_a_finite_forecast(datasets, size, share, seed):
    table = with_gaps(planted(datasets, seed, size), share, seed)
    assume(table.losses.notna().any(axis=None))
    found = forecast_ranking(table, LEFT)
    ranking = found.table
    assert set(ranking.index) == set(table.losses.dropna(axis=1, how="all"))
    assert np.isfinite(ranking).all(axis=None)
    assert (ranking["expected_norm_error"] >= 0).all()
    assert ranking["chance_applicable"].between(0, 1, inclusive="neither").all()


def test_chances_are_calibrated_on_new_datasets():
    def noisy(table, seed):
        noise = np.random.default_rng(seed).uniform(0, 0.2, table.losses.shape)
        return with_losses(table, table.losses + noise)

    table, new = noisy(planted(100), 1), noisy(planted(120, seed=2), 3)
    rows = [
        forecast_ranking(table, row).table["chance_applicable"]
        for _, row in new.features.iterrows()
    ]
    chances = pd.DataFrame(rows)[new.losses.columns].to_numpy()
    happened = (new.norm_errors < 8).to_numpy()
    for band in (chances < 0.2, (chances >= 0.2) & (chances < 0.7), chances >= 0.7):
        assert chances[band].mean() == pytest.approx(happened[band].mean(), abs=0.1)


def test_a_known_dataset_is_its_own_nearest_and_a_wild_one_is_unlike_all():
    table = planted(60)
    known = forecast_ranking(table, table.features.loc["d7"])
    assert (known.distances.index[0], known.unlike, known.outside) == ("d7", False, ())
    wild = forecast_ranking(table, pd.Series({"noise": 1e9, "side": 50.0}))
    assert (wild.unlike, wild.outside) == (True, ("noise", "side"))


def test_only_the_measures_that_both_sides_have_are_used():
    table = planted(40)
    assert forecast_ranking(table, pd.Series({"side": 1.0, "new": 3.0})).table.index[0] == "right"
    blind = forecast_ranking(table, pd.Series({"new": 3.0}))
    assert blind.table.index[-1] == "poor"
    assert blind.distances.empty


def test_a_study_without_results_is_refused():
    with pytest.raises(InputError, match="no successful run"):
        forecast_ranking(with_gaps(planted(5), 1), LEFT)


@pytest.mark.parametrize(("module", "heavy"), [("forecast", "sklearn"), ("settings", "numpy")])
def test_start_up_stays_light(module, heavy):
    code = f"import sys, metaselect.metalearning.{module}; print({heavy!r} in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


@pytest.mark.parametrize("runs", [5, 30, 31, 900])
def test_a_forecast_takes_the_errors_of_the_nearest_held_out_ones(runs):
    random = np.random.default_rng(runs)
    held_out, forecasts = random.uniform(20, 30, runs), np.linspace(19, 31, 25)
    actual = np.r_[100, held_out[1:] + random.normal(size=runs - 1)]
    found = _add_held_out_errors(forecasts, held_out, actual)
    nearest = np.argsort(np.abs(forecasts[:, None] - held_out))[:, : found.shape[1]]
    expected = (forecasts[:, None] + (actual - held_out)[nearest]).clip(0, 100)
    assert np.sort(found) == pytest.approx(np.sort(expected))
