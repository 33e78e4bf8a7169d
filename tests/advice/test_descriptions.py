from metaselect.algorithms.algorithm import Algorithm
from metaselect.algorithms.catalogue import CATALOGUE
from metaselect.algorithms.descriptions import description


def test_every_algorithm_of_the_catalogue_is_described():
    assert [name for name, algorithm in CATALOGUE.items() if not description(algorithm)] == []


def test_another_estimator_does_not_borrow_the_words_of_its_name():
    assert description(Algorithm("CART", "sklearn.svm.LinearSVC")) == ""
