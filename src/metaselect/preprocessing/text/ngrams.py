"""The counts of the character and word n-grams in a table's text."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from metaselect.data.cells.wording import READ_CHARACTERS, are_words
from metaselect.data.dataset import text_columns
from metaselect.preprocessing.encoder import MAX_INDICATORS

# Each kind of n-gram has a range of buckets: 1 to 5 characters, then one word, then two.
CHARACTERS, KINDS, KIND_BITS = 5, 7, 19
BUCKETS = KINDS << KIND_BITS
SPELT_CHARACTERS = 400  # Past these, a long text is read by its words alone.
BLOCK_CHARACTERS = 200_000  # Hashed at once, which bounds the memory.
NEW_SHARE = 0.05  # Of the rows of a nominal column, whose value no other row has.

_SPACE = ord(" ")
_BASE = np.uint64(0x9E3779B97F4A7C15)  # It is odd, and so has an inverse modulo 2 ** 64.
_INVERSE = np.uint64(pow(int(_BASE), -1, 2**64))


@dataclass(frozen=True, eq=False)
class Texts:
    """The columns of text in some rows, with a matrix of n-gram counts for each column."""

    cells: pd.DataFrame
    counts: list[sparse.csr_array]

    @classmethod
    def of(cls, cells: pd.DataFrame) -> Self:
        """Count the n-grams of every column."""
        return cls(cells, [count_ngrams(column) for _, column in cells.items()])

    def take(self, rows: np.ndarray | slice) -> "Texts":
        """Return the texts of the given rows."""
        return Texts(self.cells.iloc[rows], [counts[rows] for counts in self.counts])


def spelt_columns(X: pd.DataFrame) -> np.ndarray:
    """Return the positions of the columns whose n-grams are read.

    Those are free text, and nominal columns of words in which new values are common, such as job
    titles. The spelling is then all that is known of a new value.
    """
    is_text = X.columns.isin(text_columns(X))
    for j, dtype in enumerate(X.dtypes):
        if isinstance(dtype, pd.CategoricalDtype) and len(dtype.categories) > MAX_INDICATORS:
            counts = np.bincount(X.iloc[:, j].array.codes + 1, minlength=len(dtype.categories) + 1)
            alone = dtype.categories[counts[1:] == 1]
            is_text[j] = len(alone) > max(NEW_SHARE * len(X), MAX_INDICATORS) and are_words(alone)
    return np.flatnonzero(is_text)


def mean_length(texts: pd.DataFrame) -> float:
    """Return the mean number of characters in a row of texts."""
    return float(sum(cells.astype("str").str.len().fillna(0).mean() for _, cells in texts.items()))


def count_ngrams(column: pd.Series) -> sparse.csr_array:
    """Return the counts of each cell's n-grams, with a column for each hash bucket.

    Letter case and the forms of Unicode are ignored, and a mark of punctuation is a word.
    """
    codes, distinct = pd.factorize(
        column.astype("str").str[:READ_CHARACTERS], use_na_sentinel=False
    )
    cells = pc.utf8_lower(
        pc.utf8_normalize(pa.array(distinct.fillna(""), pa.large_string()), "NFKC")
    )
    cells = pc.replace_substring_regex(cells, r"([^\pL\pN\pM\s])", r" \1 ")
    texts = [" ".join(["", *cell.split(), ""]) for cell in cells.to_pylist()]
    blocks = np.cumsum([len(text) for text in texts]) // BLOCK_CHARACTERS
    ends = [*(np.flatnonzero(np.diff(blocks)) + 1), len(texts)]
    parts = [_count(texts[start:end]) for start, end in zip([0, *ends], ends, strict=False)]
    counts = sparse.vstack(parts, format="csr")
    return counts if len(distinct) == len(codes) else counts[codes]


def _count(texts: list[str]) -> sparse.csr_array:
    """Count the n-grams of texts that have one space around each word.

    Every n-gram is a span of characters, whose polynomial hash comes from two running sums.
    """
    characters = np.frombuffer("".join(texts).encode("utf-32-le"), np.uint32)
    lengths = np.array([len(text) for text in texts], np.int64)
    row = np.repeat(np.arange(len(texts)), lengths)
    place = np.arange(len(row)) - (np.cumsum(lengths) - lengths)[row]
    sums = np.zeros(len(row) + 1, np.uint64)
    np.cumsum(characters * np.full(len(row), _BASE).cumprod(), out=sums[1:])
    shifts = np.full(len(row), _INVERSE).cumprod() * _BASE * _BASE

    is_space = characters == _SPACE
    spaces, spaces_before = np.flatnonzero(is_space), np.r_[0, np.cumsum(is_space)]
    starts = np.flatnonzero(place < SPELT_CHARACTERS)
    spans = [(starts[~is_space[starts]], starts[~is_space[starts]] + 1)]
    for size in range(2, CHARACTERS + 1):
        starts = starts[starts + size <= len(row)]
        starts = starts[spaces_before[starts + size - 1] == spaces_before[starts + 1]]
        spans.append((starts, starts + size))
    spans += [(spaces[:-words], spaces[words:] + 1) for words in (1, 2)]

    keys = []
    for kind, (start, end) in enumerate(spans):
        is_inside = row[start] == row[end - 1]
        start, end = start[is_inside], end[is_inside]
        hashes = (sums[end] - sums[start]) * shifts[start] >> np.uint64(64 - KIND_BITS)
        keys.append(row[start] * BUCKETS + (kind << KIND_BITS) + hashes.astype(np.int64))
    distinct, counts = np.unique(np.concatenate(keys), return_counts=True)
    bounds = np.searchsorted(distinct, np.arange(len(texts) + 1) * BUCKETS).astype(np.int32)
    arrays = counts.astype(np.float32), (distinct % BUCKETS).astype(np.int32), bounds
    return sparse.csr_array(arrays, (len(texts), BUCKETS))
