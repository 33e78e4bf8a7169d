from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from support.metatables import planted, with_gaps

from metaselect.errors import InputError
from metaselect.metalearning.learners.narrowed import narrow
from metaselect.metalearning.learners.nearest import Nearest
from metaselect.metalearning.scaling import RankScaler
from metaselect.metalearning.selection.comparison import compare
from metaselect.metalearning.selection.importance import measure_importance
from metaselect.metalearning.settings import MetaEvaluation, MetaLearnerSpec
from metaselect.metalearning.targets import relative_losses
from metaselect.study.config import read_config
from metaselect.study.preflight import checks

QUICK = MetaEvaluation(bootstrap=0, permutations=0, max_folds=4)
RIDGE = "sklearn.linear_model.Ridge"


def judged(table, *entries):
    return compare(table, [MetaLearnerSpec(**entry) for entry in entries], QUICK, seed=0).rows


def configured(*entries, **keys):
    return read_config({"datasets": [{"builtin": "wine"}], "meta_learners": list(entries), **keys})


def test_a_grid_makes_a_meta_learner_of_each_combination_and_can_be_the_focus():
    entry = {"name": "ridge", "estimator": RIDGE, "grid": {"alpha": [1, "1e-3"]}}
    specs = configured(entry, focus="ridge").meta_learners
    assert [spec.name for spec in specs] == ["ridge[alpha=1]", "ridge[alpha=0.001]"]
    assert [spec.build(0).regressor.alpha for spec in specs] == [1, 0.001]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"name": "nearest", "grid": {"k": [1, 1]}}, r"2 entries are called 'nearest\[k=1\]'"),
        ({"name": "nearest", "grid": {"k": [1]}, "params": {"k": 2}}, "params and grid"),
        ({"name": "single_best", "measures": ["statlog"]}, "neither grid nor measures"),
        ({"name": "nearest", "measures": []}, "at least 1 item"),
    ],
)
def test_a_mistaken_entry_is_refused_before_any_work(entry, message):
    with pytest.raises(InputError, match=message):
        configured(entry)


def test_a_regressor_is_fitted_to_the_relative_losses_on_scaled_measures():
    table = with_gaps(planted(), 0.05)
    points = RankScaler().fit(table.features).transform(table.features)
    expected = Ridge().fit(points, relative_losses(table.losses.to_numpy())).predict(points)
    scores = MetaLearnerSpec(name=RIDGE).build(0).fit(table).predict(table.features)
    assert scores.to_numpy() == pytest.approx(expected)


def test_a_regressor_with_one_output_is_judged_and_a_classifier_is_refused():
    assert judged(planted(), {"name": "a", "estimator": "sklearn.svm.SVR"})["a"]["gap_closed"] > 0.6
    with pytest.raises(InputError, match="SVC is not a regressor"):
        judged(planted(), {"name": "a", "estimator": "sklearn.svm.SVC"})


def test_an_ablation_sees_and_pays_for_its_own_measures_alone():
    table = planted()
    table = replace(
        table,
        measure_groups={"noise": "cheap", "side": "dear"},
        measure_seconds=pd.DataFrame({"cheap": 0.1, "dear": 1.0}, table.losses.index),
    )
    rows = judged(
        table,
        {"name": "blind", "estimator": "linear", "measures": ["cheap"]},
        {"name": "seeing", "estimator": "linear", "measures": ["side"]},
        {"name": "average_rank"},
    )
    assert rows["blind"]["gap_closed_hindsight"] < 0.3 < 0.7 < rows["seeing"]["gap_closed"]
    costs = [rows[name]["cost_share"] for name in ("blind", "seeing", "average_rank")]
    assert costs == pytest.approx([0.01, 0.11, 0])


def test_a_group_of_ones_own_is_known_by_its_prefix():
    table = planted()
    table = replace(table, features=table.features.assign(**{"mine.a": 1, "mine.b": 2}))
    assert list(narrow(table, ["mine", "side"]).features) == ["side", "mine.a", "mine.b"]


def test_a_misspelt_measure_is_refused():
    with pytest.raises(InputError, match=r"\(tree\): measures: .*'sied'.* Did you mean 'side'"):
        judged(planted(), {"name": "tree", "measures": ["sied"]})


def test_a_study_checks_the_measures_before_it_fits_anything():
    groups = ["general", {"name": "mine", "function": "math.sqrt"}]
    good = {"name": "linear", "measures": ["statlog", "N", "mine", "mine.a"]}
    bad = {"name": "tree", "measures": ["generl"]}
    found = dict(checks(configured(good, bad, metafeatures=groups)))
    found["meta_learners[0] (linear)"]()
    with pytest.raises(InputError, match="Did you mean 'general'"):
        found["meta_learners[1] (tree)"]()


def test_one_measure_under_several_names_counts_once_and_keeps_its_importance():
    table = planted()
    side = table.features["side"]
    copies = table.features.assign(again=side * (1 + 1e-14), falling=np.exp(-side))
    once, thrice = (
        measure_importance(Nearest, t, 0) for t in (table, replace(table, features=copies))
    )
    assert thrice[["measure", "same_as"]].to_numpy().tolist() == [
        ["side", "again | falling"],
        ["noise", ""],
    ]
    assert thrice["importance"][0] > 0.8 * once["importance"][0] > 0
