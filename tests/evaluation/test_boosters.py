import numpy as np
import pandas as pd
import pytest

from metaselect.algorithms.algorithm import Algorithm
from metaselect.data.dataset import Dataset, Split
from metaselect.evaluation.fitting import run_fold
from metaselect.evaluation.folds import Fold
from metaselect.targets.classes.target import Classes

BOOSTERS = {
    "catboost.CatBoostClassifier": {"iterations": 30, "verbose": 0},
    "lightgbm.LGBMClassifier": {"n_estimators": 30, "min_data_per_group": 5, "verbose": -1},
    "xgboost.XGBClassifier": {"n_estimators": 30},
}


@pytest.mark.parametrize("path", BOOSTERS)
def test_a_booster_takes_nominal_columns_gaps_and_any_name(path, tmp_path, monkeypatch):
    pytest.importorskip(path.partition(".")[0])
    monkeypatch.chdir(tmp_path)
    rng, y = np.random.default_rng(0), np.arange(300) % 3
    colour = np.array(["red", "green, [pale]", None])[y]  # A gap tells the third class.
    colour[-1] = "unseen"
    noise = np.where(rng.random(300) < 0.1, np.nan, rng.random(300))
    names = ["a b", "a_b", "größe[cm]", "x<1", '{"y": 2}']
    X = pd.DataFrame({"colour: {main}": pd.Categorical(colour)} | dict.fromkeys(names, noise))
    fold = Fold(
        Dataset(X, y, Classes(tuple("abc"))),
        Split(np.arange(240), np.arange(240, 300)),
        "simple",
        0,
    )

    result = run_fold(Algorithm("booster", path, BOOSTERS[path], "native"), fold, seed=0)
    assert list(result.predictions.predicted[:-1]) == list(y[240:-1])
    assert not list(tmp_path.iterdir())
