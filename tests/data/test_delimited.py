"""A file as people save it gives the same dataset as the clean one, or a message that says why."""

import csv
import gzip
import io
import unicodedata

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from metaselect.data import limits
from metaselect.data.formats import blocks
from metaselect.data.formats.reading import read_table
from metaselect.data.load import load_file
from metaselect.data.spec import DatasetSpec
from metaselect.errors import InputError

CLEAN = """size,weight,town,class
1.5,1200,Zürich,yes
-2.25,,Bern,no
3.5,900,,None
4.75,15000,Zürich,yes
0.5,800,Bern,no
6.5,700,Bern,None
"""
LINES = CLEAN.splitlines()
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def lines(change):
    return "".join(f"{change(number, line)}\n" for number, line in enumerate(LINES))


SAME = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": EUROPEAN,
    "points between thousands": EUROPEAN.replace("1200", "1.200").replace("15000", "15.000"),
    "commas between thousands": CLEAN.replace("1200", '"1,200"').replace("15000", '"$15,000"'),
    "percent": CLEAN.replace("0.5,", "50%,"),
    "accountant's minus": CLEAN.replace("-2.25", "(2.25)"),
    "typographic minus": CLEAN.replace("-2.25", "−2.25"),
    "byte-order mark": "\ufeff" + CLEAN,
    "separate accents": unicodedata.normalize("NFD", CLEAN),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no final line break": CLEAN.strip(),
    "blank lines": "\n" + CLEAN.replace("\n", "\n\n"),
    "rows of commas": CLEAN.replace("0.5,", ",,,\n0.5,") + ",,,\n,,,\n",
    "title": "Sales, by town\n\n" + CLEAN,
    "padded title": "Sales,,,\n,,,\n" + CLEAN,
    "excel's hint": "sep=;\n" + EUROPEAN,
    "comments": "# Made by hand\n" + CLEAN.replace("0.5,", "# the rest\n0.5,"),
    "footnote": CLEAN + "\nSource: a survey\n",
    "totals": CLEAN + "Total,18600,,6\n",
    "units": CLEAN.replace("class\n", "class\ncm,kg,,\n"),
    "questions and units": CLEAN.replace("class\n", "class\nHow big?,How heavy?,,\ncm,kg,,\n"),
    "placeholders above the names": "V1,V2,V3,T\n" + CLEAN,
    "groups above the names": "body,body,place,label\n" + CLEAN,
    "header twice": CLEAN.replace("0.5,", f"{LINES[0]}\n0.5,"),
    "padding": CLEAN.replace(",", " , "),
    "padded quotes": lines(lambda _, line: " , ".join(f'"{cell}"' for cell in line.split(","))),
    "spelt gaps": CLEAN.replace("25,,", "25,n/a,").replace("900,,", "900,NULL,"),
    "dash and question mark": CLEAN.replace("25,,", "25,-,").replace("900,,", "900,?,"),
    "index": lines(lambda number, line: f"{number or ''},{line}"),
    "index saved twice": lines(lambda n, line: f"{n or ''},{n or 'Unnamed: 0'},{line}"),
    "row names from R": lines(lambda number, line: f'"{number}",{line}' if number else line),
    "trailing commas": lines(lambda _, line: f"{line},,"),
    "trailing commas below the header": lines(lambda number, line: line + "," * bool(number)),
    "aligned with spaces": CLEAN.replace(",,", ",?,").replace(",", "   "),
}


@pytest.mark.parametrize("variant", SAME)
def test_a_variant_gives_the_same_dataset(write, variant):
    dataset = load_file(write(SAME[variant]))
    expected = {
        "size": [1.5, -2.25, 3.5, 4.75, 0.5, 6.5],
        "weight": [1200, np.nan, 900, 15000, 800, 700],
        "town": pd.Categorical(["Zürich", "Bern", None, "Zürich", "Bern", "Bern"]),
    }
    pd.testing.assert_frame_equal(dataset.X, pd.DataFrame(expected))
    assert dataset.target.classes == ("None", "no", "yes")
    assert dataset.y.tolist() == [2, 1, 0, 2, 1, 0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("\ufeff", "is empty"),
        ("\n\n\n\n\n\n", "is empty"),
        (LINES[0], "header but no rows"),
        (b"PK\3\4\0\0\0", "not text, but a .zip or .xlsx file"),
        (b"a,b\n1,\0\n2,y\n", "not a text file.*NUL"),
        ("<!DOCTYPE html><p>Not found", "not a table"),
        (CLEAN.replace("900", "ask"), "line 4: 'ask' in column 'weight' is not a number"),
        (CLEAN.replace("900", "ask").replace("\n", "\r\n\r\n"), "line 7: 'ask'"),
        (CLEAN.replace("900", "ask").replace("Bern", '"a\nb"'), "line 5: 'ask'"),
        (CLEAN.replace("Bern,no", "Bern, BE,no", 1), "line 3 has 5 cells where the table has 4"),
        (CLEAN.replace("1200", "kg"), "line 2: 'kg' .* `skip_rows`"),
        (CLEAN + "7.5,6", "line 8 has 2 cells"),
        (CLEAN.replace("yes", '"yes', 1), "line 2: a cell opens a quote"),
        ('a,class\n"1,234",x\n"2,500",y\n', "line 2: '1,234' in column 'a' could have a decimal"),
        ("a;class\n1.234;x\n900;y\n", "line 2: '1.234' could have a decimal point"),
        ("a,class\n01/02/2024,x\n03/04/2024,y\n", "line 2: '01/02/2024' .* day or the month"),
    ],
)
def test_a_broken_or_ambiguous_file_gets_its_cause(write, content, message):
    with pytest.raises(InputError, match=message):
        load_file(write(content))


