"""Open a text file, which may be compressed."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import chardet

from metaselect.data.formats.archives import open_bytes
from metaselect.data.formats.suffixes import check_opening
from metaselect.errors import InputError

SAMPLE = 1 << 24  # Bytes from which the encoding is detected.
UNICODE = "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"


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
def open_text(
    path: Path, encoding: str | None, limited: bool = True, trained: str | None = None
) -> Iterator[TextIO]:
    """Open a stream that can be rewound, in which every line ends with a line feed.

    The encoding is detected unless it is given. `trained` is that of a model's training file.
    """
    try:
        with open_bytes(path, limited) as unpacked:
            check_opening(path, sample := unpacked.read(SAMPLE))
            encoding = encoding or _detect_encoding(sample, trained)
            unpacked.seek(0)
            # The "-sig" codec allows a byte-order mark, and does not need one.
            codec = "utf-8-sig" if encoding == "utf-8" else encoding
            with io.TextIOWrapper(unpacked, codec) as stream:
                yield stream
    except UnicodeError:
        raise not_text(path, encoding) from None


def _detect_encoding(sample: bytes, trained: str | None) -> str:
    # A few new rows could pass for many a code page, so they are Unicode or in training's.
    code_page = None if trained in UNICODE else trained
    found = chardet.detect(
        sample,
        max_bytes=SAMPLE - 1,  # The spare byte tells chardet that the sample may end mid-character.
        compat_names=False,
        include_encodings=UNICODE if code_page else None,
        exclude_encodings=["utf-7", "hz"],  # Ordinary ASCII cells can pass for these.
        no_match_encoding=None,
    )["encoding"]
    return "utf-8" if found == "ascii" else found or code_page or "utf-8"


def other_encoding(stream: TextIO) -> str | None:
    """Return the name of the stream's encoding, or None if it is UTF-8."""
    name = codecs.lookup(stream.encoding).name
    return None if name == "utf-8-sig" else name


def encoding_notes(encoding: str | None) -> tuple[str, ...]:
    """Return the note for a file that was read in another encoding than UTF-8."""
    return (f"Read the text as {encoding}; `encoding` chooses another.",) if encoding else ()


def not_text(source: object, encoding: str | None, cause: str = "") -> InputError:
    return InputError(
        f"{source} is not a text file in {encoding or 'UTF-8'}{cause}. Save it as UTF-8, or name "
        "its `encoding`, such as cp1252 or utf-16."
    )
