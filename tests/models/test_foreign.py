import os

import pandas as pd
import pytest
import sklearn
from sklearn.utils import all_estimators
from support.models import trained

from metaselect.errors import DataWarning, InputError
from metaselect.models.file import load_model, save_model
from metaselect.models.storage import foreign, scikit_learn

PATHS = {name: f"{cls.__module__}.{name}" for name, cls in all_estimators()}


def named(name, **params):
    return {"estimator": PATHS.get(name, name), "params": params}


def after(step, last="LogisticRegression"):
    return named("Pipeline", steps=[["step", step], ["last", named(last)]])


TREE = named("DecisionTreeClassifier")
HISTOGRAM = named("HistGradientBoostingClassifier", max_iter=2)
ESTIMATORS = {
    "tree": TREE,
    "histogram": HISTOGRAM,
    "stopped": named(HISTOGRAM["estimator"], max_iter=2, early_stopping=True, scoring="accuracy"),
    "boosting": named("GradientBoostingClassifier", n_estimators=2),
    "kd-tree": named("KNeighborsClassifier"),
    "ball-tree": named("KNeighborsClassifier", algorithm="ball_tree", p=3),
    "mlp": named("MLPClassifier", hidden_layer_sizes=[3], tol=1),
    "process": named("GaussianProcessClassifier"),
    "calibrated": named("CalibratedClassifierCV", cv=2),
    "threshold": named("TunedThresholdClassifierCV", estimator=TREE, cv=2, thresholds=5),
    "voting": named("VotingClassifier", estimators=[["a", TREE]]),
    "search": named("GridSearchCV", estimator=TREE, param_grid={"max_depth": [2]}, scoring="f1"),
    "selection": after(named("SelectKBest", k=2)),
    "imputer": after(named("SimpleImputer")),
    "splines": after(named("SplineTransformer")),
    "sparse": after(named("SparseRandomProjection", n_components=2)),
}


def model_of(estimator, table):
    return trained(
        estimator["estimator"], table.query("`class` != 'top'"), params=estimator["params"]
    )


def estimator_of(model):
    return model.blend.members[0].fits[0].fitted.estimator


@pytest.mark.filterwarnings("error::metaselect.errors.DataWarning")
@pytest.mark.parametrize("name", ESTIMATORS)
def test_scikit_learns_estimators_need_no_trust(name, table, path):
    model = model_of(ESTIMATORS[name], table)
    expected = model.predict(table)
    save_model(model, path)
    pd.testing.assert_frame_equal(load_model(path).predict(table), expected)


@pytest.mark.parametrize(
    ("name", "indices", "value"),
    [
        ("tree", lambda e: e.tree_.children_right, 0),
        ("histogram", lambda e: e._predictors[0][0].nodes["left"], 0),
        ("histogram", lambda e: e._predictors[0][0].nodes["right"], 999),
        ("histogram", lambda e: e._predictors[0][0].nodes["feature_idx"], 99),
        ("histogram", lambda e: e._predictors[0][0].nodes["is_categorical"], 1),
        ("sparse", lambda e: e[0].components_.indices, 99),
    ],
)
def test_a_wrong_index_inside_a_foreign_estimator_is_refused(name, indices, value, table):
    estimator = estimator_of(model_of(ESTIMATORS[name], table))
    indices(estimator)[0] = value
    with pytest.raises(ValueError, match=r"fit together|different attributes|indices"):
        foreign.load(foreign.dump(estimator), ())


def test_a_function_is_refused_or_left_unread(table):
    selector = estimator_of(model_of(ESTIMATORS["selection"], table))[0]
    selector.score_func = os.getcwd
    assert foreign.load(foreign.dump(selector), ()).score_func is None
    selector.transform = os.getcwd
    with pytest.raises(foreign.UntrustedError, match="getcwd"):
        foreign.load(foreign.dump(selector), ())


def test_saving_names_all_the_trust_that_opening_needs(table, path):
    model = model_of(named("xgboost.XGBClassifier", n_estimators=2), table)
    with pytest.warns(DataWarning, match="--trust") as caught:
        save_model(model, path)
    trust = str(caught.pop(DataWarning).message).split("'")[-4::2]
    pd.testing.assert_frame_equal(load_model(path, trust).predict(table), model.predict(table))


def test_what_could_not_be_opened_is_not_saved(table, path):
    model = model_of(TREE, table)
    estimator_of(model).hook = lambda rows: rows
    with pytest.raises(InputError, match="could not be opened again"):
        save_model(model, path)
    assert not path.exists()


def test_a_release_that_cannot_open_an_estimator_is_named(table, path, monkeypatch):
    save_model(model_of(ESTIMATORS["threshold"], table), path)
    saved = sklearn.__version__
    monkeypatch.setattr("sklearn.__version__", "99.0")
    monkeypatch.delattr("sklearn.model_selection.TunedThresholdClassifierCV._get_curve_scorer")
    with pytest.raises(InputError, match=f"99.0 cannot open. Install scikit-learn=={saved}"):
        load_model(path)


def test_a_private_type_that_a_release_renames_only_needs_trust(table, path, monkeypatch):
    renamed = "sklearn.calibration._SigmoidCalibration"
    monkeypatch.setattr(scikit_learn, "TRUSTED", scikit_learn.TRUSTED - {renamed})
    model = model_of(ESTIMATORS["calibrated"], table)
    with pytest.warns(DataWarning, match=f"--trust '{renamed}'"):
        save_model(model, path)
    pd.testing.assert_frame_equal(load_model(path, [renamed]).predict(table), model.predict(table))
