"""This module takes over the runs in a folder of format 1, where a new fit would give the same.

Their keys name the source of release 0.1.0. Release 0.2.0 also calls itself 0.1.0 in its folders,
so a folder of format 1 is known by its store/plan.json, and never by its version.

format1.json has the checksum and the imports of each module of that source, so its key for an
algorithm can be worked out with today's libraries and the user's code.
"""

import json
import re
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from metaselect.algorithms.algorithm import Algorithm
from metaselect.evaluation.splits import Design
from metaselect.results.store import Store
from metaselect.study.checksums import key_of
from metaselect.study.code import OWN, code_behind, library_behind, source_checksum

# Estimators that no longer predict as they did. tests/study/test_format1.py finds those of ours.
CHANGED = {
    "metaselect.classifiers.trees.cart.CART",
    "lightgbm.LGBMClassifier",  # It took every core, and so summed in another order.
}

# Estimators that have moved, and the import path that each had in format 1.
MOVED = {
    "metaselect.classifiers.bayes.castle.CASTLE": "metaselect.classifiers.networks.castle.CASTLE",
}

# The keys of format 1 missed the modules that are reached in these ways.
_HIDDEN_IMPORT = re.compile(rb"sys\.path|import path|addsitedir|importlib|__import__|runpy|exec\(")


class Format1:
    """This class finds one dataset's runs under the keys that format 1 gave them."""

    def __init__(
        self, store: Store, data: Design, content: str, splits: str, seed: int, imputation: str
    ) -> None:
        self._store, self._data = store, data
        temporal = _code_key(f"{OWN}.temporal.features") if data.dataset.is_temporal else None
        self._data_parts = key_of(content, seed, temporal), splits, imputation

    def adopt(self, algorithm: Algorithm, key: str) -> bool:
        """Move the algorithm's old run to this key, and return whether it had one that holds."""
        if self._store.since_ns or not (self._store.root / "plan.json").exists():
            return False
        algorithm = replace(algorithm, regressor=None)  # That release had none.
        if not self._is_unchanged(algorithm):
            return False
        paths = [MOVED.get(path, path) for path in algorithm.import_paths()]
        code = _code_key(*paths), _code_key(f"{OWN}.evaluation.fitting")
        estimator = MOVED.get(algorithm.estimator, algorithm.estimator)
        settings = estimator, algorithm.params, algorithm.input, algorithm.series_only
        old_key = key_of(*self._data_parts, key_of(*settings, *code))
        run = self._store.read_run(old_key)
        if run is None or run.status != "ok":
            return False
        try:
            # Moved, so that a later edit of our source cannot bring it back.
            self._store.run_file(old_key).replace(self._store.run_file(key))
        except FileNotFoundError:
            return False
        return True

    def _is_unchanged(self, algorithm: Algorithm) -> bool:
        paths = algorithm.import_paths()
        others = code_behind(*(path for path in paths if not path.startswith(f"{OWN}."))).sources
        users = [file for module, file in others.items() if not module.startswith("sklearn.")]
        return not (
            CHANGED.intersection(paths)
            or algorithm.tune
            or self._data.dataset.dependence  # The splits inside a fit ignored it.
            or self._tests_unseen_values
            or any(_HIDDEN_IMPORT.search(file.read_bytes()) for file in users)
        )

    @cached_property
    def _tests_unseen_values(self) -> bool:
        """Whether a test row has a value unseen in training, which format 1 read as the mode."""
        nominal = self._data.dataset.X.select_dtypes("category")
        return any(
            (np.setdiff1d(codes[split.test], codes[split.train]) >= 0).any()
            for codes in (column.cat.codes.to_numpy() for _, column in nominal.items())
            for split in self._data.splits
        )


@cache
def _code_key(*paths: str) -> str:
    """Return what `code_behind(*paths).key` was in format 1."""
    modules = json.loads(Path(__file__).with_suffix(".json").read_bytes())
    ours = [path for path in paths if path.startswith(f"{OWN}.")]
    code = code_behind(*(path for path in paths if path not in ours))
    checksums = {name: source_checksum(file) for name, file in code.sources.items()}
    waiting = [path if path in modules else path.rpartition(".")[0] for path in ours]
    while waiting:
        if not (name := waiting.pop()).startswith(OWN):
            code.libraries |= library_behind(name)
        elif name not in checksums:
            checksums[name], *imports = modules.get(name, [""])
            waiting += imports
    return key_of(checksums, code.libraries)
