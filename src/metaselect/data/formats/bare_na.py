"""Recognise tables written by R, in which text has quotes and a missing value is a bare NA."""

import re
from collections.abc import Iterable, Iterator

_BARE_WORD = re.compile(r"(?<![\w.])(?!(NA|NaN|Inf|TRUE|FALSE)\b)[^\W\d]")
_PLAIN_TEXT = re.compile(r"[\w.]+")


def quotes_all_text(sample: str) -> bool:
    """Return whether every text in these lines has quotes, even one that does not need them."""
    parts = sample.split('"')
    bare, quoted = " ".join(parts[::2]), parts[1::2]
    return any(map(_PLAIN_TEXT.fullmatch, quoted)) and not _BARE_WORD.search(bare)


def mark_bare_na(texts: Iterable[str], delimiter: str) -> Iterator[str]:
    """Yield consecutive runs of whole lines, with `?` for each cell that is NA without quotes."""
    inside_cell = rf"[^{re.escape(delimiter)}\n]"
    bare_na = re.compile(rf"NA(?<!{inside_cell}NA)(?!{inside_cell})")
    first = 0  # It is 1 where a run starts inside quotes.
    for text in texts:
        parts = text.split('"') if bare_na.search(text) else []
        if unquoted := parts[first::2]:
            parts[first::2] = bare_na.sub("?", '"'.join(unquoted)).split('"')
        yield '"'.join(parts) if unquoted else text
        first = (first + text.count('"')) % 2
