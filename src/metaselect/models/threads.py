"""Keep OpenMP from starting threads, so that a process that holds a model can fork.

A forked worker inherits OpenMP's record of its threads, but not the threads, and waits for them
for ever. XGBoost and LightGBM start theirs to parse a model, whatever it was trained with.
"""

import sys
from contextlib import AbstractContextManager
from functools import lru_cache

from threadpoolctl import ThreadpoolController


def one_thread() -> AbstractContextManager:
    """Return a context in which the libraries that are imported by now start no OpenMP threads."""
    return _openmp_libraries(len(sys.modules)).limit(limits=1)


@lru_cache(maxsize=1)
def _openmp_libraries(n_modules: int) -> ThreadpoolController:
    # The search takes longer than predicting a row, so it is repeated only after an import.
    return ThreadpoolController().select(user_api="openmp")
