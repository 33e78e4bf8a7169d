"""Turn the many kinds of exception that the `openml` package raises into one-line messages."""

from metaselect.data.spec import OpenMLSettings
from metaselect.errors import InputError

# The server's error codes.
BAD_KEY = (102, 103)
BUSY = (105, 107)
PRIVATE = (112, 602)
UNKNOWN = (111, 151, 372, 601)

_SET_KEY = "set your key with `openml configure apikey`"


class RefusedError(InputError):
    """The server refused a request, and asking again at once would not change its answer."""


def explain(error: Exception, subject: str, settings: OpenMLSettings) -> Exception:
    """Return the error to show the user in place of one that a query raised.

    The text of a network error is never repeated, because it may hold the user's key.
    """
    from openml import exceptions
    from requests import RequestException

    match error:
        case exceptions.OpenMLNotAuthorizedError():
            return InputError(f"OpenML needs an API key for {subject}. To go on, {_SET_KEY}.")
        case exceptions.OpenMLPrivateDatasetError():
            return _private(subject)
        case exceptions.OpenMLServerException(code=code) if code not in BUSY:
            return _refusal(code, error.message, subject)
        case exceptions.OpenMLServerException():
            cause = "is busy"
        case exceptions.OpenMLHashException():
            cause = "sent a file that does not match its checksum"
        case RequestException():
            cause = "cannot be reached, or broke off"
        case InputError() | OSError():
            return error
        case MemoryError():
            return InputError(f"OpenML {subject} does not fit in memory. Try again with more.")
        case _:
            cause = "sent a page that is not an OpenML reply"
    return unavailable(subject, settings, cause)


def unavailable(
    subject: str, settings: OpenMLSettings, cause: str, fix: str = "check openml.server"
) -> InputError:
    """Return the error for a server that gave no usable answer."""
    return InputError(
        f"cannot get OpenML {subject}: {settings.server} {cause}. Try again later, or {fix}."
    )


def _refusal(code: int | None, message: str, subject: str) -> InputError:
    # The package appends the reply's additional information even where there is none.
    answer = f"it says: {' '.join(message.removesuffix(' - None').split())}, code {code}"
    if code in BAD_KEY:
        return InputError(f"OpenML does not accept the API key ({answer}). To go on, {_SET_KEY}.")
    if code in PRIVATE:
        return _private(subject)
    if code in UNKNOWN:
        return RefusedError(f"OpenML has no {subject} ({answer}). Check the id or name.")
    return RefusedError(f"OpenML does not give {subject} ({answer}). Try again later.")


def _private(subject: str) -> RefusedError:
    return RefusedError(f"OpenML {subject} is private. If it is yours, {_SET_KEY}.")
