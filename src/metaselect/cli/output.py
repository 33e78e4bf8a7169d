"""Name the output in write errors, and print warnings as notes, for every subcommand."""

import io
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any, TextIO

from metaselect.errors import DataWarning, InputError


@contextmanager
def named_output() -> Iterator[None]:
    """Report a failure to write standard output with the name of the file that it leads to."""
    with redirect_stdout(_NamedStream(_buffered(sys.stdout))):
        yield
        sys.stdout.flush()


@contextmanager
def warnings_as_notes() -> Iterator[None]:
    """Print each `DataWarning` as a plain line on standard error."""
    show_other = warnings.showwarning

    def show(message: Warning | str, category: type[Warning], *place: Any, **keys: Any) -> None:
        if issubclass(category, DataWarning):
            print(f"Note: {message}", file=sys.stderr)
        else:
            show_other(message, category, *place, **keys)

    with warnings.catch_warnings(action="default", category=DataWarning):
        warnings.showwarning = show
        yield


def discard_output(stream: TextIO) -> None:
    """Drop what could not be written, or Python would complain of it again when it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _buffered(stream: TextIO) -> TextIO:
    """Return the stream with a buffer, if it has none.

    Under PYTHONUNBUFFERED, a write that fills the disk would be cut short with no error.
    """
    if not isinstance(getattr(stream, "buffer", None), io.FileIO):
        return stream
    buffer = io.BufferedWriter(io.FileIO(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(buffer, stream.encoding, stream.errors, line_buffering=True)


class _NamedStream:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with self._naming_errors():
            return self._stream.write(text)

    def flush(self) -> None:
        with self._naming_errors():
            self._stream.flush()

    @contextmanager
    def _naming_errors(self) -> Iterator[None]:
        try:
            yield
        except BrokenPipeError:
            raise
        except OSError as error:
            # Only on Linux does this link lead to the file that the shell has opened.
            link = Path(f"/proc/self/fd/{self._stream.fileno()}")
            name = f" ({link.readlink()})" if link.is_symlink() else ""
            discard_output(self._stream)
            raise InputError(
                f"standard output{name} cannot be written: {error.strerror}. It is incomplete."
            ) from None
