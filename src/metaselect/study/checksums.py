"""A result is stored under a key, which is a checksum of all that determines it."""

import hashlib
import json
from typing import Any


def key_of(*parts: Any) -> str:
    """Return a checksum of plain data, whatever the order of its mappings."""
    text = json.dumps(parts, sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:24]
