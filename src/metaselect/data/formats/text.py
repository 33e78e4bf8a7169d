"""A text file's content, gzipped or not."""

import gzip
import zlib
from pathlib import Path

import charset_normalizer

from metaselect.data import limits
from metaselect.errors import InputError

# Unicode, and what Western Windows and older Unix programs write. Any other must be named.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]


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
    match = charset_normalizer.from_bytes(
        _read_bytes(path),
        cp_isolation=[encoding] if encoding else ENCODINGS,
        threshold=float("inf"),  # A table is not prose, so no amount of punctuation rules it out.
        preemptive_behaviour=False,
    ).best()
    if match is None or "\0" in (text := str(match)):
        raise InputError(
            f"{path} is not {encoding or 'plain'} text. "
            "Save it as UTF-8 CSV, ARFF, Parquet or xlsx, or name its `encoding`."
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
