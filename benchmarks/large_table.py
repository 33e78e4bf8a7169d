"""CPU time, peak array memory and error of the distance-based algorithms on 60,000 rows."""

import tracemalloc

from common import cpu_seconds
from sklearn.datasets import make_classification

from metaselect.classifiers import ALLOC80, KNN, LSSVM, LVQ, RBF, SVM, Kohonen

ROWS = 60_000
X, y = make_classification(
    ROWS + 6000, 20, n_informative=10, n_classes=5, flip_y=0.1, random_state=0
)
X /= X[:ROWS].std(axis=0)

print("| Class | CPU-seconds | Arrays, MB | Error |")
print("|---" * 4 + "|")
for kind in (ALLOC80, KNN, RBF, LVQ, Kohonen, LSSVM, SVM):
    model = kind(random_state=0).fit(X[:100], y[:100])  # Loads any compiled code.
    tracemalloc.start()
    seconds, accuracy = cpu_seconds(
        lambda model=model: model.fit(X[:ROWS], y[:ROWS]).score(X[ROWS:], y[ROWS:])
    )
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(f"| {kind.__name__} | {seconds:.1f} | {peak / 1e6:.0f} | {1 - accuracy:.3f} |")