@pytest.mark.parametrize(
    ("content", "keys", "values"),
    [
        ('a,class\n"1,234",x\n"2,500",y\n', {"decimal": ","}, [1.234, 2.5]),
        ('a,class\n"1,234",x\n"2,500",y\n', {"decimal": "."}, [1234, 2500]),
        ("a,class\n01/02/1970,x\n03/01/1970,y\n", {"date_format": "%d/%m/%Y"}, [31, 2]),
        ("a,class\n1,x\nask,y\n-99,x\n2,y\n", {"missing": ["ask", -99]}, [1, np.nan, np.nan, 2]),
        ("one,two\na:class\n1:x\n2:y\n", {"skip_rows": 1, "delimiter": ":"}, [1, 2]),
        ("10,20\n1,0\n2,1\n", {"header": True}, [1, 2]),
        ("a,class\nда,x\nнет,y\n".encode("cp1251"), {"encoding": "cp1251"}, ["да", "нет"]),
        ("a,class\nÃ©,x\nb,y\n".encode("cp1252"), {"encoding": "cp1252"}, ["Ã©", "b"]),
        ("a,class\né,x\nb,y\n".encode("utf-16"), {"encoding": "utf-16"}, ["é", "b"]),
    ],
)
def test_an_option_settles_what_is_ambiguous(write, content, keys, values):
    np.testing.assert_equal(load_file(write(content), **keys).X.iloc[:, 0].tolist(), values)


@pytest.mark.parametrize(
    "dates",
    [
        ("1970-01-02", "1970-01-20 12:00"),
        ("1970-01-02T00:00:00+01:00", "1970-01-20T12:00:00Z"),
        ("2/1/1970", "20/1/1970 12:00"),
        ("1/2/70", "1/20/70 12:00 PM"),
        ("02.01.1970", "20.01.1970 12:00"),
        ("2 Jan 1970", '"January 20, 1970 12:00"'),
    ],
)
def test_dates_are_days_since_1970(write, dates):
    assert load_file(write("a,class\n{},x\n{},y\n".format(*dates))).X["a"].tolist() == [1, 19.5]


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("iris.data", ["5.1,3.5,setosa", "6.2,2.9,virginica"]),
        ("numbers.csv", ["5.1,3.5,1", "6.2,2.9,2"]),
        ("votes.csv", ["y,n,democrat", "n,?,republican"]),
        ("adult.data", ["39, State-gov, <=50K", "50, Private, >50K"]),
    ],
)
def test_a_file_without_a_header_keeps_its_first_row(write, name, rows):
    dataset = load_file(write("\n".join(rows * 4), name))
    assert (list(dataset.X), dataset.target.name, len(dataset.y)) == (["x0", "x1"], "x2", 8)


@pytest.mark.parametrize("header", ["400,402,class", "0,1,2", "# a,b,c"])
def test_a_header_of_numbers_is_still_a_header(write, header):
    dataset = load_file(write("\n".join([header, *["5.1,3.5,a", "6.2,2.9,b"] * 4])))
    assert [*dataset.X, dataset.target.name] == header.removeprefix("# ").split(",")


def test_a_gzipped_file_reads_like_a_plain_one(write):
    packed = gzip.compress(CLEAN.encode())
    assert load_file(write(packed, "a.CSV.gz")).X.equals(load_file(write(CLEAN)).X)
    with pytest.raises(InputError, match="cut short"):
        load_file(write(packed[:-9], "b.csv.gz"))


@pytest.mark.parametrize("text", [CLEAN, EUROPEAN])
def test_plain_numbers_are_converted_while_parsing(write, text):
    table = read_table(path := write(text), DatasetSpec(path=path))
    assert [name for name, c in table.columns.items() if c.type == "double"] == ["size", "weight"]


