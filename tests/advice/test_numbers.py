"""A numeric target goes through the same advice, and each prediction gets an honest interval."""

import io
import json
import pickle
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.base import clone, is_regressor

import metaselect
from metaselect.targets.losses import LOSSES
from metaselect.targets.numbers.calibration import LinearCalibration
from metaselect.targets.numbers.target import Numbers
from metaselect.targets.outcomes import Outcomes

pytestmark = pytest.mark.filterwarnings("ignore::metaselect.DataWarning")
QUICK = "Boost-Quick", "Linear"


def houses(rows, seed):
    """The price follows the area, and is five times as noisy in the north."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame({"area": random.uniform(30, 200, rows), "noise": random.normal(size=rows)})
    X["side"] = random.choice(["north", "south"], rows)
    spread = np.where(X["side"] == "north", 50_000, 10_000)
    return X, (200_000 + 2000 * X["area"] + spread * random.normal(size=rows)).rename("price")


def verified(X, y, algorithms=QUICK, **options):
    return metaselect.recommend(X, y, verify=True, algorithms=algorithms, n_jobs=1, **options)


@pytest.fixture(scope="module")
def advice():
    return verified(*houses(1200, 0))


def outcomes_of(truth, predicted):
    target = Numbers.of(truth)
    return Outcomes.of(target, truth, target.predictions(predicted[:, None]))


def test_the_metrics_are_scikit_learns_and_their_intervals_cover():
    random = np.random.default_rng(0)
    theirs = metrics.root_mean_squared_error, metrics.mean_absolute_error, metrics.r2_score
    for name, function, true in zip(Numbers.metrics, theirs, (2, 1.596, 9 / 13), strict=True):
        covered = 0
        for _ in range(200):
            predicted = random.normal(0, 3, 300)
            truth = predicted + random.normal(0, 2, 300)
            found = LOSSES[name].estimate(outcomes_of(truth, predicted))
            covered += found.low < true < found.high
        assert found.value == pytest.approx(function(truth, predicted))
        assert 180 < covered < 198


@given(st.lists(st.integers(-3, 50), min_size=2, max_size=60).filter(lambda y: len(set(y)) > 1))
def test_strata_are_ordered_few_and_never_one(values):
    y = np.array(values, float)
    strata = Numbers().strata(y)
    assert 2 <= len(set(strata)) == strata.max() + 1 <= 4
    assert (np.diff(strata[np.argsort(y)]) >= 0).all()


def test_calibration_mends_a_clear_bias_and_is_not_tilted_by_one_outlier():
    predicted = np.random.default_rng(0).lognormal(size=500)
    y = predicted + np.random.default_rng(1).normal(0, 0.3, 500)
    assert LinearCalibration.fit(predicted / 2, y).slope == pytest.approx(2, abs=0.1)
    y[predicted.argmax()] *= 8
    assert np.polyfit(predicted, y, 1)[0] > 2 > 1.4 > LinearCalibration.fit(predicted, y).slope


def test_the_expected_scores_hold_on_new_rows(advice):
    X, y = houses(4000, 1)
    scored = advice.model.score(X.assign(price=y))
    assert (advice.task, advice.metric, advice.positive) == ("regression", "rmse", None)
    for name in Numbers.metrics:
        assert advice.expected[name]["value"] == pytest.approx(scored.measured[name]["value"], 0.08)
    assert advice.baseline["rmse"]["value"] == pytest.approx(y.std(), rel=0.05)
    assert advice.importance[0]["attribute"] == "area"


@pytest.mark.parametrize("coverage", [None, 0.5, 0.97])
def test_intervals_cover_in_each_part_and_widen_where_the_errors_do(advice, coverage):
    X, y = houses(4000, 1)
    found = advice.model.predict(X, coverage=coverage)
    assert list(found) == ["predicted", "low", "high"]
    covered = y.between(found["low"], found["high"]).groupby(X["side"]).mean()
    share = coverage or 0.9  # A share varies most where it is near a half.
    np.testing.assert_allclose(covered, share, atol=0.2 * np.sqrt(share * (1 - share)))
    widths = (found["high"] - found["low"]).groupby(X["side"]).mean()
    assert widths["north"] > 3 * widths["south"]


def test_intervals_stay_in_the_range_of_a_count_that_is_mostly_zero():
    random = np.random.default_rng(0)
    X = pd.DataFrame({"x": random.normal(size=3000)})
    y = random.poisson(np.exp(X["x"] - 1)) * random.lognormal(size=3000)
    found = verified(X[:1000], y[:1000]).model.predict(X[1000:])
    assert (found["low"] >= 0).all() and (found["high"] <= y[:1000].max()).all()
    assert (found["low"] <= found["predicted"]).all() and (
        found["predicted"] <= found["high"]
    ).all()
    assert 0.86 < np.mean((found["low"] <= y[1000:]) & (y[1000:] <= found["high"])) < 0.97


def test_the_absolute_error_gets_medians_on_a_skewed_target():
    random = np.random.default_rng(0)
    X = pd.DataFrame({"x": random.normal(size=4000)})
    y = np.exp(X["x"] / 2 + 1.3 * random.normal(size=4000))
    errors = {
        name: verified(X[:1000], y[:1000], metric=name).model.predict(X[1000:])["predicted"]
        - y[1000:]
        for name in ("rmse", "mae")
    }
    assert errors["mae"].abs().mean() < 0.9 * errors["rmse"].abs().mean()


def test_known_and_new_entities_each_get_their_own_intervals():
    random = np.random.default_rng(0)
    person = np.r_[np.tile(np.arange(150), 8), 150 + np.arange(600)]
    X = pd.DataFrame({"person_id": [f"P{p}" for p in person], "x": random.normal(size=1800)})
    y = random.normal(0, 10, 750)[person] + random.normal(size=1800)
    advice = verified(X[:900], y[:900])
    assert advice.alternative["expected"]["rmse"]["value"] < advice.expected["rmse"]["value"] / 3
    for rows in slice(900, 1200), slice(1200, None):
        assert (
            advice.model.score(X[rows].assign(**{"class": y[rows]}), target="class").coverage > 0.8
        )


def test_the_commands_save_predict_score_and_report(command, tmp_path):
    for name, seed in ("train", 0), ("new", 1):
        pd.concat(houses(300, seed), axis=1).to_csv(tmp_path / f"{name}.csv", index=False)
    model, new, page = (tmp_path / name for name in ("model", "new.csv", "page.html"))
    flags = "--verify", "--algorithms", ",".join(QUICK), "--save", model, "--report", page
    status, text, notes = command("recommend", tmp_path / "train.csv", *flags)
    assert status == 0 and "RMSE" in text and "regression" in notes
    for words in "Predicted against actual", "Errors by size", "go with a higher", "A small tree":
        assert words in page.read_text()
    table = pd.read_csv(io.StringIO(command("predict", model, new, "--reasons", "1")[1]))
    assert list(table) == ["predicted", "low", "high", "reason_1"]
    assert table["reason_1"].str.startswith("area = ").mean() > 0.8
    scored = json.loads(command("score", model, new, "--json", "--coverage", "0.8")[1])
    assert scored["coverage"] == pytest.approx(0.8, abs=0.1) and scored["confusion"] is None
    assert "90% prediction intervals cover" in command("score", model, new)[1]
    assert "a share such as 0.95" in command("predict", model, new, "--coverage", "95")[2]
    refused = command("recommend", tmp_path / "train.csv", "--metric", "auroc")[2]
    assert "Choose from rmse, mae, r2" in refused


def test_the_regressor_is_a_scikit_learn_estimator_even_for_a_few_whole_numbers(advice):
    X, y = houses(300, 0)
    stars = (y / 150_000).round().astype(int)
    regressor = clone(metaselect.MetaSelectRegressor(algorithms=QUICK, n_jobs=1)).fit(X, stars)
    assert is_regressor(regressor) and regressor.score(X, stars) > 0.6
    assert regressor.predict_interval(X).shape == (300, 2)
    frozen = pickle.loads(pickle.dumps(advice.model.to_estimator()))
    assert is_regressor(frozen) and frozen.score(X, y) > 0.8


def test_series_with_a_numeric_target_get_advice_and_a_model(command, tmp_path):
    random, path, model = np.random.default_rng(0), tmp_path / "waves.ts", tmp_path / "model"
    lines = ["@problemName waves", "@targetLabel true", "@data"]
    for height in random.uniform(1, 5, 60):
        wave = height * np.sin(np.arange(15) / 3) + random.normal(0, 0.1, 15)
        lines.append(f"{','.join(map(str, wave))}:{height}")
    path.write_text("\n".join(lines))
    assert command("recommend", path, "--algorithms", "Linear", "--save", model)[0] == 0
    assert json.loads(command("score", model, path, "--json")[1])["measured"]["r2"]["value"] > 0.9


def test_a_good_model_of_a_long_tail_is_not_called_no_better_than_guessing():
    random = np.random.default_rng(0)
    X = pd.DataFrame({"x": random.normal(size=300)})
    y = np.exp(1.2 * X["x"] + random.normal(0, 0.7, 300))
    advice = verified(X, y, ["Boost-Quick"])
    assert advice.expected["rmse"]["high"] > advice.baseline["rmse"]["value"]
    assert "no better than guessing" not in " ".join(advice.warnings)


@pytest.mark.parametrize("metric", ["rmse", "mae"])
def test_a_model_of_noise_is_no_better_than_the_guess_that_suits_the_metric(metric):
    random = np.random.default_rng(0)
    X, y = pd.DataFrame({"x": random.normal(size=300)}), random.lognormal(0, 1.5, 300)
    advice = verified(X, y, ["Linear"], metric=metric)
    guess = np.median(y) if metric == "mae" else y.mean()
    assert advice.baseline["mae"]["value"] == pytest.approx(np.abs(y - guess).mean())
    assert "no better than guessing" in " ".join(advice.warnings)


@pytest.mark.parametrize("slope", [0, 0.1, -0.1])
def test_a_target_that_outgrows_its_past_gets_a_warning(slope):
    random = np.random.default_rng(0)
    X = pd.DataFrame({"day": pd.date_range("2020", periods=300), "x": random.normal(size=300)})
    y = slope * np.arange(300) + X["x"] + random.normal(size=300)
    advice = verified(X, y, ["Linear"], order="day")
    assert ("range of its past" in " ".join(advice.warnings)) == bool(slope)
    later = advice.model.predict(X[:20].assign(day=pd.date_range("2020-10-27", periods=20)))
    assert (later["high"].max() > y.max() or later["low"].min() < y.min()) == bool(slope)


def test_one_wild_value_is_named():
    X, y = houses(200, 0)
    assert not verified(X, y, ["Linear"]).warnings
    y[7] = 9e9
    assert "One value, 9,000,000,000, holds" in " ".join(verified(X, y, ["Linear"]).warnings)


def test_too_few_rows_to_promise_the_coverage_give_the_whole_range():
    X, y = houses(14, 0)
    found = verified(X, y, ["Linear"]).model.predict(X)
    assert (found["low"] == y.min()).all() and (found["high"] == y.max()).all()


def test_the_page_tells_apart_values_that_are_far_from_zero(command, tmp_path):
    X, y = houses(300, 0)
    X.assign(latitude=47.6 + y / 1e8).to_csv(tmp_path / "train.csv", index=False)
    page = tmp_path / "page.html"
    command(
        "recommend", tmp_path / "train.csv", "--verify", "--algorithms", "Linear", "--report", page
    )
    shown = re.findall(r"(?<=[> ])47\.6\d*(?=[< ])", page.read_text())
    assert len(set(shown)) > 15


def test_the_page_leads_with_a_column_that_gives_the_number_away(command, tmp_path):
    X, y = houses(300, 0)
    X.assign(tax=y / 20, price=y).to_csv(tmp_path / "train.csv", index=False)
    command("recommend", tmp_path / "train.csv", "--report", tmp_path / "page.html")
    assert "A suspected leak" in (tmp_path / "page.html").read_text()
