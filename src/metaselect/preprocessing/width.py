"""The size of a row, by which the time of a fit is forecast."""

from metaselect.data.dataset import Dataset
from metaselect.preprocessing.text.ngrams import SPELT_CHARACTERS, mean_length, spelt_columns

WORD_CHARACTERS = 20  # Where only words are read, so many characters cost as much as one spelt.


def width_of(dataset: Dataset) -> int:
    """Return the number of columns, to which each character of text adds about as much as one."""
    length = mean_length(dataset.X.iloc[:, spelt_columns(dataset.X)])
    return dataset.X.shape[1] + round(min(length, SPELT_CHARACTERS) + length / WORD_CHARACTERS)