def test_one_odd_cell_among_many_long_numbers_is_read(write):
    rows = "".join(f"{10**6 + 7 * n},{n % 2}\n" for n in range(200))
    assert load_file(write(f"a,class\n{rows}$5,1\n")).X["a"].iat[-1] == 5


def test_what_comes_late_in_a_large_file_is_noticed(write, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK", 1 << 18)
    rows = "".join(f"{n}.5,{n % 7},padding-{n % 3:020},{n % 2}\n" for n in range(40_000))
    start = f"a,b,c,class\n{rows}"
    assert load_file(write(f"{start}1.5,n/a,é,0\n")).X["b"].isna().sum() == 1
    with pytest.raises(InputError, match="line 40002: 'oops'"):
        load_file(write(f"{start}oops,1,x,0\n", "stray.csv"))


@pytest.mark.parametrize(
    ("limit", "value", "name"),
    [
        ("MAX_ROWS", 5, "a.csv"),
        ("MAX_ROWS", 5, "cr.csv"),
        ("MAX_COLUMNS", 3, "a.csv"),
        ("MAX_CELLS", 23, "a.csv"),
        ("MAX_CLASSES", 2, "a.csv"),
        ("MAX_BYTES", 100, "a.csv"),
        ("MAX_BYTES", 1000, "a.csv.gz"),
    ],
)
def test_a_file_past_a_limit_is_refused(write, monkeypatch, limit, value, name):
    monkeypatch.setattr(limits, limit, value)
    content = gzip.compress(CLEAN.encode() * 50) if name.endswith("gz") else CLEAN
    content = content.replace("\n", "\r") if name == "cr.csv" else content
    with pytest.raises(InputError, match=f"limit (is|of) {value:,}"):
        load_file(write(content, name))


@given(
    rows=st.lists(
        st.tuples(
            st.floats(allow_nan=False, allow_infinity=False),
            st.text('xyé,;"\n |', max_size=5).map("a{}b".format),
        ),
        min_size=2,
        max_size=12,
    ),
    delimiter=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_whatever_a_csv_writer_saves_is_read_back(tmp_path_factory, rows, delimiter, quoting):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, quoting=quoting)
    writer.writerows([("n", "t", "class"), *((*row, "pq"[i % 2]) for i, row in enumerate(rows))])
    path = tmp_path_factory.mktemp("csv") / "a.csv"
    path.write_bytes(text.getvalue().encode())
    assert list(load_file(path, decimal=".").X.itertuples(index=False, name=None)) == rows


@given(
    edits=st.lists(
        st.tuples(
            st.integers(0, len(CLEAN)), st.integers(0, 40), st.text(',;"\n\r\t 1.a-', max_size=4)
        ),
        max_size=5,
    )
)
def test_a_damaged_file_loads_or_is_refused_in_one_line(tmp_path_factory, edits):
    text = CLEAN
    for at, length, insertion in edits:
        text = text[:at] + insertion + text[at + length :]
    path = tmp_path_factory.mktemp("csv") / "a.csv"
    path.write_bytes(text.encode())
    try:
        dataset = load_file(path)
    except InputError as error:
        assert str(path) in str(error) and "\n" not in str(error)
    else:
        assert len(dataset.X) == len(dataset.y) >= len(dataset.target.classes) > 1


R_TABLE = """"size","remark","class"
1.5,"a,NA,b","EU"
NA,"two
NA
lines","NA"
2.5,NA,NA
3.5,"c","EU"
"""


@pytest.mark.parametrize("block", [1, 1000])
@pytest.mark.parametrize("delimiter", [",", ";", " "])
def test_a_bare_na_among_quoted_labels_is_missing(write, monkeypatch, block, delimiter):
    monkeypatch.setattr(blocks.BlockReader, "size", block)
    dataset = load_file(write(R_TABLE.replace(",", delimiter)))
    assert [dataset.target.classes[code] for code in dataset.y] == ["EU", "NA", "EU"]
    assert dataset.X["remark"].tolist() == ["a,NA,b".replace(",", delimiter), "two\nNA\nlines", "c"]


@pytest.mark.parametrize(
    ("content", "keys"),
    [
        ('"a","class"\n1,EU\n2,NA\n', {}),
        ('1,"Europe, West"\n2,NA\n', {"header": False}),
        ('"a","class"\n1,"EU"\n2,NA\n', {"missing": []}),
    ],
)
def test_a_bare_na_is_a_class_where_quotes_do_not_mark_the_labels(write, content, keys):
    assert load_file(write(content), **keys).target.classes[1] == "NA"
