"""A text file's content, gzipped or not."""

import gzip
import zlib
from pathlib import Path

from bs4.dammit import UnicodeDammit

from metaselect.data import limits
from metaselect.errors import InputError

# Without a byte-order mark or a named encoding, the first of these that fits is taken.
ENCODINGS = ["utf-8", "windows-1252", "latin-1"]


def format_of(path: Path) -> str:
    """The suffix that names a file's format: `.csv` for `Iris.CSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz").removesuffix(".txt")).suffix


def require_file(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file, or list its files in a sheet.")
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the path; it starts from {Path.cwd()}.")


def read_text(path: Path, encoding: str | None = None) -> str:
    """The file as text, with every line ending as a line feed."""
    data = _read_bytes(path)
    if len(data) < 5 and not data.strip(b"\xef\xbb\xbf\xff\xfe\0"):  # At most a byte-order mark.
        raise InputError(f"{path} is empty. Save it again, with its rows.")
    text = UnicodeDammit(
        data, [encoding] if encoding else [], user_encodings=ENCODINGS
    ).unicode_markup
    if text is None or "\0" in text:
        raise InputError(
            f"{path} is not a text file. Save it as UTF-8 CSV, or name its `encoding`."
        )
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _read_bytes(path: Path) -> bytes:
    limits.check_bytes(path, path.stat().st_size)
    if path.suffix.lower() != ".gz":
        return path.read_bytes()
    try:
        with gzip.open(path) as file:
            # Measured before it is held, since a small archive can unpack to any size.
            limits.check_bytes(path, size := file.seek(limits.MAX_BYTES + 1))
            file.seek(0)
            return file.read(size)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(f"{path} is cut short or is not gzipped. Get a fresh copy.") from None
