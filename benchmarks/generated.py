"""Generated tables of kinds that the shipped study has few of, or none."""

import numpy as np
from sklearn.datasets import make_classification

HELD_OUT = 1500  # Rows, which follow those that are learnt from.


def many_classes(random, rows, attributes, classes):
    """Each class is a cloud, and all the clouds have one stretched and rotated shape."""
    y = random.permutation(rows) % classes
    X = random.normal(size=(classes, attributes))[y] + random.normal(size=(rows, attributes))
    return X @ random.normal(size=(attributes, attributes)), y


def few_rows(random, rows, attributes, classes):
    """Every attribute says a little about the class, apart from the others."""
    y = random.permutation(rows) % classes
    return 0.5 * random.normal(size=(classes, attributes))[y] + random.normal(
        size=(rows, attributes)
    ), y


def wide(random, rows, attributes, classes):
    """A few attributes matter, and a tenth are combinations of those."""
    return make_classification(
        rows,
        attributes,
        n_informative=6,
        n_redundant=attributes // 10,
        n_classes=classes,
        random_state=random.integers(2**31),
    )


def sparse(random, rows, attributes, classes):
    """These are counts of twenty words a row, which each class uses at its own rates."""
    y = random.permutation(rows) % classes
    rates = random.lognormal(0, 0.7, (classes, attributes)) / np.arange(10, attributes + 10)
    return random.poisson(20 * (rates / rates.sum(axis=1, keepdims=True))[y]), y


def parity(random, rows, attributes, classes):
    """The class is the remainder of the sum of four bits, and the other bits are noise."""
    X = random.integers(2, size=(rows, attributes))
    is_noise = random.random(rows) < 0.1
    return X, np.where(is_noise, random.integers(classes, size=rows), X[:, :4].sum(1) % classes)


def rotated_gaussians(random, rows, attributes, classes):
    """The classes have one centre, and differ in the directions in which they spread."""
    y = random.permutation(rows) % classes
    shapes = (
        np.eye(attributes)
        + random.normal(size=(classes, attributes, attributes)) / attributes**0.5 / 2
    )
    return np.einsum("ra,rab->rb", random.normal(size=(rows, attributes)), shapes[y]), y


def prototypes(random, rows, attributes, classes):
    """Each row lies near one of 150 prototypes, whose classes are arbitrary."""
    own = random.integers(150, size=rows)
    X = random.normal(size=(150, attributes))[own] + random.normal(0, 0.6, (rows, attributes))
    return X, own % classes


def rules(random, rows, attributes, classes):
    """The class follows from the values of three codes, by a table that is drawn at random."""
    X = random.integers(4, size=(rows, attributes))
    y = random.integers(classes, size=(4, 4, 4))[X[:, 0], X[:, 1], X[:, 2]]
    is_noise = random.random(rows) < 0.1
    return np.array(list("abcd"))[X], np.where(is_noise, random.integers(classes, size=rows), y)


# The training rows, attributes and classes of each kind's tables.
DESIGN = {
    many_classes: [(600, 12, 40), (500, 20, 100), (3000, 60, 150)],
    few_rows: [(40, 10, 2), (60, 30, 3)],
    wide: [(120, 600, 2)],
    sparse: [(500, 400, 4), (2000, 1000, 40)],
    parity: [(500, 10, 2)],
    rotated_gaussians: [(600, 15, 3), (800, 10, 20), (4000, 30, 40)],
    prototypes: [(800, 12, 4)],
    rules: [(600, 8, 2)],
}
SET_ASIDE = {
    many_classes: [(900, 16, 60), (400, 10, 30), (2500, 80, 100)],
    few_rows: [(30, 15, 2), (80, 20, 5)],
    wide: [(90, 1000, 2), (200, 400, 3)],
    sparse: [(300, 700, 2), (1500, 800, 60)],
    parity: [(800, 12, 3)],
    rotated_gaussians: [(1000, 25, 2), (900, 12, 12)],
    prototypes: [(1200, 10, 2), (3000, 16, 50)],
    rules: [(900, 10, 3)],
}


def generate(kind, shape):
    """Return the attributes and classes of the training rows, followed by the held-out rows."""
    rows, *others = shape
    X, y = kind(np.random.default_rng(shape), rows + HELD_OUT, *others)
    return X, np.char.add("c", y.astype(str))
