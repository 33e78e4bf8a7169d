"""Keys: a result is stored under a checksum of all that determines it."""

import hashlib
import json
from typing import Any


def key_of(*parts: Any) -> str:
    """A checksum of plain data, whatever the order of its mappings."""
    text = json.dumps(parts, sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:24]
