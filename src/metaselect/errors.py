"""The error that users see as one line, never as a traceback."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Something that the user can fix. The message names the place, the cause and the fix."""


class DataWarning(UserWarning):
    """What reading or splitting decided about the user's data. The command line prints a note."""


def did_you_mean(name: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """A sentence, with a leading space, that names the nearest known name; empty if none is."""
    by_folded = {str(candidate).casefold(): candidate for candidate in known}
    nearest = difflib.get_close_matches(str(name).casefold(), by_folded, n=1, cutoff=cutoff)
    return f" Did you mean {by_folded[nearest[0]]!r}?" if nearest else ""
