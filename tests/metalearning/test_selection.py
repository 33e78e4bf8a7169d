from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr
from support.metatables import planted, with_gaps, with_losses, with_noise_features

from metaselect.errors import InputError
from metaselect.metafeatures import statlog
from metaselect.metalearning.catalogue import DEFAULT
from metaselect.metalearning.learners.single_best import SingleBest
from metaselect.metalearning.selection.budget import loss_curve
from metaselect.metalearning.selection.comparison import compare
from metaselect.metalearning.selection.holdout import assign_folds, held_out_scores
from metaselect.metalearning.selection.outputs import COLUMNS, write_selection
from metaselect.metalearning.selection.scores import choices, rank_correlation
from metaselect.metalearning.settings import MetaEvaluation, MetaLearnerSpec
from metaselect.tables import read_csv

QUICK = MetaEvaluation(bootstrap=200, permutations=0)


def judged(table, name=DEFAULT, settings=QUICK, **spec):
    return compare(table, [MetaLearnerSpec(name=name, **spec)], settings, seed=0).rows


def written(table, folder, names=(DEFAULT, "rules"), threshold=8):
    specs = [MetaLearnerSpec(name=name) for name in names]
    return write_selection(table, specs, QUICK, threshold, 0, folder)


def test_telling_measures_close_the_gap_and_pass_the_permutation_test():
    rows = judged(planted(), settings=MetaEvaluation(permutations=19))
    row = rows[DEFAULT]
    assert 0.5 < row["gap_closed_low"] <= row["gap_closed"] <= row["gap_closed_high"] <= 1
    assert row["p_value"] == 0.05
    assert (rows["single_best"]["gap_closed"], rows["single_best"]["p_value"]) == (0, 1)
    assert (rows["oracle"]["gap_closed"], rows["oracle"]["regret"]) == (1, 0)


def test_noise_measures_close_no_gap():
    settings = MetaEvaluation(bootstrap=0, permutations=9, max_folds=10)
    tables = [with_noise_features(planted(50, seed), seed + 100) for seed in range(8)]
    rows = pd.DataFrame([judged(table, settings=settings)[DEFAULT] for table in tables])
    assert rows["gap_closed_hindsight"].mean() < 0.03
    assert rows["p_value"].median() > 0.25


def test_twins_in_one_family_do_not_give_each_other_away():
    twins = with_noise_features(planted(30), 1).take(np.repeat(np.arange(30), 2))
    strangers = replace(twins, families=pd.Series(range(60), twins.losses.index))
    together, apart = (judged(t, "nearest", params={"k": 1})["nearest"] for t in (twins, strangers))
    assert apart["gap_closed"] == 1
    assert together["gap_closed_hindsight"] < 0.4


@given(st.integers(5, 30), st.integers(1, 4), st.integers(2, 40))
def test_a_learner_never_sees_the_family_that_it_is_asked_about(datasets, size, at_most):
    table = planted(datasets, family_size=size)

    class Spy(SingleBest):
        def fit(self, training):
            self.seen = set(training.families)
            return super().fit(training)

        def predict(self, features):
            assert self.seen == set(table.families) - set(table.families[features.index])
            return super().predict(features)

    folds = assign_folds(table, at_most, seed=0)
    assert len(set(folds)) == min(at_most, table.families.nunique())
    assert np.isfinite(held_out_scores(Spy, table, folds)).all()


def test_copies_within_families_do_not_narrow_the_intervals():
    table = planted(20)
    once, thrice = (judged(table.take(np.repeat(np.arange(20), n))) for n in (1, 3))
    for end in ("regret_low", "regret_high"):
        assert once["single_best"][end] == pytest.approx(thrice["single_best"][end])


@given(st.integers(0, 1000))
def test_rank_correlation_is_spearmans_over_the_runs_that_finished(seed):
    random = np.random.default_rng(seed)
    scores, losses = random.random((1, 9)), random.permutation(9)[None] // 2 / 10
    losses[0, :2] = np.nan
    expected = spearmanr(scores[0, 2:], losses[0, 2:]).statistic
    assert rank_correlation(scores, losses)[0] == pytest.approx(expected)


def test_a_failed_choice_passes_to_the_next_and_is_counted():
    table = planted(1)
    table = with_losses(table, table.losses.assign(left=np.nan, right=0.3, poor=0.2))
    row = choices(np.array([[0.0, 1, 2]]), table, top_k=2).iloc[0]
    assert (row["chosen"], row["best"], row["first_choice_failed"]) == ("right", "poor", True)
    assert (row["regret"], row["top_1"], row["top_k"]) == (pytest.approx(0.1), False, True)


