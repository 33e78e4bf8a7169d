"""LVQ beside sklvq, and Kohonen beside MiniSom: CPU time to fit and predict, and test error.

Peers: pip install sklvq==0.1.2 minisom==2.3.6
"""

from collections import Counter
from functools import partial

import numpy as np
from common import DATA, cpu_seconds
from minisom import MiniSom
from sklearn.model_selection import train_test_split
from sklearn.utils.validation import check_array, validate_data
from sklvq import GLVQ
from sklvq.models import _base

from metaselect.classifiers import LVQ, Kohonen
from metaselect.data.load import load_file
from metaselect.preprocessing.encoder import Encoder

TABLES = ("wine", "sonar", "diabetes", "vehicle", "segment", "phoneme", "optdigits", "pendigits")
PASSES = 10  # Over the rows: the default of sklvq and of our LVQ.


# sklvq uses three names that NumPy and scikit-learn have since changed.
np.int = int
GLVQ._validate_data = lambda self, X, y, **_: validate_data(self, X, y)
_base.check_array = lambda X, **_: check_array(X)


def ours(kind, X, y, new):
    return kind(random_state=0).fit(X, y).predict(new)


def sklvq(X, y, new):
    return GLVQ(random_state=0).fit(X, y).predict(new)


def minisom(side, X, y, new):
    som = MiniSom(side, side, X.shape[1], sigma=side / 4, random_seed=0)
    som.random_weights_init(X)
    som.train(X, PASSES * len(X), random_order=True)
    labels, everywhere = som.labels_map(X, y), Counter(y)
    return np.array([labels.get(som.winner(row), everywhere).most_common(1)[0][0] for row in new])


def main():
    print("| Table | Rows | Pair | Ours, ms | Peer, ms | Ratio | Our error | Peer's error |")
    print("|---" * 8 + "|")
    for table in TABLES:
        dataset = load_file(DATA / "corpus" / f"{table}.arff")
        X, new, y, truth = train_test_split(dataset.X, dataset.y, test_size=0.3, random_state=0)
        encoder = Encoder().fit(X)
        data = (encoder.transform(X), y, encoder.transform(new))
        side = int(np.sqrt(len(Kohonen().fit(*data[:2]).units_)))
        pairs = {"LVQ, sklvq": (LVQ, sklvq), "Kohonen, MiniSom": (Kohonen, partial(minisom, side))}
        for pair, (kind, peer) in pairs.items():
            fast, mine = cpu_seconds(partial(ours, kind, *data), repeats=3)
            slow, theirs = cpu_seconds(partial(peer, *data))
            speed = f"{1000 * fast:.1f} | {1000 * slow:.0f} | {slow / fast:.0f}"
            errors = f"{(mine != truth).mean():.3f} | {(theirs != truth).mean():.3f}"
            print(f"| {table} | {len(y)} | {pair} | {speed} | {errors} |", flush=True)


if __name__ == "__main__":
    main()
