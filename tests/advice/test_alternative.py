"""Where the data cannot tell what comes next, both futures are measured and served."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import log_loss

import metaselect

pytestmark = pytest.mark.filterwarnings("ignore::metaselect.DataWarning")


def verified(table, algorithms=("Boost-Quick", "LogDisc", "kNN"), **options):
    X, y = table.drop(columns="y"), table["y"]
    return metaselect.recommend(X, y, verify=True, algorithms=algorithms, n_jobs=1, **options)


def loss(model, table):
    return log_loss(table["y"], model.predict(table).iloc[:, 1:])


def visits(kind, people, seed):
    """Rows of these people, whose class is their own and only loosely follows x0."""
    random, noise = np.random.default_rng(0), np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(2000, 5))).add_prefix("x")
    table["y"] = random.random(2000) < expit(table["x0"])
    table = table.loc[people]
    if kind == "named":
        table.iloc[:, 1:5] = noise.normal(size=(len(table), 4))
        table["person"] = table.index.map("P{}".format)
    elif kind == "measured again":
        table.iloc[:, :5] += noise.normal(0, 0.02, (len(table), 5))
    elif kind == "one column moves":
        table["x4"] = noise.normal(size=len(table))
    return table.reset_index(drop=True)


@pytest.mark.parametrize("kind", ["named", "copied", "measured again", "one column moves"])
def test_the_saved_model_serves_known_and_new_entities(kind, tmp_path):
    people = np.random.default_rng(1).permutation(np.repeat(np.arange(150), 6))
    train, known = visits(kind, people, 1), visits(kind, people, 2)
    new = visits(kind, np.arange(150, 2000), 3)
    advice = verified(train)
    metaselect.save_model(advice.model, tmp_path / "model")
    model = metaselect.load_model(tmp_path / "model")
    assert advice.expected["error"]["value"] > 0.25
    assert advice.alternative["expected"]["error"]["value"] < 0.05
    assert advice.alternative["split"] == {"kind": "random", "column": None}
    assert loss(model, known) < loss(verified(train, split="random").model, known) * 1.1 + 0.02
    told = verified(train.drop(columns="person", errors="ignore"), groups=people).model
    assert loss(model, new) < loss(told, new) * 1.1
    both = pd.concat([known[:50], new[:50]], ignore_index=True).sample(frac=1, random_state=0)
    apart = pd.concat(model.predict(both.loc[[row]]) for row in both.index[:12])
    pd.testing.assert_frame_equal(model.predict(both)[:12], apart)


def test_a_copy_is_recognised_in_single_precision():
    train = visits("copied", np.repeat(np.arange(150), 6), 1)
    narrow = train.astype(dict.fromkeys(train.columns[:5], "float32"))
    assert loss(verified(train).model, narrow) < 0.2


def test_a_row_without_a_name_is_of_a_new_entity_even_if_training_had_such_rows():
    train = visits("named", np.repeat(np.arange(150), 6), 1)
    model = verified(train.assign(person=train["person"].mask(train.index % 30 == 0))).model
    new = visits("named", np.arange(150, 200), 2)
    assert model.switch
    pd.testing.assert_frame_equal(model.predict(new.assign(person=None)), model.predict(new))


@pytest.mark.parametrize("dated", [False, True])
def test_the_saved_model_serves_the_same_period_and_a_later_one(dated):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"x": random.normal(size=3000), "meter": random.random(3000).cumsum()})
    table["y"] = random.random(3000) < expit(table["x"] + random.normal(0, 3, 60).repeat(50))
    if dated:
        table["meter"] = pd.to_datetime(table["meter"], unit="D").dt.round("s")
    is_held = random.random(2000) < 0.3
    train, between, later = table[:2000][~is_held], table[:2000][is_held], table[2000:]
    advice = verified(train)
    kinds = advice.split["kind"], advice.alternative["split"]["kind"]
    assert kinds == (("order", "random") if dated else ("random", "order"))
    assert any("--split order" in warning for warning in advice.warnings) != dated
    for split, rows in ("random", between), ("order", later):
        assert loss(advice.model, rows) < loss(verified(train, split=split).model, rows) * 1.1


def test_guessing_is_not_said_to_be_as_good_unless_it_is_in_both_futures(command, tmp_path):
    random = np.random.default_rng(0)
    shop = random.integers(0, 80, 1200)
    table = pd.DataFrame({"shop": [f"S{s}" for s in shop], "amount": random.random(1200)})
    table.assign(y=random.choice(["a", "b"], 80)[shop]).to_csv(tmp_path / "t.csv", index=False)
    flags = "recommend", tmp_path / "t.csv", "--verify", "--algorithms", "NaiveBayes"
    result = json.loads(command(*flags, "--json", "--report", tmp_path / "t.html")[1])
    assert result["expected"]["error"]["value"] > 0.3
    assert not result["warnings"]
    assert result["alternative"]["when"] in command(*flags)[1]
    assert "also serves another case" in (tmp_path / "t.html").read_text()
    told = json.loads(command(*flags, "--json", "--group", "shop")[1])
    assert told["alternative"] is None and "no better than guessing" in told["warnings"][0]


def test_a_class_that_only_the_refitted_model_has_learnt_is_not_called_unpredicted():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"x": random.normal(size=1000), "t": np.arange(1000) / 7})
    table["y"] = np.where(table["x"] > 0, "high", "low")
    table.loc[940:, ["x", "y"]] = 9, "new"
    advice = verified(table, ["Boost-Quick"], order="t")
    assert set(advice.model.predict(table[940:])["predicted"]) == {"new"}
    assert not any("never" in warning for warning in advice.warnings)


@pytest.mark.parametrize(
    ("labels", "positive"),
    [((0, 1), "1"), ((False, True), "True"), (("NO", "YES"), "YES"), ((2, 1), "2"), ("ab", "a")],
)
def test_the_positive_class_follows_convention_before_rarity(labels, positive):
    X = np.random.default_rng(0).normal(size=(40, 2))
    assert metaselect.recommend(X, [labels[0]] * 10 + [labels[1]] * 30).positive == positive


def test_a_code_that_only_predicts_has_new_values_as_its_alternative():
    random = np.random.default_rng(0)
    shop = np.r_[random.integers(0, 100, 1500), random.integers(100, 400, 1500)]
    table = pd.DataFrame({"shop": [f"S{s}" for s in shop], "x": random.normal(size=3000)})
    table["y"] = random.random(3000) < expit(table["x"] + random.choice([-2.5, 2.5], 400)[shop])
    advice = verified(table[:1500])
    assert advice.split["kind"] == "random"
    assert advice.alternative["split"] == {"kind": "group", "column": "shop"}
    assert advice.alternative["expected"]["error"]["value"] > 2 * advice.expected["error"]["value"]
    told = verified(table[:1500], groups="shop").model
    assert loss(advice.model, table[1500:]) == pytest.approx(loss(told, table[1500:]), rel=0.05)
    assert loss(advice.model, table[:1500]) < 0.4
