"""Boosted trees and regularised forests, grown by LightGBM."""

from typing import Any

import numpy as np

from metaselect.classifiers.modern.base import HeldOut, Training
from metaselect.classifiers.modern.objectives import LEAST_SQUARES
from metaselect.classifiers.modern.openmp import import_lightgbm
from metaselect.classifiers.modern.tree_ensemble import TreeEnsemble, as_matrix
from metaselect.preprocessing.features import FeatureMatrix

lightgbm = import_lightgbm()

# Both in rounds times the learning rate.
LONGEST = 60
PATIENCE = 2.5
# In log-likelihood of all the held-out rows. Separable classes gain a little for ever.
MIN_IMPROVEMENT = 0.2
MAX_TREES = 4000
FEWEST_ROUNDS = 50
BINNING_ROWS = 10_000
MOST_BINS = 255


class BoostedTrees(TreeEnsemble):
    """Gradient boosting with native categories and gaps, stopped early on an inner split.

    Parameters
    ----------
    learning_rate, leaves, l2 : as in LightGBM
    min_leaf : int
        Rows in a leaf. It is lowered to a thirtieth of the rows on a small table.
    attribute_share, row_share : float
        The shares of the features and of the rows that each tree may use.
    extra_trees : bool
        Try one random threshold per feature.
    objective : {"squared", "log", "poisson", "tweedie"} or None
        How a number is learnt. With None, the target is a class.
    linear_leaves : bool
        Fit a linear model in each leaf, on the numbers that were tested on the way to it.
    smoothing : float
        A leaf is drawn toward its parent as if the parent's value had so many rows of its own.
    bins : int
        The most bins for a number. A small table has fewer.
    rounds : int or None
        Grow so many rounds on all the rows. With None, an inner split says when to stop.

    Attributes
    ----------
    rounds_ : int
        The rounds that were kept.

    References
    ----------
    Friedman (2001), Greedy function approximation: a gradient boosting machine.
    Ke and others (2017), LightGBM: a highly efficient gradient boosting decision tree.
    """

    # For models that were saved without them.
    linear_leaves, smoothing, bins, rounds = False, 0.0, MOST_BINS, None

    def __init__(
        self,
        learning_rate: float = 0.1,
        leaves: int = 16,
        min_leaf: int = 20,
        l2: float = 1.0,
        attribute_share: float = 0.5,
        row_share: float = 1.0,
        extra_trees: bool = False,
        features: dict[str, Any] | None = None,
        random_state: int | None = None,
        objective: str | None = None,
        linear_leaves: bool = False,
        smoothing: float = 0.0,
        bins: int = MOST_BINS,
        rounds: int | None = None,
    ) -> None:
        self.learning_rate = learning_rate
        self.leaves = leaves
        self.min_leaf = min_leaf
        self.l2 = l2
        self.attribute_share = attribute_share
        self.row_share = row_share
        self.extra_trees = extra_trees
        self.features = features
        self.random_state = random_state
        self.objective = objective
        self.linear_leaves = linear_leaves
        self.smoothing = smoothing
        self.bins = bins
        self.rounds = rounds

    def _fit(self, training: Training) -> HeldOut | None:
        settings = _settings(self, training, self.bins) | {
            "learning_rate": self.learning_rate,
            "lambda_l2": self.l2,
            "path_smooth": self.smoothing,
            "feature_fraction": _share(self.attribute_share, training.X),
        }
        if self.objective is None:
            settings["max_delta_step"] = 4.0  # Or a rare class's first leaves overshoot.
        if self.linear_leaves:
            settings |= {"linear_tree": True, "linear_lambda": self.l2}
            self.scaling_ = _scaling(training.X.numbers)
            training = training._replace(X=self._scaled(training.X))
        everything, booster, held_out = _dataset(training, settings), None, None
        if rounds := self._given_rounds(self.rounds):
            self.rounds_ = rounds
        else:
            booster, self.rounds_ = self._stop_early(everything, settings, training)
            if self.objective == "log":
                valid = as_matrix(training.X.take(training.valid))
                held_out = HeldOut(
                    training.valid, booster.predict(valid, 0, self.rounds_, num_threads=1)
                )
        if booster is None or self._learns_every_row(training):
            booster = _grow(everything, settings, self.rounds_)
        self._keep(booster, self.rounds_)
        return held_out

    def _stop_early(
        self, everything: Any, settings: dict[str, Any], training: Training
    ) -> tuple[Any, int]:
        """Return a booster of the inner split's training rows, and its best number of rounds."""
        booster = lightgbm.Booster(settings, everything.subset(training.train.tolist()))
        booster.add_valid(everything.subset(training.valid.tolist()), "valid")
        most = min(LONGEST / self.learning_rate, MAX_TREES / booster.num_model_per_iteration())
        losses, gained = [np.inf], 0
        for done in range(1, max(int(most), FEWEST_ROUNDS) + 1):
            booster.update()
            loss = booster.eval_valid()[0][2]
            # Half the logarithm of a mean squared error is a Gaussian log-loss.
            losses.append(loss if self.objective is None else np.log(loss + 1e-12) / 2)
            if losses[done] < losses[gained] - MIN_IMPROVEMENT / len(training.valid):
                gained = done
            elif done - gained > PATIENCE / self.learning_rate:
                break
        return booster, int(np.argmin(losses))

    def _scores(self, X: FeatureMatrix) -> np.ndarray:
        return super()._scores(self._scaled(X) if self.linear_leaves else X)

    def _scaled(self, X: FeatureMatrix) -> FeatureMatrix:
        """Return standard scores within the training range, so that no leaf's line runs away."""
        least, most, mean, deviation = self.scaling_
        return X._replace(numbers=(X.numbers.clip(least, most) - mean) / deviation)


