from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError
from support.metatables import planted, with_gaps, with_losses

from metaselect.errors import InputError
from metaselect.metalearning.catalogue import DEFAULT, META_LEARNERS
from metaselect.metalearning.landmarks import LandmarkMixture, find_landmarks
from metaselect.metalearning.scaling import RankScaler
from metaselect.metalearning.settings import ImportedTable, MetaLearnerSpec
from metaselect.metalearning.targets import impute

BASELINES = ("single_best", "average_rank")


def fitted(name, table):
    return MetaLearnerSpec(name=name).build(0).fit(table)


@pytest.mark.parametrize("name", [name for name in META_LEARNERS if name not in BASELINES])
def test_a_planted_rule_is_learnt(name):
    new = planted(100, seed=1)
    chosen = fitted(name, planted(80)).predict(new.features).idxmin(axis=1)
    assert (chosen == new.losses.idxmin(axis=1)).mean() > 0.75


@pytest.mark.parametrize("name", META_LEARNERS)
@settings(max_examples=8)
@given(datasets=st.integers(4, 12), share=st.floats(0, 0.6), seed=st.integers(0, 99))
def test_gaps_never_leave_a_score_undefined(name, datasets, share, seed):
    table = with_gaps(planted(datasets, seed), share, seed).with_results()
    scores = fitted(name, table).predict(table.features)
    assert scores.index.equals(table.losses.index)
    assert scores.columns.equals(table.losses.columns)
    assert np.isfinite(scores.to_numpy()).all()


@pytest.mark.parametrize("name", META_LEARNERS)
def test_without_measures_the_usual_winner_is_chosen_and_one_that_never_ran_is_not(name):
    table = planted(12)
    table = with_losses(table, table.losses.assign(left=0.01, never=np.nan))
    table = replace(table, features=table.features[[]])
    assert set(fitted(name, table).predict(table.features).idxmin(axis=1)) == {"left"}


def test_the_baselines_differ_on_a_rare_disaster():
    table = planted(5)
    losses = pd.DataFrame({"risky": [0.1] * 4 + [0.9], "safe": 0.11}, table.losses.index)
    table = with_losses(table, losses)
    chosen = [fitted(name, table).predict(table.features).iloc[0].idxmin() for name in BASELINES]
    assert chosen == ["safe", "risky"]


def landmarked(datasets, seed):
    """Landmarks tell the winner only by a difference far smaller than their range."""
    random, table = np.random.default_rng(seed), planted(datasets, seed)
    losses = random.uniform(0.1, 0.6, (datasets, 1)) + random.normal(0, 0.02, (datasets, 3))
    losses = pd.DataFrame(losses, table.losses.index, table.losses.columns)
    marks = (losses + random.normal(0, 0.003, losses.shape)).add_prefix("m_")
    features = table.features.join(marks).assign(share=random.random(datasets))
    return replace(with_losses(table, losses), features=features)


def test_landmarks_are_found_by_behaviour():
    assert set(find_landmarks(landmarked(50, 0))) == {
        "m_left",
        "m_right",
        "m_poor",
    }


def test_each_algorithm_is_matched_with_its_own_landmark():
    table = landmarked(50, 0)
    marks = table.features[["m_left", "m_right", "m_poor"]]
    mixture = LandmarkMixture().fit(marks, table.losses.to_numpy())
    assert mixture.weights_.argmax(axis=0).tolist() == [0, 1, 2]
    np.testing.assert_allclose(mixture.losses(marks), table.losses, atol=0.03)


@pytest.mark.parametrize("scale", [1, 5], ids=["rates", "losses past 1"])
def test_the_default_reads_small_differences_between_landmarks(scale):
    known, new = landmarked(60, 0), landmarked(200, 1)
    chosen = (
        fitted(DEFAULT, with_losses(known, scale * known.losses))
        .predict(new.features)
        .idxmin(axis=1)
    )
    assert (chosen == new.losses.idxmin(axis=1)).mean() > 0.8


def test_the_default_does_not_depend_on_the_order_of_rows_or_columns():
    table = landmarked(30, 0)
    turned = with_losses(table, table.losses.iloc[:, ::-1])
    turned = replace(turned, features=table.features.iloc[:, ::-1]).take(np.arange(30)[::-1])
    scores = [fitted(DEFAULT, t).predict(table.features) for t in (table, turned)]
    pd.testing.assert_frame_equal(*scores, check_like=True, atol=1e-6)


def test_rules_name_the_measure_that_matters():
    rules = fitted("rules", planted(60)).to_text()
    assert rules["left"].startswith("side <= ")
    assert rules["poor"] == "Non Applicable (60 of 60)"


@given(
    st.lists(st.floats(-20, 20).map(lambda x: round(x, 2)), min_size=2, max_size=20, unique=True)
)
def test_scaling_is_the_same_for_a_measure_and_its_exponential(values):
    frame = pd.DataFrame({"x": values})
    scaled = [RankScaler().fit(f).transform(f) for f in (frame, np.exp(frame))]
    np.testing.assert_allclose(*scaled)


def test_a_gap_is_filled_from_its_row_and_its_column():
    values = np.add.outer(np.arange(20.0), [0, 1, 5])
    gappy = values.copy()
    gappy[10, 2] = np.nan
    assert impute(gappy)[10, 2] == pytest.approx(values[10, 2], abs=0.3)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("forrest", "Did you mean 'forest'"),
        ({"name": "mine"}, "give its import path"),
        ({"name": "oracle", "estimator": "forest"}, "belongs to a baseline"),
        ({"name": "tree", "parms": {}}, "Did you mean 'params'"),
    ],
)
def test_a_wrong_spec_is_refused_with_the_fix(given, message):
    with pytest.raises(ValidationError, match=message):
        MetaLearnerSpec.model_validate(given)


def test_a_spec_survives_being_dumped():
    spec = MetaLearnerSpec(name="deep", estimator="tree", params={"max_depth": 9})
    learner = MetaLearnerSpec.model_validate(spec.model_dump()).build(3)
    assert (learner.max_depth, learner.random_state) == (9, 3)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"name": "mine", "estimator": "no_such_module.Learner"}, "cannot import"),
        ({"name": "tree", "params": {"depth": 3}}, "Check its params"),
    ],
)
def test_a_learner_that_cannot_be_built_is_an_input_error(spec, message):
    with pytest.raises(InputError, match=message):
        MetaLearnerSpec(**spec).build(0)


@pytest.mark.parametrize("given", [{}, {"openml": 566, "aslib": "folder"}])
def test_an_imported_table_has_one_source(given):
    with pytest.raises(ValidationError, match="exactly one"):
        ImportedTable(**given)


def test_landmarks_forecast_a_log_loss_although_one_algorithm_is_far_off_the_scale():
    random = np.random.default_rng(0)
    rates = pd.DataFrame(random.uniform(0.05, 0.5, (60, 1)) * random.uniform(0.6, 1.4, (60, 2)))
    losses = np.column_stack([-2 * np.log1p(-rates), random.uniform(5, 35, 60)])
    found = LandmarkMixture().fit(rates[:40], losses[:40]).losses(rates[40:])
    np.testing.assert_allclose(found[:, :2], losses[40:, :2], rtol=0.15)
