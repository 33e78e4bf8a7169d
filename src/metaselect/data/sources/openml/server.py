"""Requests to an OpenML server, each of which ends in bounded time or with one clear line.

The `openml` client supplies the user's key. Its `get_*` functions cannot serve: they have no
timeout, hide whether a dataset is deactivated, and keep a cache that is neither atomic nor checked.
"""

import hashlib
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import urlsplit
from xml.etree import ElementTree

from metaselect.data import limits
from metaselect.data.spec import OpenMLSettings
from metaselect.errors import InputError

if TYPE_CHECKING:
    import requests

# The server's error codes.
BAD_KEY = (102, 103)
BUSY = (105, 107)
PRIVATE = (112, 602)
UNKNOWN = (111, 151, 372, 601)

PAUSES = (0.5, 2.0)  # Seconds before each further attempt.

_NOT_UNDERSTOOD = "sent a page that is not an OpenML reply"

T = TypeVar("T")


class RefusedError(InputError):
    """The server's own answer, which asking again at once would not change."""


class _TransientError(Exception):
    """A failure that another attempt may not meet, with what the server did as its message."""


def ask(call: str, subject: str, settings: OpenMLSettings) -> ElementTree.Element:
    """The reply to an API call, with tags free of their namespace."""

    def attempt() -> ElementTree.Element:
        response = _get(f"{settings.server}/{call}", settings)
        try:
            reply = ElementTree.fromstring(response.content)
        except ElementTree.ParseError:
            raise _TransientError(_NOT_UNDERSTOOD) from None
        for element in reply.iter():
            element.tag = element.tag.rpartition("}")[2]
        if reply.tag == "error":
            raise _refusal(reply, subject)
        if not response.ok:
            raise _TransientError(_NOT_UNDERSTOOD)
        return reply

    return _with_retries(attempt, subject, settings)


def download(url: str, path: Path, md5: str | None, subject: str, settings: OpenMLSettings) -> None:
    """Stream a file to disk, and check it against its checksum if it has one."""

    def attempt() -> None:
        digest = hashlib.md5(usedforsecurity=False)
        with _get(url, settings, stream=True) as response, path.open("wb") as file:
            if not response.ok:
                raise _TransientError(f"answered with HTTP {response.status_code}")
            for chunk in response.iter_content(1 << 20):
                file.write(chunk)
                digest.update(chunk)
                limits.check_bytes(f"OpenML {subject}", file.tell())
        if md5 and digest.hexdigest() != md5.lower():
            raise _TransientError("sent a file that does not match its checksum")

    _with_retries(attempt, subject, settings)


def not_understood(subject: str, settings: OpenMLSettings) -> InputError:
    return _failure(subject, settings, _NOT_UNDERSTOOD)


def _get(url: str, settings: OpenMLSettings, stream: bool = False) -> "requests.Response":
    # Imported late, as the client takes seconds to import and a warm cache needs neither.
    import openml
    import requests

    # The user's key is for the server in their own client's config, not for any that a study names.
    given, home = urlsplit(url), urlsplit(openml.config.server)
    site = home.netloc.removeprefix("www.")
    is_home = given.scheme == home.scheme and f".{given.netloc}".endswith(f".{site}")
    query = {"api_key": openml.config.apikey} if is_home and openml.config.apikey else {}
    return requests.get(url, query, stream=stream, timeout=settings.timeout_s)


def _with_retries(attempt: Callable[[], T], subject: str, settings: OpenMLSettings) -> T:
    import requests

    for pause in (0, *PAUSES):
        time.sleep(pause)
        try:
            return attempt()
        except requests.Timeout:
            cause = f"did not answer in {settings.timeout_s:g} s"
            raise _failure(subject, settings, cause, "raise openml.timeout_s") from None
        except requests.RequestException:
            cause = "cannot be reached, or broke off"
        except _TransientError as error:
            cause = str(error)
    raise _failure(subject, settings, cause)


def _refusal(reply: ElementTree.Element, subject: str) -> Exception:
    code = int(text) if (text := reply.findtext("code", "").strip()).isdecimal() else None
    answer = f"it says: {' '.join(reply.findtext('message', '').split())}, code {code}"
    set_key = "set your key with `openml configure apikey`"
    if code in BUSY:
        return _TransientError("is busy")
    if code in BAD_KEY:
        return InputError(f"OpenML does not accept the API key ({answer}). To go on, {set_key}.")
    if code in PRIVATE:
        return RefusedError(f"OpenML {subject} is private. If it is yours, {set_key}.")
    if code in UNKNOWN:
        return RefusedError(f"OpenML has no {subject} ({answer}). Check the id or name.")
    return RefusedError(f"OpenML does not give {subject} ({answer}). Try again later.")


def _failure(
    subject: str, settings: OpenMLSettings, cause: str, fix: str = "check openml.server"
) -> InputError:
    return InputError(
        f"cannot get OpenML {subject}: {settings.server} {cause}. Try again later, or {fix}."
    )
