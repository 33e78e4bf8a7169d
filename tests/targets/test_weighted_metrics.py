from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics

from metaselect.numerics.probabilities import softmax
from metaselect.targets.classes.target import Classes
from metaselect.targets.losses import LOSSES, REPORTED, loss_named
from metaselect.targets.numbers.target import Numbers
from metaselect.targets.outcomes import Outcomes


def outcomes_of(seed, classes=2, rows=200):
    random = np.random.default_rng(seed)
    if not classes:
        y = random.normal(size=rows)
        predicted = y + random.normal(size=rows)
        return Outcomes(Numbers.of(y), y, predicted[:, None], predicted, "value")
    y = random.integers(classes, size=rows)
    scores = softmax((np.eye(classes)[y] + random.normal(size=(rows, classes))).round(1))
    target = Classes(tuple("abcd"[:classes]), positive=1 if classes == 2 else None)
    return Outcomes(target, y, scores, scores.argmax(axis=1))


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.integers(0, 1000), st.sampled_from([0, 2, 4]))
def test_a_whole_weight_counts_as_so_many_copies_of_the_row(seed, classes):
    plain, counts = outcomes_of(seed, classes), np.random.default_rng(seed).integers(1, 5, 200)
    weighted, copied = replace(plain, weights=counts / 7), plain.take(np.repeat(range(200), counts))
    for loss in (LOSSES | REPORTED).values():
        if loss.task == plain.target.task:
            assert loss.value(weighted) == pytest.approx(loss.value(copied)), loss.name


@pytest.mark.parametrize("classes", [2, 4])
def test_the_metrics_of_decisions_agree_with_scikit_learn(classes):
    found = outcomes_of(0, classes)
    pair, average = (found.truth, found.decided), "binary" if classes == 2 else "macro"
    assert LOSSES["mcc"].value(found) == pytest.approx(metrics.matthews_corrcoef(*pair))
    assert LOSSES["accuracy"].value(found) == pytest.approx(metrics.accuracy_score(*pair))
    for name, loss in REPORTED.items():
        expected = getattr(metrics, f"{name}_score")(*pair, average=average)
        assert loss.value(found) == pytest.approx(expected)


def brier(y_true, y_score, sample_weight=None):
    return np.average((y_score - y_true) ** 2, weights=sample_weight)


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("name", ["mcc", "precision", "recall", "auroc", "f1", "error", "own"])
def test_a_standard_error_is_the_spread_between_samples(name, is_weighted):
    own = loss_named(brier).on("classification", np.arange(2))
    loss, estimates = (LOSSES | REPORTED).get(name, own), []
    for seed in range(150):
        weights = np.random.default_rng(seed + 500).exponential(size=200) if is_weighted else None
        estimates.append(loss.estimate(replace(outcomes_of(seed), weights=weights)))
    values, errors, lows, highs = np.array(estimates).T
    assert errors.mean() == pytest.approx(values.std(), rel=0.2)
    assert np.mean((lows < values.mean()) & (values.mean() < highs)) > 0.89


def test_a_calibration_follows_the_weighted_shares_of_the_classes():
    found = outcomes_of(0, rows=2000)
    predictions, weights = found.target.predictions(found.scores), 1.0 + 8 * found.truth
    calibration = found.target.calibrate(predictions, found.truth, False, weights)
    mean = np.average(calibration.apply(found.scores)[:, 1], weights=weights)
    assert mean == pytest.approx(np.average(found.truth, weights=weights), abs=0.01)
