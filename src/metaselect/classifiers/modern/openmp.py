"""LightGBM, on a machine without the system library that its Linux wheel asks for."""

import ctypes
import importlib
import sys
import tempfile
from functools import cache
from pathlib import Path
from types import ModuleType

import sklearn

SONAME = b"libgomp.so.1"


@cache
def import_lightgbm() -> ModuleType:
    """Import LightGBM, first loading scikit-learn's OpenMP if the system has none."""
    if sys.platform == "linux":
        try:
            ctypes.CDLL(SONAME.decode())
        except OSError:
            load_bundled_openmp()
    return importlib.import_module("lightgbm")


def load_bundled_openmp() -> None:
    """Load a copy of scikit-learn's libgomp under the usual name, which its wheel changes."""
    for bundled in Path(sklearn.__file__).parents[1].glob("scikit_learn.libs/libgomp-*"):
        name = bundled.name.encode()
        with tempfile.NamedTemporaryFile() as copy:
            copy.write(bundled.read_bytes().replace(name, SONAME.ljust(len(name), b"\0")))
            copy.flush()
            ctypes.CDLL(copy.name)
