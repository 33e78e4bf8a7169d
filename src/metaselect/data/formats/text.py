"""A text file's content, gzipped or not."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from metaselect.data import limits
from metaselect.errors import InputError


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
    with open_text(path, encoding) as stream:
        return stream.read()


@contextmanager
def open_text(path: Path, encoding: str | None, limited: bool = True) -> Iterator[TextIO]:
    """A stream that can be rewound, in which every line ends with a line feed."""
    try:
        with path.open("rb") as file:
            data = file if file.seekable() else io.BytesIO(file.read())
            unpacked = gzip.open(data) if path.suffix.lower() == ".gz" else data  # noqa: SIM115
            if limited:
                # Measured before it is held, since a small archive can unpack to any size.
                unpacked.seek(limits.MAX_BYTES)
                limits.check_bytes(path, limits.MAX_BYTES + 1 if unpacked.read(1) else 0)
                unpacked.seek(0)
            with io.TextIOWrapper(unpacked, encoding or "utf-8-sig") as stream:
                yield stream
    except UnicodeError:
        raise not_text(path, encoding) from None
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(f"{path} is cut short or is not gzipped. Get a fresh copy.") from None


def not_text(source: object, encoding: str | None) -> InputError:
    return InputError(
        f"{source} is not a text file in {encoding or 'UTF-8'}. Save it as UTF-8, or name its "
        "`encoding`, such as cp1252 or utf-16."
    )
