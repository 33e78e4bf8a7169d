"""Open a file's bytes, which may be packed with gzip, bzip2, xz or zip."""

import bz2
import gzip
import io
import lzma
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any

from metaselect.data import limits
from metaselect.data.formats.suffixes import PACKED, TABLES, suffix_of
from metaselect.errors import InputError

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_DAMAGE = EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile


def format_of(path: Path) -> str:
    """Return the suffix that names the format of a file, or of the table in a zip archive."""
    if path.suffix.lower() == ".zip" and path.is_file():
        with _naming_damage(path), zipfile.ZipFile(path) as archive:
            return suffix_of(_only_table(archive, path).filename)
    return suffix_of(path.name)


@contextmanager
def open_bytes(path: Path, limited: bool = True) -> Iterator[IO[bytes]]:
    """Open the unpacked bytes as a stream that can be rewound, within the size limit if asked."""
    packing = path.suffix.lower()
    with path.open("rb") as file, _naming_damage(path), ExitStack() as stack:
        data: IO[bytes] = file if file.seekable() else io.BytesIO(file.read())
        if packing == ".zip":
            archive = stack.enter_context(zipfile.ZipFile(data))
            member = _only_table(archive, path)
            # A member is never unpacked beyond the size that it declares.
            limits.check_bytes(path, member.file_size if limited else 0)
            yield stack.enter_context(_open_member(archive, member, path))
            return
        if packing in _OPENERS:
            data = stack.enter_context(_OPENERS[packing](data))
        if limited:
            # Measured before it is held, since a small archive can unpack to any size.
            data.seek(limits.MAX_BYTES)
            limits.check_bytes(path, limits.MAX_BYTES + 1 if data.read(1) else 0)
            data.seek(0)
        yield data


@contextmanager
def open_binary(path: Path, limited: bool = True) -> Iterator[IO[bytes]]:
    """Open a file for a reader that jumps about in it. A packed file is unpacked into memory."""
    is_packed = path.suffix.lower() in PACKED
    with open_bytes(path, limited or is_packed) as data:
        yield io.BytesIO(data.read()) if is_packed else data


def share_read(path: Path, data: IO[bytes]) -> float:
    """Return how much of the file has been read through a stream from `open_bytes`."""
    if isinstance(data, zipfile.ZipExtFile):
        with zipfile.ZipFile(path) as archive:
            return data.tell() / max(archive.getinfo(data.name).file_size, 1)
    size = path.stat().st_size  # Nothing, for a pipe.
    return os.lseek(data.fileno(), 0, os.SEEK_CUR) / size if size else 1.0


def _only_table(archive: zipfile.ZipFile, path: Path) -> zipfile.ZipInfo:
    """Return the archive's table, passing over hidden files and any notes that come with it."""
    files = [
        member
        for member in archive.infolist()
        if not member.is_dir() and not PurePosixPath(member.filename).name.startswith(".")
    ]
    tables = [member for member in files if suffix_of(member.filename) in TABLES] or files
    if not tables:
        raise InputError(f"{path} is an empty zip archive. Get a fresh copy.")
    if len(tables) > 1:
        raise InputError(
            f"{path} is a zip archive of several files, such as {tables[0].filename!r} and "
            f"{tables[1].filename!r}. Unpack it, and name one."
        )
    return tables[0]


def _open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, path: Path) -> IO[bytes]:
    if PurePosixPath(member.filename).suffix.lower() in PACKED:
        raise InputError(f"{path} holds another archive, {member.filename!r}. Unpack it first.")
    try:
        return archive.open(member)
    except RuntimeError:
        raise InputError(
            f"{path} has a password, or a kind of compression that is not read. Unpack it first."
        ) from None


@contextmanager
def _naming_damage(path: Path) -> Iterator[None]:
    packing = path.suffix.lower()
    try:
        yield
    except _DAMAGE as error:
        # An error with a number comes from the system, and not from what the file holds.
        if packing not in PACKED or getattr(error, "errno", None):
            raise
        raise InputError(
            f"{path} is cut short or is not a {packing} file. Get a fresh copy."
        ) from None
