"""Find the known name for a value that a spreadsheet, a database or a cast has respelt."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence

import numpy as np
import pyarrow as pa

from metaselect.data.cells.dates import parse_dates
from metaselect.data.cells.durations import parse_durations
from metaselect.data.cells.numbers import parse_numbers, without_float32_noise

Meanings = list[Iterable[Hashable]]  # For each text, all that it could stand for.

_TRUE = ("true", "yes", "on", "wahr", "vrai", "verdadero", "vero", "t", "y", "1")
_FALSE = ("false", "no", "off", "falsch", "faux", "falso", "f", "n", "0")
TRUTH = dict.fromkeys(_TRUE, True) | dict.fromkeys(_FALSE, False)

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_TYPOGRAPHY = str.maketrans("‘’“”–—−‐", "''\"\"----", "\u200b\u200e\u200f\ufeff\xad")
_FORCED_TEXT = re.compile(r"""="(.*)"|'([-+=@\d][^']*)""")  # How a spreadsheet keeps 007 as it is.
_ZERO_FRACTION = re.compile(r"(?<=\d)\.0+(?=[,\])])")  # In an interval such as (0.0, 10.0].
_WHOLE = re.compile(r"([+-]?\d{1,400})(\.0*)?", re.ASCII)
_NUMBER = re.compile(r"\W*\d[\d\W]*(e[+-]?\d+)?", re.IGNORECASE)
_MOMENT = re.compile(r"\d[-/.: ]\w+[-/.:, ]+\d|\d:\d\d")
_MONTH_AND_NUMBER = re.compile(r"(?:(\d\d?)[-. ]+)?([a-z]{3})(?:[- ](\d\d))?")


class Vocabulary:
    """A vocabulary looks up known names by their spelling, or else by their meaning."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = list(names)
        self.exact = {name: code for code, name in enumerate(names)}
        self._indexes: dict[Callable[[list[str]], Meanings], dict[Hashable, set[int]]] = {}

    def find(self, texts: Sequence[str]) -> np.ndarray:
        """Return the position of the name that each text means, or -1 if none or several fit."""
        codes = np.array([self.exact.get(text, -1) for text in texts], np.int64)
        left = {j: _tidy(texts[j]) for j in np.flatnonzero(codes < 0).tolist()}
        # From the closest likeness to the loosest. The first that fits any name decides.
        for meanings in (_same, _caseless, _numbers, self._truths, _moments, _pairs_from_dates):
            if left and (index := self._index(meanings)):
                for j, meant in zip(list(left), meanings(list(left.values())), strict=True):
                    if found := {code for key in meant for code in index.get(key, ())}:
                        codes[j] = found.pop() if len(found) == 1 else -1
                        del left[j]
        return codes

    def _index(self, meanings: Callable[[list[str]], Meanings]) -> dict[Hashable, set[int]]:
        if meanings not in self._indexes:
            index = defaultdict(set)
            as_known = _number_pairs if meanings is _pairs_from_dates else meanings
            for code, meant in enumerate(as_known([_tidy(name) for name in self.names])):
                for key in meant:
                    index[key].add(code)
            self._indexes[meanings] = index
        return self._indexes[meanings]

    def _truths(self, texts: list[str]) -> Meanings:
        # F is false beside T, but not beside M.
        shortest = 1 if all(_truth_word(_tidy(name)) in TRUTH for name in self.names) else 2
        words = map(_truth_word, texts)
        return [[TRUTH[word]] if word in TRUTH and len(word) >= shortest else [] for word in words]


def _truth_word(text: str) -> str:
    return text.lower().removesuffix(".0")


def _tidy(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY)
    text = " ".join(text.split())
    if forced := _FORCED_TEXT.fullmatch(text):
        text = forced[1] or forced[2] or ""
    return _ZERO_FRACTION.sub("", text)


def _same(texts: list[str]) -> Meanings:
    return [[text] for text in texts]


def _caseless(texts: list[str]) -> Meanings:
    return [[text.casefold()] for text in texts]


def _numbers(texts: list[str]) -> Meanings:
    """Return the numbers that each text could mean.

    Whole numbers are exact, so that long codes stay apart. Others have a spreadsheet's 15 digits.
    """
    found: Meanings = [[int(m[1])] if (m := _WHOLE.fullmatch(text)) else [] for text in texts]
    if rows := [j for j, text in enumerate(texts) if not found[j] and _NUMBER.fullmatch(text)]:
        cells = pa.array([texts[j] for j in rows])
        readings = np.column_stack([parse_numbers(cells, mark) for mark in ".,"])
        with np.errstate(over="ignore"):
            narrow = readings.astype(np.float32)
        readings = np.where(narrow == readings, without_float32_noise(narrow), readings)
        for j, values in zip(rows, readings.tolist(), strict=True):
            found[j] = [float(f"{value:.15g}") for value in values if value == value]
    return found


def _moments(texts: list[str]) -> Meanings:
    found: Meanings = [[] for _ in texts]
    if rows := [j for j, text in enumerate(texts) if _MOMENT.search(text)]:
        cells = pa.array([texts[j] for j in rows])
        days = [parse_dates(cells, order, first_year=1950) for order in (True, False)]
        readings = np.column_stack([*days, parse_durations(cells)])
        for j, values in zip(rows, readings.tolist(), strict=True):
            found[j] = [value for value in values if value == value]
    return found


def _number_pairs(texts: list[str]) -> Meanings:
    """Return the two numbers in a name such as 10-14, which a spreadsheet takes for a date."""
    pairs = (re.fullmatch(r"(?:19|20)?(\d\d?)[-/](\d\d?)", text) for text in texts)
    return [[(int(pair[1]), int(pair[2]))] if pair else [] for pair in pairs]


def _pairs_from_dates(texts: list[str]) -> Meanings:
    """Return the pairs of numbers that a spreadsheet would have turned into Oct-14 or 5-Mar."""
    found: Meanings = []
    for text in texts:
        date = _MONTH_AND_NUMBER.fullmatch(text.lower())
        if date and date[2] in _MONTHS and bool(date[1]) != bool(date[3]):
            pair = (_MONTHS.index(date[2]) + 1, int(date[1] or date[3]))
            found.append([pair, pair[::-1]])
        else:
            found.append([])
    return found