class RegularisedForest(TreeEnsemble):
    """A random forest of histogram trees, with a floor on the size of a leaf.

    The parameters are those of `BoostedTrees`, but `attribute_share` applies at each split, and
    the objective is "squared" or "log".

    References
    ----------
    Breiman (2001), Random forests.
    Geurts, Ernst and Wehenkel (2006), Extremely randomized trees.
    """

    _objectives = (None, *LEAST_SQUARES)

    def __init__(
        self,
        trees: int = 60,
        leaves: int = 256,
        min_leaf: int = 5,
        attribute_share: float = 0.3,
        row_share: float = 0.6,
        extra_trees: bool = False,
        features: dict[str, Any] | None = None,
        random_state: int | None = None,
        objective: str | None = None,
    ) -> None:
        self.trees = trees
        self.leaves = leaves
        self.min_leaf = min_leaf
        self.attribute_share = attribute_share
        self.row_share = row_share
        self.extra_trees = extra_trees
        self.features = features
        self.random_state = random_state
        self.objective = objective

    def _fit(self, training: Training) -> None:
        # Only the share per tree saves time, so the share per split is taken in two steps.
        share = _share(self.attribute_share, training.X) ** 0.5
        settings = _settings(self, training) | {
            "boosting": "rf",
            "bagging_fraction": min(self.row_share, 0.99),
            "feature_fraction": share,
            "feature_fraction_bynode": share,
            # LightGBM infers a leaf's rows from their weight, and may miss that it has none.
            "min_sum_hessian_in_leaf": 0 if training.weights is None else 1e-5,
        }
        booster = _grow(_dataset(training, settings), settings, self.trees)
        self.rounds_ = booster.current_iteration()
        self._keep(booster, self.rounds_)

    def _scores(self, X: FeatureMatrix) -> np.ndarray:
        return super()._scores(X) / max(self.rounds_, 1)

    def _probabilities(self, X: FeatureMatrix) -> np.ndarray:
        # A leaf is one Newton step from the prior, and so a linear function of its class shares.
        prior, k = self.class_prior_, len(self.classes_)
        scores = self._scores(X)
        if k == 2:
            second = prior[1] + (scores - np.log(prior[1] / prior[0])) * prior.prod()
            shares = np.column_stack([1 - second, second])
        else:
            shares = prior + (scores - np.log(prior)) * prior * (1 - prior) * k / (k - 1)
        shares = shares.clip(0) + 1e-3 * prior
        return shares / shares.sum(axis=1, keepdims=True)


def _settings(
    model: BoostedTrees | RegularisedForest, training: Training, bins: int = MOST_BINS
) -> dict[str, Any]:
    rows = len(training.y)
    # A number tells more than a class does, and so bears finer bins.
    rows_per_bin = 30 if model.objective is None else 8
    return _objective(model) | {
        "num_leaves": model.leaves,
        "min_data_in_leaf": int(np.clip(rows // 30, 1, model.min_leaf)),
        "bagging_fraction": model.row_share,
        "bagging_freq": 1,
        "extra_trees": model.extra_trees,
        "max_bin": min(max(rows // rows_per_bin, 32), bins),
        "min_data_in_bin": 1 if rows < 300 else 3,
        "bin_construct_sample_cnt": BINNING_ROWS,
        "min_data_per_group": int(np.clip(rows // 50, 5, 100)),
        "max_cat_to_onehot": 8,
        "seed": training.random.randint(2**31 - 1),
        # Left open, the layout is chosen by timing both, and results would vary between runs.
        "force_row_wise" if model.attribute_share > 0.7 else "force_col_wise": True,
        "num_threads": 1,
        "verbosity": -1,
    }


def _objective(model: TreeEnsemble) -> dict[str, Any]:
    if model.objective is None:
        many = {"objective": "multiclass", "num_class": len(model.classes_)}
        return many if len(model.classes_) > 2 else {"objective": "binary"}
    if power := model.objective_.power:
        return {"objective": "tweedie", "tweedie_variance_power": power, "metric": "l2"}
    return {"objective": "regression"}


def _scaling(numbers: np.ndarray) -> np.ndarray:
    """Return each column's least and greatest values, mean and standard deviation, as rows."""
    known = np.ma.masked_invalid(numbers.astype(np.float64))
    deviations = known.std(axis=0).filled(0)
    others = [each.filled(0) for each in (known.min(0), known.max(0), known.mean(0))]
    return np.array([*others, np.where(deviations > 0, deviations, 1)])


def _share(share: float, X: FeatureMatrix) -> float:
    """Return the share of the features that a tree may use.

    That is at least three where there are few, and a slowly growing number where there are many.
    """
    width = X.numbers.shape[1] + X.codes.shape[1]
    return float(np.clip(share * min(1, (100 / width) ** 0.5), min(3 / width, 1), 1))


def _dataset(training: Training, settings: dict[str, Any]) -> Any:
    nominal = list(range(training.X.codes.shape[1]))
    matrix = as_matrix(training.X)
    return lightgbm.Dataset(
        matrix, training.y, weight=training.weights, categorical_feature=nominal, params=settings
    ).construct()


def _grow(dataset: Any, settings: dict[str, Any], rounds: int) -> Any:
    booster = lightgbm.Booster(settings, dataset)
    for _ in range(rounds):
        booster.update()
    return booster
