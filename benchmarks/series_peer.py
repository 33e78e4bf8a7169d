"""Fit aeon's MultiRocket-Hydra to one `.ts` file, and print its class for each series of another.

benchmarks/series.py runs this with the Python of an environment that has aeon and PyTorch.
"""

import sys

from aeon.classification.convolution_based import MultiRocketHydraClassifier
from aeon.datasets import load_from_ts_file

train, test = map(load_from_ts_file, sys.argv[1:])
print(
    "predicted", *MultiRocketHydraClassifier(random_state=0).fit(*train).predict(test[0]), sep="\n"
)
