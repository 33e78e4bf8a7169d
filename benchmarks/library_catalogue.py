"""For each of the 29 classic algorithms, the nearest estimator that scikit-learn or XGBoost has.

Where there is none of its kind, a cheap one stands in, which favours the library's side.
"""

from sklearn.cluster import KMeans
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression, RidgeClassifier, RidgeClassifierCV
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsOneClassifier
from sklearn.naive_bayes import BernoulliNB, GaussianNB
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import SplineTransformer
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier


def nearest_estimators(tuned):
    """With `tuned`, those whose counterparts tune themselves choose among three settings."""

    def choose(estimator, name, values):
        if tuned:
            return GridSearchCV(estimator, {name: values}, cv=3)
        return estimator.set_params(**{name: values[1]})

    def pruned(criterion):
        return choose(DecisionTreeClassifier(criterion=criterion), "ccp_alpha", [1e-3, 5e-3, 0.02])

    def network(units, activation):
        return MLPClassifier((units,), activation, solver="lbfgs", alpha=0.4, max_iter=60)

    kernel_ridge = make_pipeline(Nystroem(n_components=300), RidgeClassifierCV())
    return {
        "C4.5": DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, ccp_alpha=5e-3),
        "NewId": DecisionTreeClassifier(criterion="entropy", ccp_alpha=5e-3),
        "AC2": pruned("entropy"),
        "CART": pruned("gini"),
        "IndCART": pruned("gini"),
        "Cal5": pruned("entropy"),
        "BayesTree": DecisionTreeClassifier(criterion="entropy", min_samples_leaf=5),
        "CN2": DecisionTreeClassifier(max_leaf_nodes=30),
        "ITRule": DecisionTreeClassifier(max_depth=3),
        "Discrim": LinearDiscriminantAnalysis(),
        "QuaDisc": QuadraticDiscriminantAnalysis(solver="eigen", shrinkage=0.1),
        "LogDisc": LogisticRegression(max_iter=300),
        "ALLOC80": choose(KNeighborsClassifier(weights="distance"), "n_neighbors", [5, 15, 25]),
        "kNN": choose(KNeighborsClassifier(), "n_neighbors", [1, 5, 15]),
        "SMART": make_pipeline(SplineTransformer(), RidgeClassifierCV()),
        "CASTLE": BernoulliNB(),
        "DIPOL92": choose(OneVsOneClassifier(RidgeClassifier()), "estimator__alpha", [0.1, 1, 30]),
        "RBF": make_pipeline(KMeans(30), RidgeClassifierCV()),
        "LVQ": NearestCentroid(),
        "Kohonen": make_pipeline(KMeans(30), KNeighborsClassifier()),
        "Backprop": network(10, "logistic"),
        "Cascade": network(5, "tanh"),
        "NaiveBayes": GaussianNB(),
        "Default": DummyClassifier(),
        "LS-SVM": choose(kernel_ridge, "nystroem__gamma", [0.01, 0.05, 0.25]),
        "SVM": SVC(),
        "RandomForest": RandomForestClassifier(),
        "ExtraTrees": ExtraTreesClassifier(),
        "GradientBoosting": XGBClassifier(n_estimators=70, learning_rate=0.15, n_jobs=1),
    }
