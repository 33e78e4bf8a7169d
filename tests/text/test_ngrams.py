from collections import Counter
from itertools import pairwise, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metaselect.data.load import from_memory
from metaselect.errors import InputError
from metaselect.preprocessing.text import ngrams
from metaselect.preprocessing.text.ngrams import count_ngrams, spelt_columns

TEXTS = st.lists(st.text("abé水 ", max_size=12), min_size=1, max_size=6)


def counted(*texts):
    return count_ngrams(pd.Series(texts, dtype="str"))


def plainly_counted(text):
    words, found = text.split(), Counter()
    for word in words:
        found.update((1, letter) for letter in word)
        for size in range(2, 6):
            found.update((size, f" {word} "[j : j + size]) for j in range(len(word) + 3 - size))
    found.update(("word", word) for word in words)
    found.update(pairwise(words))
    return found


@settings(max_examples=60, derandomize=True, deadline=None)
@given(TEXTS)
def test_two_texts_share_the_ngrams_that_a_plain_count_finds(texts):
    counts, plain = counted(*texts), [plainly_counted(text) for text in texts]
    expected = [[sum(a[key] * b[key] for key in a) for b in plain] for a in plain]
    np.testing.assert_array_equal((counts @ counts.T).toarray(), expected)


def test_counts_do_not_depend_on_the_rows_beside_them(monkeypatch):
    texts = ["one two", None, "", "three, four!", "one two"]
    together = counted(*texts)
    monkeypatch.setattr(ngrams, "BLOCK_CHARACTERS", 4)
    assert (counted(*texts) != together).nnz == 0
    for row, text in enumerate(texts):
        assert (counted(text) != together[[row]]).nnz == 0


def test_case_spacing_and_unicode_forms_make_no_difference():
    assert (counted("Café  ＡＢ,") != counted("cafe\u0301\tab ,")).nnz == 0


def typed(values, name="title"):
    X = pd.DataFrame({name: values, "size": np.random.default_rng(0).normal(size=len(values))})
    return from_memory(X, np.arange(len(values)) % 2).X


def names(count):
    letters = np.random.default_rng(0).choice(list("abcdefghij"), (count, 8))
    return ["".join(row) for row in letters]


def test_short_names_that_all_differ_are_text_and_not_identifiers():
    assert typed(names(300))["title"].dtype == "str"


@pytest.mark.parametrize(
    ("values", "name"), [([f"AB-{n * 37}X" for n in range(300)], "title"), (names(300), "user_id")]
)
def test_serial_numbers_are_still_left_out(values, name):
    assert list(typed(values, name)) == ["size"]


def test_paths_are_left_out_since_their_folders_often_name_the_class():
    assert list(typed([f"images/{name}.jpg" for name in names(300)])) == ["size"]


def test_only_the_start_of_a_very_long_text_is_read():
    start = "word " * 4000
    assert (counted(start + "more") != counted(start)).nnz == 0


def test_names_are_spelt_as_well_as_coded_only_if_new_ones_are_common():
    X = typed(names(100) + names(20) * 10)
    assert X["title"].dtype == "category" and list(spelt_columns(X)) == [0]
    assert not len(spelt_columns(typed(names(100) * 3)))


def test_letters_that_count_up_are_left_out_in_any_order():
    codes = ["".join(letters) for letters in product("ABCDEFG", repeat=3)]
    assert list(typed(np.random.default_rng(0).permutation(codes))) == ["size"]


@pytest.mark.parametrize(
    ("folders", "is_noted"),
    [(["Cat", "Dog"], True), (["cat", "cat"], False), (["cat-dog"] * 2, False)],
)
def test_a_text_that_has_the_name_of_its_class_is_said_to_give_it_away(folders, is_noted):
    paths = [f"Photo of a {folders[n % 2]} {name}" for n, name in enumerate(names(300))]
    notes = from_memory(pd.DataFrame({"file": paths}), ["cat", "dog"] * 150).notes
    assert any("Gives the class away: 'file'" in note for note in notes) == is_noted


def test_half_of_an_emoji_is_refused_with_the_name_of_its_column():
    with pytest.raises(InputError, match="'title' has half of a character"):
        typed(pd.Series(["cut \ud83d", *names(30)], dtype=object))
