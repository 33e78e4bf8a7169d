"""The encoder of free text in saved models of format 2, which read whole words alone."""

import zlib

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from metaselect.preprocessing.text.ngrams import Texts

BUCKETS = 2**20


def count_words(texts: pd.DataFrame) -> sparse.csr_array:
    """Return the word counts of each row, with a column per hash bucket.

    The same word in two columns counts as two words.
    """
    rows, buckets = [], []
    for position, (_, column) in enumerate(texts.items()):
        cells = pa.chunked_array(pa.array(column.astype("str"), pa.large_string())).combine_chunks()
        # Splitting at spaces first leaves few distinct pieces for the slow Unicode rules.
        pieces = pc.utf8_split_whitespace(cells)
        distinct = pc.dictionary_encode(pc.list_flatten(pieces))
        words = pc.replace_substring_regex(
            pc.utf8_lower(distinct.dictionary), r"^[^\pL\pN]+|[^\pL\pN]+$", ""
        )
        hashes = [zlib.crc32(word.encode(), position) % BUCKETS for word in words.to_pylist()]
        rows.append(pc.list_parent_indices(pieces).to_numpy())
        buckets.append(np.array(hashes, np.int32)[distinct.indices.to_numpy()])
    places = np.concatenate(rows).astype(np.int32), np.concatenate(buckets)
    return sparse.csr_array((np.ones(len(places[0]), np.float32), places), (len(texts), BUCKETS))


class WordEncoder:
    """Gives TF-IDF weights of words, Naive Bayes's log-odds, the length and the telling words."""

    vocabulary_: np.ndarray
    idf_: np.ndarray
    log_odds_: np.ndarray
    telling_: np.ndarray

    def transform(self, texts: Texts) -> tuple[np.ndarray, sparse.csr_array]:
        """Return the dense columns and the TF-IDF weights of new rows."""
        words = count_words(texts.cells)
        weights = words[:, self.vocabulary_]
        weights.data = (1 + np.log(weights.data)) * self.idf_[weights.indices]
        lengths = np.sqrt(weights.power(2).sum(axis=1))
        weights.data /= np.repeat(lengths, np.diff(weights.indptr))
        telling = weights[:, self.telling_].toarray() > 0
        dense = weights @ self.log_odds_, np.log1p(words.sum(axis=1)), telling
        return np.column_stack(dense), weights
