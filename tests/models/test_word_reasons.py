import io
import re

import numpy as np
import pandas as pd
import pytest
from support.models import trained

from metaselect.models import reasons
from metaselect.models.file import save_model
from metaselect.models.words import Text


def strongest(texts, weights, count=3):
    """The words found for a score that adds up weights, and the size of each table it scored."""
    scored = []

    def score(table):
        cells = table["text"].fillna("")
        scored.append((len(cells), cells.str.len().sum()))
        return np.array([[sum(w for s, w in weights.items() if s in cell)] for cell in cells])

    table = pd.DataFrame({"text": pd.array(texts, "str")})
    found = reasons.largest_word_effects(score, table, np.zeros(len(texts), int), "text", count)
    return found, np.array(scored)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Late, LATE and it isn't here 😡", ["late", "and", "it", "isn't", "here", "😡"]),
        ("4GB手机降价", ["4gb", "手机", "机降", "降价"]),
        ("新型カメラ展", ["新型", "カメラ", "展"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("?! --", []),
    ],
)
def test_a_text_is_split_into_words_in_any_script(text, words):
    assert list(Text(text, characters=2).places) == words


def test_a_word_is_taken_out_wherever_it_stands_but_not_out_of_other_words():
    assert Text("Late plates, so late").without(["late"]) == "plates, so"
    assert Text("手机降价了", characters=2).without(["机降", "降价"]) == "手 了"
    assert Text("late").without(["late"]) is None


def test_the_words_of_a_long_text_are_found_in_few_scorings():
    words = [f"w{i}x" for i in range(2000)]
    (found,), scored = strongest([" ".join(words)], {"w7x": 1, "w1999x": -9, "w800x": 3})
    assert list(found.items()) == [("w1999x", -9), ("w800x", 3), ("w7x", 1)]
    assert scored[:, 0].sum() <= 4 * (32 + 1)


def test_chinese_is_explained_by_the_runs_of_characters_that_matter():
    (found,), _ = strongest(["今天股市大涨基金受益"], {"股市": 2, "基金": 1}, count=2)
    assert found == {"股市": 2, "基金": 1}
    (found,), _ = strongest(["五一广州楼市回暖"], {"广州": 2, "楼市": 3}, count=1)
    assert found == {"广州楼市": 5}


def test_many_texts_are_scored_in_blocks_and_do_not_affect_each_other(monkeypatch):
    random = np.random.default_rng(0)
    texts = [" ".join(f"w{i}x" for i in random.permutation(300)[:n]) for n in range(0, 200, 20)]
    weights = {f"w{i}x": random.normal() for i in range(300)}
    alone = [strongest([text], weights)[0][0] for text in [*texts, None]]
    assert strongest([*texts, None], weights)[0] == alone
    monkeypatch.setattr(reasons, "BLOCK_CELLS", 5000)
    found, scored = strongest([*texts, None], weights)
    assert found == alone
    assert scored[:, 1].max() < 5000 + max(map(len, texts))


def test_a_reason_names_the_word_that_decided_and_runs_no_formula(command, tmp_path):
    random = np.random.default_rng(0)
    filler = ["parcel", "came", "today", "with", "the", "box", "and", "note", "from", "shop"]
    kinds = random.choice(["broken", "lovely"], 300)
    texts = [" ".join(random.permutation([*random.choice(filler, 7), kind])) for kind in kinds]
    table = pd.DataFrame({"=review": texts, "class": np.where(kinds == "broken", "bad", "good")})
    save_model(trained("Splines", table), tmp_path / "model")
    new = pd.DataFrame({"id": [1, 2], "=review": ["=cmd() the parcel came Broken today", None]})
    new.to_csv(tmp_path / "new.csv", index=False)
    output = command("predict", tmp_path / "model", tmp_path / "new.csv", "--reasons", 1)[1]
    first, missing = pd.read_csv(io.StringIO(output), keep_default_na=False)["reason_1"]
    assert re.fullmatch(r"'=review: broken \+0\.\d+(, \w+ \S+){0,2} \(\+0\.\d+\)", first)
    assert missing == ""
