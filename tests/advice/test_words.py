"""The words that matter to a model, on texts in which they are planted."""

import re

import numpy as np
import pandas as pd
import pytest
from support.pages import words as page_words

from metaselect import recommend
from metaselect.advice.explanation.held_out import HeldOut
from metaselect.advice.explanation.words import WORDS, TextColumn
from metaselect.cli.main import main
from metaselect.data.dataset import Dataset, Split
from metaselect.targets.classes.target import Classes

FILLER = ["parcel", "came", "today", "with", "the", "box", "and", "note", "from", "shop"]


def sentences(planted, seed=0):
    random = np.random.default_rng(seed)
    return [" ".join(random.permutation([*random.choice(FILLER, 7), each])) for each in planted]


def words_of(texts, y, keys, tested):
    """The words that matter to a model that gives class i to a text with key i."""
    X = pd.DataFrame({"text": pd.array(texts, "str"), "row": np.arange(len(y), dtype=float)})

    def scores(table):
        assert table["row"].isin(tested).all()
        hits = np.array([[key in cell for key in keys] for cell in table["text"].fillna("")]) + 1e-9
        return hits / hits.sum(axis=1, keepdims=True)

    dataset = Dataset(X, y, Classes(tuple(f"c{i:03}" for i in range(len(keys)))))
    fold = HeldOut(Split(np.setdiff1d(np.arange(len(y)), tested), tested), scores)
    return TextColumn(dataset, "text", [fold]).words


def test_with_150_classes_a_few_words_are_named_from_held_out_rows():
    y, keys = np.arange(3000) % 150, [f"k{i:03}" for i in range(150)]
    found = words_of(sentences(np.array(keys)[y]), y, keys, np.arange(1500))
    assert len(found) == WORDS
    for word, points_to, effect, share in found:
        assert word[1:] == points_to[1:]
        assert (effect, share) == pytest.approx((149 / 150, 1 / 150))


def test_a_word_that_goes_with_a_class_but_that_the_model_ignores_is_not_named():
    y = np.arange(200) % 2
    texts = sentences(np.array(["broken sadly", "lovely thanks"])[y])
    found = words_of(texts, y, ["broken", "lovely"], np.arange(200))
    assert {each[:2] for each in found} == {("broken", "c000"), ("lovely", "c001")}


def test_chinese_words_are_named_without_the_pairs_that_overlap_them():
    random, y = np.random.default_rng(0), np.arange(300) % 2
    ends = random.choice(list("大小上下前后"), (300, 2))
    texts = [f"{a}{['股市', '足球'][kind]}{b}" for (a, b), kind in zip(ends, y, strict=True)]
    found = words_of(texts, y, ["股市", "足球"], np.arange(300))
    assert {each[:2] for each in found} == {("股市", "c000"), ("足球", "c001")}


@pytest.mark.filterwarnings("ignore::metaselect.errors.DataWarning")
def test_words_point_a_number_up_or_down_and_are_measured_only_when_read():
    random = np.random.default_rng(0)
    kinds = random.integers(3, size=400)
    X = pd.DataFrame({"advert": sentences(np.array(["damp", "plain", "garden"])[kinds])})
    y = 100 * kinds + random.normal(size=400)
    (advert,) = recommend(X, y, verify=True, algorithms=["Boost-Quick"], n_jobs=1).permutations
    assert "words" not in vars(advert.text)
    assert {each[:2] for each in advert.words[:2]} == {("damp", "lower"), ("garden", "higher")}


def test_the_page_and_the_terminal_name_the_words_of_the_texts_that_matter(tmp_path, capsys):
    y = np.random.default_rng(1).integers(2, size=300)
    table = pd.DataFrame(
        {
            "<u>review": sentences(np.array(["<broken>", "lovely"])[y]),
            "aside": sentences(["hello"] * 300, seed=2),
            "mood": np.array(["<s>bad", "good"])[y],
        }
    )
    table.to_csv(file := tmp_path / "data.csv", index=False)
    page = tmp_path / "page.html"
    flags = ["--target", "mood", "--verify", "--algorithms", "Splines", "--jobs", "1"]
    assert main(["recommend", str(file), *flags, "--report", str(page)]) == 0
    (line,) = [each for each in capsys.readouterr().out.splitlines() if each.startswith("Words")]
    assert line.startswith("Words that matter most in <u>review: ")
    assert "broken (<s>bad)" in line
    assert re.search(r"lovely ?good \+(0\.|1)", page_words(page, "attributes"))
    assert "The words that matter most in" in page_words(page, "findings")
    assert not any(tag in page.read_text("utf-8") for tag in ("<u>", "<s>", "<broken>"))
