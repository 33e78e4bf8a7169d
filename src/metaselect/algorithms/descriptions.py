"""What each algorithm of the catalogue is, in a few plain words for a reader who knows none."""

from metaselect.algorithms.algorithm import Algorithm
from metaselect.algorithms.catalogue import CATALOGUE

# An algorithm that is not listed shares the words of the first that has its estimator.
DESCRIPTIONS = {
    "C4.5": "a decision tree, cut back where it is unsure",
    "NewId": "a decision tree with a branch for each value",
    "AC2": "a decision tree, cut back on rows set aside",
    "CART": "a tree of yes-or-no questions",
    "IndCART": "a tree of yes-or-no questions that allows for gaps",
    "Cal5": "a decision tree that cuts numbers into ranges",
    "BayesTree": "a decision tree with smoothed chances",
    "CN2": "a list of if-then rules",
    "ITRule": "short if-then rules that vote",
    "Discrim": "straight boundaries between the classes",
    "QuaDisc": "curved boundaries between the classes",
    "LogDisc": "logistic regression, a weighted sum of the attributes",
    "SMART": "a sum of curves over mixes of the attributes",
    "DIPOL92": "straight boundaries between clusters of rows",
    "ALLOC80": "how crowded each class is near the row",
    "kNN": "the answers of the most similar rows",
    "LVQ": "the nearest of a few typical rows",
    "Kohonen": "the nearest place on a map of similar rows",
    "NaiveBayes": "each attribute's evidence, added up separately",
    "NB-Forward": "the separate evidence of chosen attributes, added up",
    "CASTLE": "a network of chances that links related attributes",
    "RBF": "a neural network of nearness to typical rows",
    "Backprop": "a small neural network",
    "Cascade": "a neural network that grows a unit at a time",
    "Default": "the same answer for every row",
    "SVM": "a smooth boundary with the widest margin",
    "LS-SVM": "a smooth fit that leans on similar rows",
    "Kernel-Weighted": "a smooth fit that leans on similar rows",
    "RandomForest": "the average of many decision trees",
    "ExtraTrees": "the average of many randomised trees",
    "Forest-Regular": "the average of many restrained trees",
    "GradientBoosting": "many trees, each correcting those before",
    "Boost-Quick": "many trees, each correcting those before",
    "Splines": "a weighted sum of the attributes, or of curves of them",
    "Linear": "a weighted sum of the attributes",
    "MLP-Wide": "a neural network",
    "Text-Network": "a neural network over words and parts of words",
    "Text-Linear": "a weighted sum of words and parts of words",
    "Text-Plain": "a weighted sum of words and parts of words",
    "Text-Bayes": "each word's evidence, added up separately",
    "SeriesRidge": "a weighted sum of many patterns in the series",
    "QUANT": "many trees over summaries of the series",
    "TClass": "a model of events in the series, such as rises and peaks",
}


def description(algorithm: Algorithm) -> str:
    """Return a few words on the algorithm, or nothing if its estimator is not the catalogue's."""
    alike = [name for name in DESCRIPTIONS if CATALOGUE[name].estimator == algorithm.estimator]
    return DESCRIPTIONS[algorithm.name if algorithm.name in alike else alike[0]] if alike else ""
