"""The warning that one attribute may give the target away."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

from metaselect import recommend
from metaselect.advice.explanation.leak import leak_warnings
from metaselect.race.budget import Clock


def verified(X, y, algorithm="LogDisc"):
    return recommend(X, y, verify=True, algorithms=[algorithm], n_jobs=1, split="random")


def leaks(advice):
    return [warning for warning in advice.warnings if "leak" in warning]


@pytest.fixture(scope="module")
def crashes():
    random = np.random.default_rng(0)
    speed = random.normal(size=600)
    died = speed + random.logistic(size=600) > 1
    return pd.DataFrame({"speed": speed, "grade": random.normal(4 * died)}), died


def test_a_leak_comes_with_the_score_that_ignoring_it_would_give(crashes):
    X, died = crashes
    advice = verified(X, died)
    assert advice.warnings[0].startswith("A suspected leak: 'grade'")
    said = float(re.search(r"LogDisc gets ([\d.]+)", advice.warnings[0])[1])
    without = verified(X[["speed"]], died).expected["auroc"]["value"]
    assert said == pytest.approx(without, abs=0.03)

    spent = Clock(1, started=-1e9)
    (late,) = leak_warnings(advice.verification, advice.permutations, advice.evidence, 0, spent)
    assert "could not be measured" in late


def test_a_leak_of_a_number_is_found(crashes):
    X, _ = crashes
    (warning,) = leaks(verified(X, X["grade"] + 0.2 * X["speed"] ** 2, "Linear"))
    assert "'grade' carries nearly all of the model's R²" in warning


def test_the_only_attribute_is_no_leak(crashes):
    X, died = crashes
    advice = verified(X[["grade"]], died)
    assert advice.expected["auroc"]["value"] > 0.99 and not leaks(advice)


def test_an_attribute_that_others_can_replace_is_no_leak():
    X, y = load_iris(return_X_y=True, as_frame=True)
    assert not leaks(verified(X, y, "Boost-Quick"))
