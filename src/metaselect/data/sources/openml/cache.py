"""Fetch files once, write them atomically, and check them against a checksum on every use."""

import hashlib
import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from metaselect.base.files import atomic, file_checksum, write_text
from metaselect.data.spec import OpenMLSettings
from metaselect.errors import InputError

LAYOUT = "v1"


def cached_file(name: str, fetch: Callable[[Path], object], settings: OpenMLSettings) -> Path:
    """Return the path of a cached file, which `fetch` writes if it is absent or corrupt."""
    server = _safe(settings.server.partition("://")[2])
    path = Path(settings.cache).expanduser() / LAYOUT / server / _safe(name)
    seal = path.with_name(f"{path.name}.sha256")
    if _is_sound(path, seal):
        return path

    from filelock import FileLock

    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_name(f"{path.name}.lock")):
        if _is_sound(path, seal):  # Another job fetched it meanwhile.
            return path
        try:
            with atomic(path) as scratch:
                fetch(scratch)
                write_text(seal, file_checksum(scratch))
        except InputError as error:
            if path.exists():
                raise InputError(f"the cached {path} is corrupt, and {error}") from None
            raise
    return path


def cached_record(name: str, fetch: Callable[[], Any], settings: OpenMLSettings) -> Any:
    """Return a cached JSON value, which `fetch` supplies if it is absent or corrupt."""
    path = cached_file(f"{name}.json", lambda to: to.write_text(json.dumps(fetch())), settings)
    return json.loads(path.read_text())


def _is_sound(path: Path, seal: Path) -> bool:
    return path.is_file() and seal.is_file() and seal.read_bytes() == file_checksum(path).encode()


def _safe(name: str) -> str:
    """Return a file name that stays in its folder, and that no other name shares."""
    plain = re.sub(r"[^a-z0-9.-]", "_", name)[-80:]
    return plain if plain == name else f"{hashlib.sha256(name.encode()).hexdigest()[:8]}-{plain}"
