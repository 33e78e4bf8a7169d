"""The libraries that made tests/study/study-v1, as the keys of its stored runs name them."""

import json
from pathlib import Path

from metaselect.study import code, format1

RECORD = Path(__file__).parents[1] / "study" / "study-v1-libraries.json"


def pretend_old_libraries():
    """Make this process see those libraries, so that the runs are adopted after any upgrade."""
    record = json.loads(RECORD.read_text())
    library_of, source_checksum = code.library_of, code.source_checksum

    def old_library(package, folder):
        return record["libraries"].get(package) or library_of(package, folder)

    def old_checksum(path):
        name = path.as_posix().rpartition("-packages/")[2]
        return record["sources"].get(name) or source_checksum(path)

    code.library_of, format1.source_checksum = old_library, old_checksum
