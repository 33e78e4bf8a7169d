"""Tell words from the codes and serial numbers that are also written with letters."""

import re
from itertools import pairwise

import numpy as np
import pandas as pd

SAMPLE = 1000  # Cells.
READ_CHARACTERS = 20_000  # Of one text. The rest of a longer one is neither learnt nor explained.
LETTER_SHARE = 0.7

_WORD = re.compile(r"[\u3040-\u9fff]{1,2}|[^\W\d_]\S*")
_CODE_OR_PATH = re.compile(r"[!-~]*[\d/\\][!-~]*")


def words_per_cell(cells: pd.Index) -> float:
    """Return the mean number of words. Those of Chinese and Japanese have about two characters."""
    return float(np.mean([len(_WORD.findall(cell)) for cell in _sample(cells)]))


def are_words(cells: pd.Index) -> bool:
    """Return whether most of the characters are in words with no digit or slash, as in names."""
    sample = _sample(cells)
    worded = sum(len("".join(_CODE_OR_PATH.sub("", cell).split())) for cell in sample)
    return worded >= LETTER_SHARE * sum(len("".join(cell.split())) for cell in sample)


def count_up(cells: pd.Index) -> bool:
    """Return whether most cells, once sorted, follow on in their last letter, as AAB does AAA."""
    pairs = pairwise(filter(None, map(str, cells.sort_values()[:SAMPLE])))
    follows = [a[:-1] == b[:-1] and ord(b[-1]) - ord(a[-1]) == 1 for a, b in pairs]
    return sum(follows) > len(follows) / 2


def _sample(cells: pd.Index) -> list[str]:
    return [str(cell)[:200] for cell in cells[:: len(cells) // SAMPLE + 1]]
