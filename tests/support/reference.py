"""The public reference data, which is not part of the project."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
DATA = Path(os.environ.get("METASELECT_REFERENCE_DATA", ROOT.parent / "shared" / "data"))


def reference(relative):
    """The path of a reference file. Skips the test where it is absent."""
    path = DATA / relative
    if not path.exists():
        pytest.skip(f"reference data is absent: {relative} (set METASELECT_REFERENCE_DATA)")
    return path
