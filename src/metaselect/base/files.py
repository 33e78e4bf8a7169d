"""This module writes files so that a reader never sees a part of one, and checksums them."""

import errno
import hashlib
import stat
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from metaselect.errors import InputError

NO_ROOM = errno.ENOSPC, errno.EDQUOT, errno.EFBIG  # A full disk, a quota, or a limit on size.

# The studies that advice is learnt from, with a folder for each kind of data.
SHIPPED = Path(__file__).parents[1] / "advice" / "knowledge"


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` if the block succeeds, and is deleted if not.

    A file that is replaced keeps its mode, so that a private one stays private. An error in
    writing names `path`.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    # The suffix stays last, since writers choose their format by it.
    scratch = path.with_name(f".partial-{uuid.uuid4().hex}{path.suffix}")
    mode = stat.S_IMODE(path.stat().st_mode) if path.is_file() else None
    try:
        if mode is not None:
            scratch.touch(mode | stat.S_IWUSR)  # Nor is it readable while it is being written.
        yield scratch
        if mode is not None:
            scratch.chmod(mode)
        scratch.replace(path)
    except OSError as error:
        if error.filename == str(scratch) or (error.errno in NO_ROOM and not error.filename):
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise
    finally:
        scratch.unlink(missing_ok=True)


def check_writable(path: Path) -> None:
    """Refuse now a path that `atomic` would fail on once the work is done."""
    try:
        if path.exists() and not path.is_file():
            what = "a folder" if path.is_dir() else "not an ordinary file"
            raise InputError(f"{path} is {what}. Give the name of a file to write.")
        folder = next(parent for parent in path.absolute().parents if parent.exists())
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder) as trial:
            Path(trial, path.name).touch()  # The name too must suit the file system.
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from None


def write_text(path: Path, text: str) -> Path:
    """Write UTF-8 text atomically."""
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8")
    return path


def file_checksum(path: Path) -> str:
    """Return the SHA-256 checksum of a file's bytes."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
