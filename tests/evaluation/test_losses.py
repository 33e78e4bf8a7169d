import math
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from scipy.stats import binomtest
from sklearn import metrics

from metaselect.errors import InputError
from metaselect.targets.classes.target import Classes, rarer_of_two
from metaselect.targets.losses import LOSSES, loss_named
from metaselect.targets.outcomes import Outcomes

every_loss = pytest.mark.parametrize(
    "loss", [*map(LOSSES.get, Classes.metrics)], ids=Classes.metrics
)

TWO = Classes(("no", "yes"), positive=1)


def simulated(n, shares, seed, signal=1.5):
    rng = np.random.default_rng(seed)
    truth = rng.choice(len(shares), n, p=shares)
    evidence = rng.normal(signal * np.eye(len(shares))[truth]).round(1)
    scores = softmax(signal * evidence + np.log(shares), axis=1)
    positive = rarer_of_two(truth) if len(shares) == 2 else None
    target = Classes(tuple("abcdef"[: len(shares)]), positive=positive)
    return Outcomes(target, truth, scores, scores.argmax(axis=1))


def repeated(outcomes, times):
    rows = np.repeat(np.arange(len(outcomes.truth)), times)
    return replace(outcomes.take(rows), groups=rows)


def test_the_names_load_without_numpy():
    code = "import sys, metaselect.targets.losses; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
    with pytest.raises(InputError, match="Did you mean 'auroc'"):
        loss_named("AUC")


@pytest.mark.parametrize(
    ("shares", "named", "labels"),
    [
        ([0.2, 0.8], None, [0]),
        ([0.2, 0.8], 1, [1]),
        ([0.5, 0.3, 0.2], None, [0, 1, 2]),
        ([0.5, 0.3, 0.2], 1, [1]),
    ],
)
def test_precision_and_f1_are_scikit_learns_for_the_positive_class(shares, named, labels):
    o = simulated(300, shares, 0)
    o = o if named is None else replace(o, target=replace(o.target, positive=named))
    areas = [metrics.average_precision_score(o.truth == c, o.scores[:, c]) for c in labels]
    assert LOSSES["average_precision"].value(o) == pytest.approx(np.mean(areas))
    f1 = metrics.f1_score(o.truth, o.decided, labels=labels, average="macro")
    assert LOSSES["f1"].value(o) == pytest.approx(f1)


def test_a_loss_is_undefined_without_what_it_needs():
    def defined(kind):
        outcomes = replace(simulated(50, [0.5, 0.5], 0), score_kind=kind)
        return {name for name, loss in LOSSES.items() if not math.isnan(loss.value(outcomes))}

    assert defined("vote") == {"error", "balanced_error", "f1", "mcc", "accuracy"}
    assert defined("margin") == {*Classes.metrics, "accuracy"} - {"log_loss"}


@pytest.mark.parametrize("mistakes", [0, 1, 7, 20])
def test_the_interval_of_an_error_rate_is_wilsons(mistakes):
    decided = (np.arange(20) < mistakes).astype(int)
    found = LOSSES["error"].estimate(Outcomes(TWO, np.zeros(20, int), np.eye(2)[decided], decided))
    expected = binomtest(mistakes, 20).proportion_ci(method="wilson")
    assert (found.low, found.high) == pytest.approx(tuple(expected), abs=1e-6)


@every_loss
@pytest.mark.parametrize(("n", "shares"), [(80, [0.9, 0.1]), (600, [0.5, 0.3, 0.2])])
def test_intervals_cover_the_true_value(loss, n, shares):
    true = loss.value(simulated(100_000, shares, 0))
    found = [loss.estimate(simulated(n, shares, seed)) for seed in range(1, 201)]
    assert np.mean([e.low <= true <= e.high for e in found]) >= 0.9
    if n > 100:
        spread = np.std([e.value for e in found])
        assert np.mean([e.standard_error for e in found]) == pytest.approx(spread, rel=0.15)
        assert np.mean([e.high - e.low for e in found]) == pytest.approx(3.92 * spread, rel=0.2)


@every_loss
def test_copies_in_a_group_add_no_certainty(loss):
    outcomes = simulated(400, [0.7, 0.3], 0)
    assert loss.estimate(repeated(outcomes, 5)) == pytest.approx(loss.estimate(outcomes), rel=0.01)


@given(st.integers(1, 30), st.integers(0, 99), st.sampled_from([0, 2, 9]), st.booleans())
def test_an_interval_holds_its_value_and_stays_in_range(n, seed, signal, grouped):
    outcomes = simulated(n, [0.6, 0.3, 0.1], seed, signal)
    for loss in LOSSES.values():
        found = loss.estimate(repeated(outcomes, 2) if grouped else outcomes)
        if not math.isnan(found.value):
            assert -(loss.name == "mcc") <= found.low <= found.value <= found.high
            assert found.low < found.high <= (math.inf if loss.name == "log_loss" else 1)


def in_periods(rng, count, mistakes):
    """4,000 rows with a rare class, in periods whose shares of spoilt scores are `mistakes`."""
    truth, periods = (rng.random(4000) < 0.08).astype(int), np.arange(4000) * count // 4000
    spoilt = rng.random(4000) < np.resize(mistakes, count)[periods]
    score = np.where(spoilt, rng.random(4000), 0.05 + 0.9 * truth)
    scores = np.column_stack([1 - score, score])
    return Outcomes(TWO, truth, scores, scores.argmax(axis=1), groups=periods, are_periods=True)


@pytest.mark.parametrize("count", [4, 6, 20])
@pytest.mark.parametrize("name", ["auroc", "f1", "error"])
def test_an_interval_narrows_as_the_periods_agree(name, count):
    rng = np.random.default_rng(0)
    flawless, steady, unsteady = (
        LOSSES[name].estimate(in_periods(rng, count, mistakes))
        for mistakes in ([0], [0.05], [0, 0, 0, 0.2])
    )
    widths = [each.high - each.low for each in (flawless, steady, unsteady)]
    assert widths == sorted(widths)
    plain = LOSSES[name].estimate(replace(in_periods(rng, count, [0.05]), groups=None))
    assert widths[0] < 0.02 and widths[1] < 3 * (plain.high - plain.low)