def test_regret_falls_when_the_budget_reaches_the_winner():
    table = planted(1)  # The three algorithms take 1, 2 and 7 seconds.
    table = replace(table, losses=table.losses.assign(left=0.3, right=0.1, poor=0.5))
    curve = loss_curve(np.array([[0.0, 1, 2]]), table).set_index("budget_share")
    assert curve.loc[[0, 0.25, 0.35, 1], "regret"].tolist() == pytest.approx([0.2, 0.2, 0, 0])
    assert curve.loc[1, "seconds"] == 10


def test_the_stage_writes_what_it_lists_and_repeats_itself(tmp_path):
    table = with_gaps(planted(30), 0.05)
    first, second = written(table, tmp_path / "a"), written(table, tmp_path / "b")
    assert set(first) == {path for path in (tmp_path / "a").rglob("*") if path.is_file()}
    assert [path.read_bytes() for path in first] == [path.read_bytes() for path in second]

    selection = read_csv(tmp_path / "a/selection.csv")
    assert selection["meta_learner"].tolist() == [
        "single_best",
        DEFAULT,
        "rules",
        "cross_validation",
        "oracle",
    ]
    assert selection["status"].tolist() == ["ok", "ok", "ok", "skipped", "ok"]
    assert read_csv(tmp_path / "a/selection_importance.csv")["measure"][0] == "side"
    rules = read_csv(tmp_path / "a/selection_rules.csv").set_index("algorithm")
    assert rules.loc["left", "accuracy"] > rules.loc["left", "majority_rate"] + 0.15
    assert rules.loc["left", "datasets"] == table.losses["left"].count()


def test_the_rules_use_descriptive_measures_and_those_with_landmarks_stand_beside(tmp_path):
    table = planted(30)
    features = table.features.reindex(columns=["side", *statlog.MEASURES], fill_value=0)
    written(replace(table, features=features.assign(N=table.features["noise"])), tmp_path, names=())
    left = read_csv(tmp_path / "selection_rules.csv").set_index("algorithm").loc["left"]
    assert ("side" in left["rules"], "side" in left["landmark_rules"]) == (False, True)
    assert left["accuracy"] < 0.8 < left["landmark_accuracy"]


def test_rules_follow_the_threshold_even_when_they_are_not_listed(tmp_path):
    written(planted(10), tmp_path, names=(), threshold=15)
    assert read_csv(tmp_path / "selection_rules.csv")["applicable_share"].tolist() == [1, 1, 0]


@pytest.mark.parametrize(
    ("table", "reason"),
    [
        (planted(3), "Too few datasets"),
        (planted(12, family_size=6), "Too few datasets"),
        (with_gaps(planted(8), 1), "Too few datasets"),
        (planted(8).take([]), "Too few datasets"),
        (with_losses(planted(8), planted(8).losses[["left"]]), "Too few algorithms"),
    ],
)
def test_a_small_study_says_why_and_still_writes_every_table(table, reason, tmp_path):
    written(table, tmp_path)
    selection = read_csv(tmp_path / "selection.csv")
    assert selection["reason"].str.startswith(reason).all()
    assert selection["regret"].isna().all()
    assert {name: read_csv(tmp_path / name).columns.tolist() for name in COLUMNS} == COLUMNS


def test_where_one_algorithm_always_wins_there_is_no_gap_to_close():
    table = planted(8)
    row = judged(with_losses(table, table.losses.assign(left=0.0)))[DEFAULT]
    assert row["regret"] == 0
    assert np.isnan(row["gap_closed"])


OWN = """
import pandas as pd

class Sided:
    def fit(self, table):
        return self

    def predict(self, features):
        return pd.DataFrame({"right": -features["side"], "left": features["side"]})

class Broken(Sided):
    def predict(self, features):
        return features
"""


def test_a_users_learner_is_judged_and_its_fault_is_recorded(tmp_path, monkeypatch):
    (tmp_path / "own_learners.py").write_text(OWN)
    monkeypatch.syspath_prepend(tmp_path)
    assert judged(planted(9), "a", estimator="own_learners.Sided")["a"]["gap_closed"] == 1
    broken = judged(planted(9), "b", estimator="own_learners.Broken")["b"]
    assert broken["status"] == "failed"
    assert "named after the algorithms" in broken["reason"]


def test_a_name_may_not_be_used_twice():
    with pytest.raises(InputError, match="'tree' twice"):
        compare(planted(), [MetaLearnerSpec(name="tree")] * 2, QUICK, seed=0)
