import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.models import trained

from metaselect.models.profile import profile_of
from metaselect.models.reasons import largest_effects


@pytest.fixture(scope="module")
def loans():
    """A loan is bad if the debt is high or the job is none."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"noise": rng.random(400), "debt": rng.integers(100, size=400)})
    table["job"] = rng.choice(["none", "clerk", "nurse", "cook"], 400)
    bad = (table["debt"] > 75) | (table["job"] == "none")
    return table.assign(**{"class": np.where(bad, "bad", "good")})


@pytest.mark.parametrize("name", ["CART", "LogDisc", "SVM", "RandomForest"])
def test_the_first_reason_is_the_attribute_that_decided(name, loans):
    rows = pd.DataFrame({"noise": 0.5, "debt": [97, 30], "job": ["cook", "none"]})
    first = trained(name, loans).predict(rows, reasons=2)["reason_1"]
    assert first[0].startswith("debt = 97 (+")
    assert first[1].startswith("job = none (+")


def test_an_attribute_without_effect_is_no_reason(loans):
    found = trained("C4.5", loans).predict(loans[:20], reasons=5)
    assert not found.filter(like="reason").stack().str.startswith("noise").any()
    assert (found[["reason_3", "reason_4", "reason_5"]] == "").all(axis=None)


def test_reasons_do_not_depend_on_the_other_rows(loans):
    model = trained("LogDisc", loans)
    alone, among = model.predict(loans[7:8], reasons=3), model.predict(loans, reasons=3)[7:8]
    pd.testing.assert_frame_equal(alone, among)


@settings(max_examples=8)
@given(st.integers(3, 700), st.integers(0, 10**6))
def test_the_effects_of_an_additive_score_are_found_at_any_width(width, seed):
    rng = np.random.default_rng(seed)
    profile = profile_of(pd.DataFrame(rng.normal(size=(40, width))))
    weights, chosen = np.zeros(width), rng.choice(width, 3, replace=False)
    weights[chosen] = 9, 3, 1
    typical = np.array([np.mean(each.draws) for each in profile.values()])
    row = pd.DataFrame([typical + 1])
    positions, effects = largest_effects(
        lambda table: table.to_numpy() @ weights[:, None], row, np.zeros(1, int), profile, 3
    )
    assert positions.tolist() == [chosen.tolist()]
    np.testing.assert_allclose(effects, [[9, 3, 1]])
