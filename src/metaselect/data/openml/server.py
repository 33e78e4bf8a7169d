"""Requests to an OpenML server, each of which ends in bounded time or with one clear line."""

import hashlib
import logging
import threading
from concurrent.futures import Future
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from xml.etree import ElementTree

import openml
import requests
from openml import _api_calls
from openml.exceptions import OpenMLNotAuthorizedError, OpenMLServerException

from metaselect.data import limits
from metaselect.data.spec import OpenMLSettings
from metaselect.errors import InputError

BUSY, PRIVATE = 107, 112  # The server's error codes.
ATTEMPTS = 2

# The user's key is for the server in their own client's config, not for any that a study names.
_HOME, _KEY = urlsplit(openml.config.server), openml.config.apikey

# The client logs through the root logger, which then prints all of Snakemake's lines twice.
_api_calls.logging = logging.Logger("openml", logging.ERROR)  # type: ignore[assignment]


class RefusedError(InputError):
    """The server's own answer, which asking again would not change."""


def ask(call: str, subject: str, settings: OpenMLSettings) -> ElementTree.Element:
    """The reply to an API call, with tags free of their namespace.

    This is the client's transport without its `get_*` functions. Those hide whether a dataset is
    deactivated, and keep a cache that is neither atomic nor verified.
    """
    openml.config.server, openml.config.apikey = settings.server, _key_for(settings.server)
    openml.config.set_retry_policy("human", ATTEMPTS)
    try:
        reply = ElementTree.fromstring(_call_within(call, settings.timeout_s))
    except OpenMLNotAuthorizedError:
        raise _private(subject) from None
    except OpenMLServerException as error:
        if error.code == BUSY:
            raise _failure(subject, settings, "is busy") from None
        if error.code == PRIVATE:
            raise _private(subject) from None
        said = " ".join(str(error.message).split()).removesuffix(" - None")
        raise RefusedError(
            f"OpenML has no {subject} (it says: {said}, code {error.code}). Check the id or name."
        ) from None
    except TimeoutError:
        raise _silent(subject, settings) from None
    except requests.RequestException:
        raise _failure(subject, settings, "cannot be reached") from None
    except Exception:  # An error page raises whatever the client's parser trips over first.
        raise not_understood(subject, settings) from None
    for element in reply.iter():
        element.tag = element.tag.rpartition("}")[2]
    return reply


def download(url: str, path: Path, md5: str | None, subject: str, settings: OpenMLSettings) -> None:
    """Stream a file to disk. The client would hold it in memory, and refuse any but UTF-8."""
    digest = hashlib.md5(usedforsecurity=False)
    query = {"api_key": _key_for(url) or None}
    try:
        with (
            requests.get(url, query, stream=True, timeout=settings.timeout_s) as reply,
            path.open("wb") as file,
        ):
            if not reply.ok:
                raise _failure(subject, settings, f"answered with HTTP {reply.status_code}")
            for chunk in reply.iter_content(1 << 20):
                file.write(chunk)
                digest.update(chunk)
                limits.check_bytes(f"OpenML {subject}", file.tell())
    except requests.Timeout:
        raise _silent(subject, settings) from None
    except requests.RequestException:
        raise _failure(subject, settings, "cannot be reached, or broke off") from None
    if md5 and digest.hexdigest() != md5.lower():
        raise _failure(subject, settings, "sent a file that does not match its checksum")


def not_understood(subject: str, settings: OpenMLSettings) -> InputError:
    return _failure(subject, settings, "sent a page that is not an OpenML reply")


def _call_within(call: str, seconds: float) -> str:
    # The client cannot time out, so it runs in a thread that can be left behind.
    outcome: Future[Any] = Future()

    def run() -> None:
        try:
            outcome.set_result(_api_calls._perform_api_call(call, "get"))
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return outcome.result(seconds)


def _key_for(url: str) -> str:
    given, site = urlsplit(url), _HOME.netloc.removeprefix("www.")
    return _KEY if given.scheme == _HOME.scheme and f".{given.netloc}".endswith(f".{site}") else ""


def _private(subject: str) -> RefusedError:
    return RefusedError(
        f"OpenML {subject} is private. If it is yours, set your key with `openml configure apikey`."
    )


def _silent(subject: str, settings: OpenMLSettings) -> InputError:
    cause = f"did not answer in {settings.timeout_s:g} s"
    return _failure(subject, settings, cause, "raise openml.timeout_s")


def _failure(
    subject: str, settings: OpenMLSettings, cause: str, fix: str = "check openml.server"
) -> InputError:
    return InputError(
        f"cannot get OpenML {subject}: {settings.server} {cause}. Try again later, or {fix}."
    )
