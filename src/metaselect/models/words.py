"""Split a text into the words that an explanation names, and take words out of it.

These are the reader's words. A model may read a text in any other way, since it is only asked to
score the text without them.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache

from metaselect.data.cells.wording import READ_CHARACTERS

MAX_SHOWN = 40  # Characters of a word or a value.

_HAN_AND_HIRAGANA = "\u3005\u3041-\u3096\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_KATAKANA = "\u30a1-\u30fa\u30fc\uff66-\uff9f"
_EMOJI = "\u2600-\u27bf\U0001f300-\U0001faff"
_UNSPACED = re.compile(f"[{_HAN_AND_HIRAGANA}]")


class Text:
    """This holds a text, and the places of each of its words, in lower case.

    Chinese and Japanese have no spaces, so any `characters` neighbouring characters count as a word
    there. A run of katakana is one word.
    """

    def __init__(self, text: str, characters: int = 1) -> None:
        self._text = text = text[:READ_CHARACTERS]
        self.places: dict[str, list[tuple[int, int]]] = {}
        for match in _word_pattern().finditer(text):
            start, end = match.span()
            length = min(characters, end - start) if match["unspaced"] else end - start
            for first in range(start, end - length + 1):
                place = first, first + length
                self.places.setdefault(text[slice(*place)].lower(), []).append(place)

    def join(self, word: str, others: Iterable[str]) -> str:
        """Return the longest run that a character forms with some others, and make it a word.

        A word of a script with spaces is returned as it is.
        """
        if not _UNSPACED.fullmatch(word):
            return word
        characters = "".join(filter(_UNSPACED.fullmatch, [word, *others]))
        run = max((r for r in re.findall(f"[{characters}]+", self._text) if word in r), key=len)
        self.places[run] = [match.span() for match in re.finditer(run, self._text)]
        return run

    def without(self, words: Iterable[str]) -> str | None:
        """Return the text with a space wherever it had these words, or None if nothing is left."""
        kept, position = [], 0
        for start, end in sorted(place for word in words for place in self.places[word]):
            kept.append(self._text[position:start])
            position = end
        kept.append(self._text[position:])
        return " ".join(filter(None, map(str.strip, kept))) or None

    def covered(self, words: Iterable[str]) -> set[int]:
        """Return the positions of these words' characters, which two pairs can share."""
        return {i for word in words for place in self.places.get(word, ()) for i in range(*place)}


def shortened(value: str) -> str:
    """Return a word or a value, cut to a length that can be shown."""
    return value if len(value) <= MAX_SHOWN else f"{value[: MAX_SHOWN - 1]}…"


@cache
def _word_pattern() -> re.Pattern[str]:
    # Python's \w leaves out combining marks, such as the vowels of Hindi.
    marks = "".join(c for c in map(chr, range(0x300, 0x2000)) if unicodedata.category(c)[0] == "M")
    letters = rf"(?:[^\W{_HAN_AND_HIRAGANA}{_KATAKANA}]|[{marks}])+"
    return re.compile(
        f"(?P<unspaced>[{_HAN_AND_HIRAGANA}]+)|[{_KATAKANA}]+|{letters}(?:['’]{letters})*|[{_EMOJI}]"
    )
