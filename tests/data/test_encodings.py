"""A text file gives the same rows in any encoding that people save it in."""

import gzip

import pandas as pd
import pytest

from metaselect.data.formats import text
from metaselect.data.load import load_file
from metaselect.data.new_rows.reading import read_rows
from metaselect.errors import InputError

TOWNS = "Köln", "München", "Düsseldorf", "Nürnberg", "Gießen"
TABLE = "größe,stadt,klasse\n" + "".join(
    f"{n % 7}.5,{TOWNS[n % 5]},{('früh', 'spät')[n % 2]}\n" for n in range(30)
)
EXCEL = {
    "CSV UTF-8": ("utf-8-sig", ",", "\r\n"),
    "CSV": ("cp1252", ",", "\r\n"),
    "CSV (Macintosh)": ("mac-roman", ",", "\r"),
    "CSV (MS-DOS)": ("cp850", ",", "\r\n"),
    "Text (Tab delimited)": ("cp1252", "\t", "\r\n"),
    "Unicode Text": ("utf-16", "\t", "\r\n"),
}


@pytest.mark.parametrize("name", EXCEL)
def test_each_of_excels_text_formats_gives_the_same_rows(write, name):
    encoding, delimiter, ending = EXCEL[name]
    clean = write(TABLE, "clean.csv")
    saved = write(TABLE.replace(",", delimiter).replace("\n", ending).encode(encoding))
    expected, dataset = load_file(clean, "klasse"), load_file(saved, "klasse")
    pd.testing.assert_frame_equal(dataset.X, expected.X)
    assert dataset.target.classes == ("früh", "spät")
    assert any("`encoding`" in note for note in dataset.notes) == (encoding != "utf-8-sig")
    for schema, path in (dataset.schema, saved), (dataset.schema, clean), (expected.schema, saved):
        pd.testing.assert_frame_equal(read_rows(path, schema).X, expected.X)


def test_a_gzipped_file_and_a_ts_file_have_their_encoding_named(write):
    packed = write(gzip.compress(TABLE.encode("utf-16")), "data.csv.gz")
    series = write("@classLabel true é è\n@data\n1,2:é\n2,1:è\n".encode("utf-16"), "data.ts")
    for path in packed, series:
        assert "Read the text as utf-16" in load_file(path).notes[0]


def test_a_stated_encoding_is_obeyed_even_if_it_is_utf_8(write):
    with pytest.raises(InputError, match="not a text file in utf-8"):
        load_file(write(TABLE.encode("cp1252")), encoding="UTF8")
    assert "größe" in load_file(write(TABLE.encode("utf-8-sig")), encoding="utf-8").X


@pytest.mark.parametrize("encoding", ["cp1257", "mac-arabic", "utf-8"])
def test_a_model_reads_a_few_new_rows_in_its_training_encoding_or_in_utf_8(write, encoding):
    training = write("v,class\né,p\nü,q\n".encode(encoding))
    schema = load_file(training, encoding=encoding).schema
    for saved_as in encoding, "utf-8":
        rows = read_rows(write("v\nü\n".encode(saved_as), "new.csv"), schema)
        assert rows.X["v"].tolist() == ["ü"]


@pytest.mark.parametrize("size", range(6, 14))
def test_utf_8_is_recognised_wherever_the_sample_ends(write, monkeypatch, size):
    monkeypatch.setattr(text, "SAMPLE", size)
    assert load_file(write("v,class\n€é,p\n€ü,q\n")).X["v"].tolist() == ["€é", "€ü"]


def test_ascii_that_looks_like_an_escape_sequence_stays_as_it_is(write):
    cells = ["~{<:Ky~}", "+AOkA6Q-"]
    assert load_file(write("v,class\n{},p\n{},q\n".format(*cells))).X["v"].tolist() == cells
