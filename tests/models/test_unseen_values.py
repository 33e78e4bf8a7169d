from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support.models import trained

from metaselect.algorithms.catalogue import STANDARD
from metaselect.algorithms.spec import from_catalogue
from metaselect.data.dataset import Split
from metaselect.data.load import from_memory
from metaselect.evaluation.fitting import run_fold
from metaselect.evaluation.folds import Fold
from metaselect.models.file import load_model

FORMAT_1 = Path(__file__).parents[1] / "advice" / "models-v1"
SHARES = {"basic": 0.625, "plus": 0.25, "gold": 0.125}


@pytest.fixture(scope="module")
def plans():
    """The plan decides the class, and the commonest plan means yes."""
    plan = np.repeat(list(SHARES), [int(160 * share) for share in SHARES.values()])
    noise = np.random.default_rng(0).normal(size=160)
    return pd.DataFrame({"plan": plan, "n": noise, "class": np.where(plan == "basic", "yes", "no")})


@pytest.mark.filterwarnings("ignore:.*plan")
@pytest.mark.parametrize("name", STANDARD)
def test_an_unseen_value_gets_the_mean_score_of_the_known_ones(name, plans):
    rows = pd.DataFrame({"plan": [*SHARES, "new"], "n": 0.1})
    *known, unseen = trained(name, plans).predict(rows)["score_yes"]
    assert unseen == pytest.approx(np.dot(list(SHARES.values()), known))


def test_cross_validation_follows_the_same_rule(plans):
    table = pd.concat([plans, pd.DataFrame({"plan": ["new"], "n": 0.1, "class": "no"})])
    dataset = from_memory(table[["plan", "n"]], table["class"])
    fold = Fold(dataset, Split(np.arange(160), np.array([160])), "simple", 0)
    scores = run_fold(from_catalogue("RandomForest"), fold, 0).predictions.scores
    assert scores[0, 1] == pytest.approx(SHARES["basic"], abs=0.02)


@pytest.mark.filterwarnings("ignore:.*(plan|other)")
def test_a_row_with_several_unseen_values_scores_the_same_alone_and_among_others(plans):
    model = trained("LogDisc", plans.assign(other=np.tile(list("abcd"), 40)))
    rows = pd.DataFrame({"plan": ["new", "new", "plus"] * 400, "other": ["a", "z", "z"] * 400})
    rows = rows.assign(n=np.linspace(-1, 1, len(rows)))
    alone = pd.concat([model.predict(rows[i : i + 1]) for i in (0, 1, 2, 1199)])
    np.testing.assert_allclose(
        alone["score_yes"], model.predict(rows)["score_yes"][[0, 1, 2, 1199]]
    )


@pytest.mark.filterwarnings("ignore:.*code")
@pytest.mark.parametrize("name", ["LogDisc", "RandomForest", "kNN"])
def test_among_many_values_a_new_one_is_like_the_rare_ones(name):
    codes = ["none"] * 150 + [f"c{i // 2}" for i in range(100)]
    table = pd.DataFrame({"code": codes, "class": ["yes"] * 150 + ["no"] * 100})
    rows = pd.DataFrame({"code": ["none", "new"]})
    assert list(trained(name, table).predict(rows)["predicted"]) == ["yes", "no"]


@pytest.mark.filterwarnings("ignore:.*colour")
@pytest.mark.parametrize("name", ["LogDisc", "SVM", "CART", "CASTLE"])
def test_to_a_model_of_format_1_an_unseen_value_is_still_a_missing_one(name):
    model, rows = load_model(FORMAT_1 / f"{name}.model"), pd.read_csv(FORMAT_1 / "rows.csv")
    pd.testing.assert_frame_equal(
        model.predict(rows.assign(colour="mauve")), model.predict(rows.assign(colour=None))
    )
