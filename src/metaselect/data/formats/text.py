"""A text file's content, gzipped or not."""

import gzip
import mmap
import zlib
from pathlib import Path

from metaselect.data import limits
from metaselect.errors import InputError

Bytes = bytes | mmap.mmap

# Without a byte-order mark or a named encoding, the first of these that fits is taken.
ENCODINGS = ["utf-8", "windows-1252", "latin-1"]
MAP_FROM = 1 << 20  # Bytes. Mapping a large file saves copying it.


def format_of(path: Path) -> str:
    """The suffix that names a file's format: `.csv` for `Iris.CSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz").removesuffix(".txt")).suffix


def require_file(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file, or list its files in a sheet.")
    if not path.exists():
        start = "" if path.is_absolute() else f", which starts from {Path.cwd()}"
        raise InputError(f"{path} does not exist. Check the path{start}.")


def read_text(path: Path, encoding: str | None = None) -> str:
    """The file as text, with every line ending as a line feed."""
    return decode(read_bytes(path), str(path), encoding)


def decode(data: Bytes, source: str, encoding: str | None = None) -> str:
    from bs4.dammit import UnicodeDammit

    named = [encoding] if encoding else []
    text = UnicodeDammit(bytes(data), named, user_encodings=ENCODINGS).unicode_markup
    if text is None or "\0" in text:
        raise InputError(f"{source} is not a text file. Save it as UTF-8, or name its `encoding`.")
    return with_line_feeds(text)


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_bytes(path: Path) -> Bytes:
    limits.check_bytes(path, size := path.stat().st_size)
    if path.suffix.lower() == ".gz":
        data = _unzipped(path)
    elif size < MAP_FROM:
        data = path.read_bytes()
    else:
        with path.open("rb") as file:
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    if len(data) < 5 and not data.strip(b"\xef\xbb\xbf\xff\xfe\0"):  # At most a byte-order mark.
        raise InputError(f"{path} is empty. Save it again, with its rows.")
    return data


def _unzipped(path: Path) -> bytes:
    try:
        with gzip.open(path) as file:
            # Measured before it is held, since a small archive can unpack to any size.
            limits.check_bytes(path, size := file.seek(limits.MAX_BYTES + 1))
            file.seek(0)
            return file.read(size)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(f"{path} is cut short or is not gzipped. Get a fresh copy.") from None
