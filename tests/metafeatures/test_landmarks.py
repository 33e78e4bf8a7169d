import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneOut, PredefinedSplit, cross_val_predict
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier
from support.measures import dataset, measure, overlapping

from metaselect.metafeatures.extract import extract
from metaselect.metafeatures.landmarking import CLASSIC, LEARNERS
from metaselect.metafeatures.landmarks import densities, kernels
from metaselect.metafeatures.landmarks.sample import Sample
from metaselect.metafeatures.table import MeasuredTable


@pytest.fixture(scope="module")
def sample():
    return Sample(MeasuredTable(dataset(*overlapping((30, 24, 18)))))


def refitted(model, sample, folds=None):
    splits = LeaveOneOut() if folds is None else PredefinedSplit(folds)
    return cross_val_predict(model, sample.X, sample.y, cv=splits, method="predict_proba")


@pytest.mark.parametrize(
    ("learner", "model", "tolerance"),
    [
        (LEARNERS["1nn"], lambda priors: KNeighborsClassifier(1), 1e-6),
        (LEARNERS["knn"], lambda priors: KNeighborsClassifier(kernels.NEIGHBOURS), 1e-6),
        (CLASSIC["naive_bayes"], lambda priors: GaussianNB(priors=priors), 1e-6),
        (LEARNERS["lda"], lambda priors: LinearDiscriminantAnalysis(priors=priors), 0.03),
    ],
)
def test_closed_forms_equal_refitting_without_each_row(sample, learner, model, tolerance):
    expected = refitted(model(sample.counts / sample.n), sample)
    assert learner(sample) == pytest.approx(expected, abs=tolerance)


def test_quadratic_discriminant_equals_refitting_without_each_row(sample):
    n, p, k = sample.n, sample.p, sample.k
    shrinkage, borrowed = p**2 / (p**2 + n**2), densities.POOLING * p
    for row, found in enumerate(densities.quadratic_discriminant(sample)[:10]):
        classes = [sample.X[(sample.y == c) & (np.arange(n) != row)] for c in range(k)]
        scatters = [np.cov(rows.T) * (len(rows) - 1) for rows in classes]
        pooled = (1 - shrinkage) * sum(scatters) / (n - 1 - k) + shrinkage * np.eye(p)
        joint = [
            count
            * multivariate_normal.pdf(
                sample.X[row], rows.mean(axis=0), (own + borrowed * pooled) / (count - 1 + borrowed)
            )
            for rows, own, count in zip(classes, scatters, sample.counts, strict=True)
        ]
        assert found == pytest.approx(np.divide(joint, sum(joint)))


def test_counted_naive_bayes_equals_refitting_without_each_row():
    random = np.random.default_rng(0)
    y = random.integers(2, size=50)
    table = MeasuredTable(dataset(((random.integers(3, size=(4, 50)) + y) % 4).T.astype(str), y))
    model = CategoricalNB(class_prior=table.counts / 50)
    expected = cross_val_predict(
        model, table.codes.T, table.y, cv=LeaveOneOut(), method="predict_proba"
    )
    assert densities.histogram_bayes(Sample(table)) == pytest.approx(expected)


def test_kernel_ridge_equals_refitting_without_each_row(sample):
    kernel = 1 + np.exp(-np.square(sample.X[:, None] - sample.X).mean(axis=2))
    model = KernelRidge(alpha=1, kernel="precomputed")
    fitted = cross_val_predict(model, kernel, sample.onehot, cv=LeaveOneOut()).clip(0)
    expected = fitted / fitted.sum(axis=1, keepdims=True)
    assert kernels.kernel_ridge(sample) == pytest.approx(expected, abs=1e-4)


def test_logistic_regression_is_close_to_scikit_learns(sample):
    expected = refitted(LogisticRegression(), sample, sample.fold)
    assert LEARNERS["logistic"](sample) == pytest.approx(expected, abs=0.02)


def test_the_stump_is_scikit_learns():
    X, y = overlapping((70, 60))
    sample = Sample(MeasuredTable(dataset(np.round(X / X.std(axis=0) * 2), y)))
    expected = refitted(DecisionTreeClassifier(max_depth=1), sample, sample.fold)
    assert np.isclose(LEARNERS["stump"](sample), expected).mean() > 0.97


@pytest.mark.parametrize(
    ("name", "model"), [("forest", RandomForestClassifier), ("extra_trees", ExtraTreesClassifier)]
)
def test_forests_are_close_to_scikit_learns(sample, name, model):
    # The landmark's trees each hold out other folds, so the reference averages over folds too.
    repeats = [refitted(model(15, random_state=0), sample, fold) for fold in sample.folds(5, 3)]
    expected = np.mean(repeats, axis=0)
    assert np.abs(LEARNERS[name](sample) - expected).mean() < 0.08


@pytest.mark.parametrize("shape", [(400, 6), (200, 500)])
def test_no_landmark_learns_random_classes(shape):
    random = np.random.default_rng(0)
    found = measure(random.normal(size=shape), np.arange(shape[0]) % 2, "landmarking")
    assert min(found[f"error.{name}"] for name in LEARNERS) > 0.39
    assert max(found[f"{name}.mean"] for name in CLASSIC) < 0.61


@pytest.mark.parametrize(
    ("concept", "suited", "unsuited"),
    [
        (lambda X: X.sum(axis=1) > 0, ["lda", "logistic", "tuned_kernel"], ["tree", "forest"]),
        (lambda X: (X**2).sum(axis=1) > 7.3, ["qda", "kernel"], ["lda", "tree", "1nn"]),
        (lambda X: np.abs(X[:, 0] % 2 - 1) > 0.5, ["tree", "forest", "boosting"], ["tuned_kernel"]),
    ],
)
def test_landmarks_tell_which_kind_of_learner_suits(concept, suited, unsuited):
    X = np.random.default_rng(0).normal(size=(500, 8))
    found = measure(X, concept(X), "landmarking")
    errors = [[found[f"error.{name}"] for name in names] for names in (suited, unsuited)]
    assert max(errors[0]) + 0.03 < min(errors[1])
    assert min(found[f"relative_error.{name}"] for name in LEARNERS) == 0
    assert min(found[f"relative_error.{name}"] for name in unsuited) > 3
    assert found["learning_slope"] > 0


def test_the_attribute_that_a_tree_prefers_makes_the_elite_and_not_the_worst():
    X = np.random.default_rng(0).normal(size=(200, 4))
    found = measure(X, X[:, 2] > 0, "landmarking")
    assert min(found["elite_nn.mean"], found["best_node.mean"]) > 0.97
    assert found["worst_node.mean"] < 0.6


def test_a_large_table_is_sampled_with_its_rarest_class():
    X, y = overlapping((4000, 2000, 1))
    sample = Sample(MeasuredTable(dataset(X, y)))
    assert sorted(sample.counts) == pytest.approx([1, 666, 1333], abs=1)
    assert "2,000 of 6,001 rows" in measure(X, y, "landmarking").notes[0]


def test_fewer_landmark_rows_leave_the_other_measures_as_they_are():
    data, groups = dataset(*overlapping((60, 40))), ["statlog", "landmarking"]
    whole, part = extract(data, groups), extract(data, groups, max_landmark_rows=50)
    assert part["landmarking"].values["landmark_rows"] == 50
    assert part["statlog"].values == whole["statlog"].values
