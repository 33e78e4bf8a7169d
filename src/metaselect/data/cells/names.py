"""Read cells as the names of categories."""

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

SAMPLE = 10_000  # Rows in which all the values of most nominal columns occur.


class Distinct(NamedTuple):
    """This holds a column's distinct texts and a code per row, so that each text is parsed once.

    The code -1 marks a missing value.
    """

    texts: pa.Array
    codes: np.ndarray

    def spread(self, per_text: np.ndarray, absent: object) -> np.ndarray:
        """Expand a value per distinct text into a value per row."""
        return np.append(per_text, np.array(absent, per_text.dtype)).take(self.codes)

    def counts(self) -> np.ndarray:
        return np.bincount(self.codes + 1, minlength=len(self.texts) + 1)[1:]


def distinct(column: pa.ChunkedArray, verbatim: bool = False) -> Distinct:
    """Return the column's distinct values as text, stripped of padding unless `verbatim`."""
    encoded = column.dictionary_encode().combine_chunks()
    texts, codes = encoded.dictionary, encoded.indices.cast(pa.int32()).fill_null(-1)
    if pa.types.is_floating(texts.type):
        texts = pa.array([number_name(value) for value in texts.to_pylist()], pa.string())
    elif pa.types.is_timestamp(texts.type):
        in_utc = texts.cast(pa.timestamp("us")).cast(pa.string())
        texts = pc.replace_substring_regex(in_utc, r"( 00:00:00)?\.0+$", "")
    elif pa.types.is_duration(texts.type):
        texts = pa.array(texts.to_pandas().astype("str"), pa.string())
    elif not verbatim:
        texts = pc.utf8_trim_whitespace(texts)
        if not pc.all(pc.string_is_ascii(texts)).as_py():
            texts = pc.replace_substring(pc.utf8_normalize(texts, "NFC"), "\xa0", " ")
    return Distinct(texts, codes.to_numpy())


def number_name(value: float) -> str:
    return "" if math.isnan(value) else repr(value + 0.0).removesuffix(".0")


def spelt_as(texts: pa.Array, spellings: Collection[str]) -> np.ndarray:
    """Return a mask of the texts that, in lower case, are among the spellings."""
    found = pc.is_in(pc.utf8_lower(texts), pa.array(spellings, pa.string()))
    return found.to_numpy(zero_copy_only=False)


def matches(texts: pa.Array, pattern: str) -> np.ndarray:
    """Return a mask of the texts that contain a match of the regular expression."""
    found = pc.match_substring_regex(texts, pattern).fill_null(False)
    return found.to_numpy(zero_copy_only=False)


def as_levels(texts: pa.Array) -> pa.Array:
    """Return the texts with a single spelling for each truth value and each whole number."""
    truth = spelt_as(texts, ("true", "false"))
    return pc.if_else(truth, pc.utf8_lower(texts), without_zero_fraction(texts))


def without_zero_fraction(texts: pa.Array) -> pa.Array:
    """Turn 2.0 into 2, since a code is saved as a float once its column has a missing value."""
    return pc.replace_substring_regex(texts, r"^(-?\d+)(\.0+|,00?)$", r"\1")


def to_categorical(cells: Distinct, missing: np.ndarray) -> pd.Categorical:
    """Return the cells as a categorical whose categories are sorted and all occur."""
    occurs = np.zeros(len(missing) + 1, bool)
    occurs[cells.codes[:SAMPLE]] = True
    if not occurs[:-1].all():
        occurs[cells.codes] = True
    texts = pc.if_else(missing | ~occurs[:-1], None, cells.texts)
    names = pc.unique(texts).drop_null().sort()
    codes = pc.index_in(texts, names).fill_null(-1).to_numpy()
    codes = cells.spread(codes.astype(np.min_scalar_type(-len(names) - 2)), -1)
    return pd.Categorical.from_codes(codes, pd.Index(names, dtype="str"), validate=False)
